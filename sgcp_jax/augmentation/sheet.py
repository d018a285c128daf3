"""A user's table as text to pass on untouched, and new rows in its own dialect."""

import itertools
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sgcp_jax.augmentation.json_rows import with_paraphrase
from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Dialect, Row
from sgcp_jax.text.files import BYTE_ORDER_MARK, TextFile
from sgcp_jax.text.formats.table import padded
from sgcp_jax.text.tables import Nested, Table, inert, read_table

_log = logging.getLogger(__name__)
_MARK = "paraphrase_of"  # The new column, in which a paraphrase has the number of its row.
_KINDS = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".tab": "TSV",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".json": "JSON Lines",
}


class Record(NamedTuple):
    """A record is a row together with its text in the file."""

    before: str  # What the file has between the row before and this one: blank lines, a title, the header.
    text: str  # Without its line end.
    row: Row | None  # None after the last row.
    number: int  # Among the rows, from 1.


class Sheet:
    """A sheet is a table with one column of sentences, which `column` gives by its name or by its number from 1."""

    def __init__(self, path: str | Path, column: str, header: bool | None = None) -> None:
        self._path = path
        self._header = header
        self._column_name = column.strip().casefold()
        self.lines = TextFile(path)
        self.lines.check_lossless()
        self._table = self._read_table()
        self.column = self.find(column)
        self._line_end = _line_end(next(self.lines.verbatim())) or "\n"
        self._mark = _unused_mark(self._table.columns)

    def find(self, column: str) -> int:
        """Returns the index of a column that is given by its name, in any case, or by its number from 1."""
        names = list(self._table.columns)
        if column in names:
            return names.index(column)
        folded_names = [name.casefold() for name in names]
        folded_column = column.strip().casefold()
        if folded_column in folded_names:
            return folded_names.index(folded_column)
        if column.isdecimal() and 1 <= int(column) <= self._table.width:
            return int(column) - 1
        raise InputError(
            f"{self._path} has no column {column!r}, only {self._table.describe_columns()}. "
            "Give a name, or a number from 1."
        )

    def check_kind(self, out: Path) -> None:
        """Refuses a name for the output that promises another kind of table, unless the input's name does too."""
        kind = _kind(self._table.dialect)
        suffix = out.suffix.lower()
        if _KINDS.get(suffix, kind) != kind and suffix != Path(self._path).suffix.lower():
            raise InputError(f"{self._path} is {kind}, and so is the output. Give {out} a name that says so.")

    def rows(self) -> Iterator[Row]:
        """Reads the rows afresh."""
        return iter(self._table.rows)

    def sentence(self, row: Row) -> str:
        """Returns the row's sentence, which is empty if the row is unreadable or the cell is no sentence."""
        if row.problem or isinstance(row.cells[self.column], Nested):
            return ""
        return row.cells[self.column]

    def values(self, record: Record, column: int) -> Any:
        """Returns a readable row's cell as JSON gives it, or else as text."""
        assert record.row is not None
        if self._table.dialect:
            return record.row.cells[column]
        return json.loads(_without_byte_order_marks(record.text)).get(self._table.columns[column])

    def records(self) -> Iterator[Record]:
        """Yields all of the file, with the mark's name added to its header."""
        cursor = _Cursor(self.lines.verbatim())
        before = ""
        if self._table.dialect and not self.lines.is_plain_utf8:
            # Without it, spreadsheets would take the UTF-8 that we write for the encoding that they saved.
            before = BYTE_ORDER_MARK
        if self._table.dialect and self._table.header:
            before += cursor.take_before(self._table.header)
            before += self._with_last_cell(self._table.dialect, cursor.take_row(self._table.header), self._mark)
        for number, row in enumerate(self.rows(), 1):
            before += cursor.take_before(row)
            yield Record(before, cursor.take_row(row), row, number)
            before = ""
        yield Record(before + cursor.take_rest(), text="", row=None, number=0)

    def original(self, record: Record) -> str:
        """Returns a record as the file has it. A readable row of a CSV or TSV file gains an empty cell for the mark."""
        if record.row is None:
            return record.before
        if self._table.dialect and not record.row.problem:
            return record.before + self._with_last_cell(self._table.dialect, record.text, "")
        return record.before + record.text + self._line_end

    def paraphrased(self, record: Record, text: str) -> str:
        """Returns a new line that has the record's other cells, `text` as its sentence, and the record's number."""
        dialect = self._table.dialect
        if dialect is None:
            key = self._table.columns[self.column]
            return with_paraphrase(record.text, key, text, self._mark, record.number) + self._line_end
        if not dialect.is_quoted:
            text = " ".join(text.split())  # Nothing could protect a tab or a line break.
        original_cells = dialect.split(_without_byte_order_marks(record.text))
        cells = padded(original_cells, self._table.width)[: self._table.width]
        cells[self.column] = inert(text)
        cells.append(str(record.number))
        quotes_all = dialect.join(original_cells, quotes_all=True) == record.text != dialect.join(original_cells)
        return dialect.join(cells, quotes_all) + self._line_end

    def _read_table(self) -> Table:
        return read_table(self.lines, self._is_header, trusts_quotes=True, header=self._header)

    def _is_header(self, cells: Sequence[str]) -> bool:
        return not self._column_name.isdecimal() and self._column_name in map(str.casefold, cells)

    def _with_last_cell(self, dialect: Dialect, text: str, cell: str) -> str:
        """Returns a row's text as a line, with `cell` in the column that follows the table's own."""
        surplus = len(dialect.split(_without_byte_order_marks(text))) - self._table.width
        if surplus > 0:  # Cells past the table's width are empty, and would push the mark out of its column.
            text, *_empty_cells = text.rsplit(dialect.delimiter, surplus)
        missing = max(-surplus, 0)
        return text + dialect.delimiter * (missing + 1) + cell + self._line_end


class _Cursor:
    """Hands out a file's text in order, cut where its rows begin and end."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._next_line = 1

    def take_before(self, row: Row) -> str:
        return self._take(row.line - self._next_line)

    def take_row(self, row: Row) -> str:
        return self._take(row.line_count).rstrip("\r\n")

    def take_rest(self) -> str:
        return "".join(self._lines)

    def _take(self, count: int) -> str:
        self._next_line += count
        return "".join(itertools.islice(self._lines, count))


def _kind(dialect: Dialect | None) -> str:
    if dialect is None:
        return "JSON Lines"
    return "TSV" if dialect.delimiter == "\t" else "CSV"


def _line_end(line: str) -> str:
    return line.removeprefix(line.rstrip("\r\n"))


def _unused_mark(columns: Sequence[str]) -> str:
    """Returns a name for the mark that the table lacks, even if it has been augmented before."""
    numbered_names = (f"{_MARK}_{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([_MARK], numbered_names) if name not in columns)


def _without_byte_order_marks(text: str) -> str:
    return text.replace(BYTE_ORDER_MARK, "")  # As the table's reader sees it.

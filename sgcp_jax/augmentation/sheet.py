"""A user's table as text to pass on untouched, and new rows in its own dialect."""

import csv
import io
import itertools
import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.tables import Nested, Row, Table, inert, read_table

_log = logging.getLogger(__name__)
_MARK = "paraphrase_of"
_KINDS = {
    ".csv": "CSV",
    ".tsv": "TSV",
    ".tab": "TSV",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".json": "JSON Lines",
}
_JSON_PUNCTUATION = re.compile(r"[\s\ufeff]*[{:,][\s\ufeff]*")


class Record(NamedTuple):
    before: str  # What the file has between the row before and this one: blank lines, a title, the header.
    text: str  # Without its line end.
    row: Row | None  # None after the last row.
    number: int  # Among the rows, from 1.


class Sheet:
    def __init__(self, path: str | Path, column: str) -> None:
        self._path, self._wanted, self.lines = path, column, TextFile(path)
        self.lines.check_lossless()
        self._table = table = self._read()
        self.column = self.find(column)
        if column.isdecimal() and table.delimiter:
            _log.info("%s: its first row is read as %s", path, "a header" if table.header else "data, not as a header")
        first = next(self.lines.verbatim())
        self._end = first[len(first.rstrip("\r\n")) :] or "\n"
        names = (_MARK + f"_{number}" * (number > 1) for number in itertools.count(1))
        self._mark = next(name for name in names if name not in table.columns)

    def _read(self) -> Table:
        name = self._wanted.strip().casefold()
        return read_table(
            self.lines, lambda cells: not name.isdecimal() and name in map(str.casefold, cells), trusts_quotes=True
        )

    def find(self, column: str) -> int:
        """By its name, or by its number from 1."""
        columns, width = list(self._table.columns), self._table.width
        folded = [name.casefold() for name in columns]
        if column in columns or column.strip().casefold() in folded:
            return columns.index(column) if column in columns else folded.index(column.strip().casefold())
        if column.isdecimal() and 1 <= int(column) <= width:
            return int(column) - 1
        has = f"the columns {', '.join(columns)[:300]}" if columns else f"{width} unnamed column(s)"
        raise InputError(f"{self._path} has no column {column!r}, only {has}. Give a name, or a number from 1.")

    def check_kind(self, out: Path) -> None:
        own = {"": "JSON Lines", "\t": "TSV"}.get(self._table.delimiter, "CSV")
        if _KINDS.get(out.suffix.lower(), own) != own and out.suffix.lower() != Path(self._path).suffix.lower():
            raise InputError(f"{self._path} is {own}, and so is the output. Give {out} a name that says so.")

    def rows(self) -> Iterator[Row]:
        return iter(self._read().rows)

    def sentence(self, row: Row) -> str:
        return "" if row.problem or isinstance(row.cells[self.column], Nested) else row.cells[self.column]

    def values(self, record: Record, column: int) -> Any:
        """A readable row's cell as JSON gives it, or else as text."""
        assert record.row is not None
        if self._table.delimiter:
            return record.row.cells[column]
        return json.loads(record.text.replace("\ufeff", "")).get(self._table.columns[column])

    def records(self) -> Iterator[Record]:
        """All of the file, with the mark's name added to its header."""
        lines, place, header = self.lines.verbatim(), 1, self._table.header
        # Without the mark, spreadsheets would take the UTF-8 that we write for the encoding that they saved.
        before = "\ufeff" if self._table.delimiter and not self.lines.is_plain_utf8 else ""
        for number, row in enumerate(itertools.chain([header], self.rows())):
            if row is not None:
                before += "".join(itertools.islice(lines, row.line - place))
                text = "".join(itertools.islice(lines, row.line_count)).rstrip("\r\n")
                place = row.line + row.line_count
                if row is header:
                    before += self._marked(text, self._mark)
                else:
                    yield Record(before, text, row, number)
                    before = ""
        yield Record(before + "".join(lines), "", None, 0)

    def original(self, record: Record) -> str:
        if record.row is None:
            return record.before
        is_marked = self._table.delimiter and not record.row.problem
        return record.before + (self._marked(record.text, "") if is_marked else record.text + self._end)

    def paraphrased(self, record: Record, text: str) -> str:
        table = self._table
        if not table.delimiter:
            return _with_values(record.text, table.columns[self.column], text, self._mark, record.number) + self._end
        own = self._cells(record.text)
        cells = [*own, *[""] * table.width][: table.width]
        cells[self.column] = inert(text if table.is_quoted else " ".join(text.split()))
        if not table.is_quoted:
            return "\t".join([*cells, str(record.number)]) + self._end
        quotes_all = self._joined(own, True) == record.text != self._joined(own, False)
        return self._joined([*cells, str(record.number)], quotes_all) + self._end

    def _joined(self, cells: list[str], quotes_all: bool) -> str:
        line = io.StringIO()
        quoting: Any = csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL
        csv.writer(line, delimiter=self._table.delimiter, lineterminator="\r\n", quoting=quoting).writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    def _marked(self, text: str, mark: str) -> str:
        delimiter, lacking = self._table.delimiter, self._table.width - len(self._cells(text))
        # Cells past the table's width are empty, and would push the mark out of its column.
        text = text.rsplit(delimiter, -lacking)[0] if lacking < 0 else text + delimiter * lacking
        return text + delimiter + mark + self._end

    def _cells(self, text: str) -> list[str]:
        text = text.replace("\ufeff", "")  # As the table's reader does.
        if not self._table.is_quoted:
            return text.split("\t")
        # A space before a cell is its own, unless it stands before a quotation mark.
        unquoted = re.sub(r'"[^"]*"', '"', text)
        spaced = re.search(f'(^|{re.escape(self._table.delimiter)}) +"', unquoted) is not None
        return next(csv.reader(io.StringIO(text, newline=""), delimiter=self._table.delimiter, skipinitialspace=spaced))


def _with_values(line: str, key: str, text: str, mark: str, number: int) -> str:
    """Edits a JSON object's text, so that its other values keep every digit and escape."""
    decoder, place, found, old = json.JSONDecoder(), 0, (0, 0), None

    def take() -> tuple[Any, int, int]:
        start = _JSON_PUNCTUATION.match(line, place).end()  # type: ignore[union-attr]
        value, end = decoder.raw_decode(line, start)
        return value, start, end

    while not line[place:].replace("\ufeff", "").lstrip().startswith("}"):
        name, _, place = take()
        value, start, place = take()
        if name == key:
            found, old = (start, place), value
    new = text if not isinstance(old, list) else text.split() if len(old) > 1 else [text]
    spelt = json.dumps(new, ensure_ascii=line.isascii())
    return f'{line[: found[0]]}{spelt}{line[found[1] : place]}, "{mark}": {number}}}'.removeprefix("\ufeff")

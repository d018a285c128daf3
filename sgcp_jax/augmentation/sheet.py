"""A user's file as a table with one column of sentences."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import BYTE_ORDER_MARK, TextFile, open_seekable
from sgcp_jax.text.formats.kinds import Kind
from sgcp_jax.text.formats.table import padded
from sgcp_jax.text.tables import Nested, is_binary_table, read_table

_log = logging.getLogger(__name__)
_MOST_REPORTED = 10


class Record(NamedTuple):
    """A record is a row together with its text, in a file whose rows are lines."""

    before: str  # What the file has between the row before and this one: blank lines, a title, the header.
    text: str  # Without its line end.
    row: Row | None  # None after the last row.


class Sheet:
    """A sheet is a table with one column of sentences, which `column` gives by its name or by its number from 1.

    Only Rasa's YAML needs no `column`. Where it is a number, the header may still be told by `other_columns`.
    """

    def __init__(
        self, path: str | Path, column: str | None, header: bool | None = None, other_columns: Iterable[str] = ()
    ) -> None:
        self.path = str(path)
        names = [column] if column and not column.isdecimal() else other_columns
        self._names = {name.strip().casefold() for name in names if not name.isdecimal()}
        self.lines = None if is_binary_table(path) else TextFile(path)
        if self.lines is not None:
            self.lines.check_lossless()
        file = path if self.lines is None else self.lines
        self.table = read_table(file, self._is_header, trusts_quotes=True, header=True if column is None else header)
        if column is None and self.table.kind is not Kind.RASA:
            raise InputError(f"{path} has {self.table.describe_columns()}. Give the one to rewrite with --column.")
        self.column = self.find("text" if column is None else column)
        self._report_joined_lines()

    def find(self, column: str) -> int:
        """Returns the index of a column that is given by its name, in any case, or by its number from 1."""
        return self.table.find(column, self.path)

    def rows(self) -> Iterator[Row]:
        """Reads the rows afresh."""
        return self.table.decoded_rows(self.column)

    def sentence(self, row: Row) -> str:
        """Returns the row's sentence, which is empty if the row is unreadable or the cell is no sentence."""
        if row.problem or isinstance(row.cells[self.column], Nested):
            return ""
        return row.cells[self.column]

    def records(self) -> Iterator[Record]:
        """Yields all of a file whose rows are lines, and the bare rows of any other.

        Each readable row has its `values`. An unreadable one has its text as its only cell.
        """
        if self.lines is None or self.table.kind not in (Kind.CSV, Kind.TSV, Kind.JSON_LINES):
            yield from (Record("", "", row) for row in self.rows())
            return
        cursor = _Cursor(self.lines.verbatim())
        for row in self.rows():
            before = cursor.take_before(row)
            text = cursor.take_row(row)
            yield Record(before, text, self._with_values(row, text))
        yield Record(cursor.take_rest(), text="", row=None)

    def rows_with_values(self) -> Iterator[Row]:
        """Yields the row of each record."""
        return (record.row for record in self.records() if record.row)

    def content(self) -> Iterator[bytes]:
        """Yields all that the file holds, in pieces."""
        if self.lines is not None:
            yield from (line.encode("utf-8", "replace") for line in self.lines.verbatim())
            return
        with open_seekable(self.path) as file:
            file.seek(0)
            yield from file

    def _with_values(self, row: Row, text: str) -> Row:
        if self.table.dialect is None:
            return row
        if row.problem:
            return row._replace(cells=[text])
        cells = self.table.dialect.split(text.replace(BYTE_ORDER_MARK, ""))  # Offsets count a cell's spaces too.
        return row._replace(values=dict(enumerate(padded(cells, self.table.width)[: self.table.width])))

    def _is_header(self, cells: Sequence[str]) -> bool:
        return not self._names.isdisjoint(map(str.casefold, cells))

    def _report_joined_lines(self) -> None:
        if self.table.dialect is None:
            return
        for row in itertools.islice(filter(self.table.dialect.may_be_several, self.rows()), _MOST_REPORTED):
            _log.warning(
                "%s, line %d: %d lines were read as one cell, between two quotation marks. If they are separate rows, "
                "close the quotation mark on that line, or take it out.",
                self.path,
                row.line,
                row.line_count,
            )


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

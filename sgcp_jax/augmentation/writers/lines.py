"""Passes the lines of a CSV, TSV or JSON Lines file on untouched, and makes new lines in the file's own dialect."""

import itertools
from collections.abc import Sequence

from sgcp_jax.augmentation.rows import Columns, NewRow
from sgcp_jax.augmentation.sheet import Record, Sheet
from sgcp_jax.augmentation.writers.json_text import edited_object
from sgcp_jax.text.dialects import Dialect
from sgcp_jax.text.files import BYTE_ORDER_MARK
from sgcp_jax.text.tables import inert


class LineCopier:
    """Gives the text of each record of a sheet, and of the rows that are made from it."""

    def __init__(self, sheet: Sheet, columns: Columns) -> None:
        assert sheet.lines is not None
        self._lines = sheet.lines
        self._table = sheet.table
        self._columns = columns
        first_line = next(sheet.lines.verbatim())
        self._line_end = first_line.removeprefix(first_line.rstrip("\r\n")) or "\n"
        first_row = next(sheet.rows(), None)
        self._first_row_line = first_row.line if first_row else None

    def as_written(self, text: str) -> str:
        """Returns a paraphrase as its cell will have it."""
        dialect = self._table.dialect
        if dialect is None:
            return text
        return inert(text if dialect.is_quoted else " ".join(text.split()))  # Nothing could protect a tab or a break.

    def original(self, record: Record) -> str:
        """Returns a record as the file has it. In CSV and TSV, the header and the readable rows gain columns."""
        dialect = self._table.dialect
        is_first = (record.row.line if record.row else None) == self._first_row_line
        before = self._beginning(dialect, record.before) if dialect and is_first else record.before
        if record.row is None:
            return before
        if dialect and not record.row.problem:
            return before + self._with_last_cells(dialect, record.text, [""] * len(self._columns.added))
        return before + record.text + self._line_end

    def new_line(self, record: Record, new_row: NewRow) -> str:
        """Returns a line that has the new row's values, and the record's in all other columns."""
        assert record.row is not None
        dialect = self._table.dialect
        text = record.text.replace(BYTE_ORDER_MARK, "")  # As the table's reader sees it.
        if dialect is None:
            return edited_object(text, self._table.columns, new_row) + self._line_end
        values = {**record.row.values, **new_row.changed}
        values[self._columns.text] = self.as_written(values[self._columns.text])
        cells = [str(value) for value in (*values.values(), *new_row.added.values())]
        original_cells = dialect.split(text)
        quotes_all = dialect.join(original_cells, quotes_all=True) == record.text != dialect.join(original_cells)
        return dialect.join(cells, quotes_all) + self._line_end

    def _beginning(self, dialect: Dialect, text: str) -> str:
        """Returns what stands above the first row, with the new columns' names added to the header."""
        header = self._table.header
        if header:
            lines = list(itertools.islice(self._lines.verbatim(), header.line - 1 + header.line_count))
            above = "".join(lines[: header.line - 1])
            header_text = "".join(lines[header.line - 1 :])
            names = [dialect.join([inert(name)]) for name in self._columns.added]
            below = text[len(above) + len(header_text) :]
            text = above + self._with_last_cells(dialect, header_text.rstrip("\r\n"), names) + below
        # Without the mark, spreadsheets would take the UTF-8 that we write for the encoding that they saved.
        return text if self._lines.is_plain_utf8 else BYTE_ORDER_MARK + text

    def _with_last_cells(self, dialect: Dialect, text: str, cells: Sequence[str]) -> str:
        """Returns a row's text as a line, with `cells` in the columns that follow the table's own."""
        surplus = len(dialect.split(text.replace(BYTE_ORDER_MARK, ""))) - self._table.width
        if surplus > 0:  # Cells past the table's width are empty, and would push the new ones out of their columns.
            text, *_empty_cells = text.rsplit(dialect.delimiter, surplus)
        missing = max(-surplus, 0)
        return dialect.delimiter.join([text, *[""] * missing, *cells]) + self._line_end

"""Reads one sheet of an Excel workbook with openpyxl, which is an extra."""

import logging
import warnings
import zipfile
from pathlib import Path
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import check_growth, open_seekable
from sgcp_jax.text.formats.headers import SAMPLE_ROWS, HeaderChoice
from sgcp_jax.text.formats.kinds import Kind, check_installed
from sgcp_jax.text.formats.table import Table, typed_row

_log = logging.getLogger(__name__)


def read(path: str | Path, choice: HeaderChoice) -> Table:
    """Reads the first sheet that has the expected header, or else the first that is not empty.

    A row's `line` is its number in the sheet, and a formula stands for the result that was saved with it.
    """
    book = load(path, data_only=True)
    sheets = _filled_sheets(book)
    if not sheets:
        raise InputError(f"{path} is empty. Give a table with at least one row.")
    matches = {name: match for name, rows in sheets.items() if (match := choice.by_names(rows[:SAMPLE_ROWS]))}
    name = next(iter(matches or sheets))
    if len(sheets) > 1:
        _log.info("%s: reading the sheet %r", path, name)
    _report_missing_results(path, book[name])

    rows = sheets[name]
    width = len(rows[0].cells)
    header = matches[name].header if matches else choice.by_place(path, rows[:SAMPLE_ROWS], width)
    if header:
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
    return Table(header.cells if header else [], rows, width, header=header, kind=Kind.XLSX, sheet_name=name)


def load(path: str | Path, **options: bool) -> Any:
    """Returns what `openpyxl.load_workbook` does with these options."""
    check_installed(Kind.XLSX, path)
    import openpyxl

    with open_seekable(path) as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        try:
            parts = zipfile.ZipFile(file).infolist()
            check_growth(path, sum(part.compress_size for part in parts), sum(part.file_size for part in parts))
            return openpyxl.load_workbook(file, **options)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # openpyxl has no base class for what it meets in a damaged file.
            raise InputError(
                f"{path} cannot be read as an Excel workbook ({str(error)[:200]}). Save it again as .xlsx, without a "
                "password, or correct its suffix."
            ) from None


def filled_cells(sheet: Any) -> list[Any]:
    """Returns the cells that have a value, row by row."""
    # `iter_rows` would make every cell up to the last formatted one, which may be a million rows down.
    return [cell for _, cell in sorted(sheet._cells.items()) if cell.value is not None]


def _report_missing_results(path: str | Path, sheet: Any) -> None:
    # A formula whose saved result is an empty text has the type "str".
    blanks = [place for place, cell in sorted(sheet._cells.items()) if cell.value is None and cell.data_type == "n"]
    if not blanks:
        return
    with_formulas = load(path)[sheet.title]
    cells = [cell for place in blanks if (cell := with_formulas.cell(*place)).data_type == "f"]
    if cells:
        _log.warning(
            "%s: %d formula(s), from %s on, have no saved result and are read as empty. Open the workbook in a "
            "spreadsheet and save it.",
            path,
            len(cells),
            cells[0].coordinate,
        )


def _filled_sheets(book: Any) -> dict[str, list[Row]]:
    """Returns the rows of each sheet that has any, with the hidden sheets last."""
    sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    return {sheet.title: rows for sheet in sheets if (rows := _rows(sheet))}


def _rows(sheet: Any) -> list[Row]:
    from openpyxl.utils.escape import unescape

    values_by_line: dict[int, dict[int, Any]] = {}
    for cell in filled_cells(sheet):
        value = unescape(cell.value) if isinstance(cell.value, str) else cell.value  # Excel writes "\r" as _x000D_.
        values_by_line.setdefault(cell.row, {})[cell.column - 1] = value
    width = max((max(values) + 1 for values in values_by_line.values()), default=0)
    rows = []
    for line, values in values_by_line.items():
        rows.append(typed_row(line, {column: values.get(column) for column in range(width)}, width))
    return [row for row in rows if any(row.cells)]

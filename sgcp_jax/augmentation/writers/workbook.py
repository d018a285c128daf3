"""Writes an Excel workbook with openpyxl, which is an extra."""

import bisect
import datetime
import decimal
import logging
import math
import re
from collections.abc import Iterable, Sequence
from copy import copy as shallow_copy
from pathlib import Path
from typing import IO, Any

from sgcp_jax.augmentation.rows import Columns, Family
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.augmentation.writers.converted import as_text, converted
from sgcp_jax.errors import InputError
from sgcp_jax.text.formats.workbook import filled_cells, load

_log = logging.getLogger(__name__)
_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767
_MOST_DIGITS = 15  # Excel rounds a longer number.
# What XML cannot hold, and the start of a text that would be taken for an escape.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def check_fits(sheet: Sheet, out: Path, most_added: int) -> None:
    """Refuses a table that Excel's limits would cut short."""
    for count, row in enumerate(sheet.rows_with_values(), 1):
        if count * (1 + most_added) >= _MOST_ROWS:
            raise InputError(
                f"{out} could get more than a sheet's {_MOST_ROWS:,} rows. Write .csv or .parquet instead."
            )
        if any(len(as_text(value)) > _LONGEST_CELL for value in (row.cells if row.problem else row.values.values())):
            raise InputError(
                f"{sheet.path}, line {row.line}: a cell has more than the {_LONGEST_CELL:,} characters that {out} "
                "can hold. Write .csv or .parquet instead."
            )


def write(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes a table of another format as a workbook's only sheet."""
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet("Sheet1")
    table = converted(sheet, columns, families)

    def append(values: Iterable[Any]) -> None:
        page.append([_fill(openpyxl.cell.WriteOnlyCell(page), value) for value in values])

    if sheet.table.columns:
        append(table.names)
    for row in table.rows:
        append(map(row.values.get, table.names))
    book.save(file)


def copy(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes a workbook with its other sheets, and with new rows that are formatted as their sources are.

    Each follows its source, unless something refers to cells by their places. Then they all go below the last row.
    """
    book = load(sheet.path)
    page = book[sheet.table.sheet_name]
    cells = filled_cells(page)
    header = sheet.table.header
    merged_ranges = [merged for merged in page.merged_cells.ranges if not header or merged.max_row >= header.line]
    width = max([cell.column for cell in cells] + [merged.max_col for merged in merged_ranges])
    last_line = max([cells[-1].row] + [merged.max_row for merged in merged_ranges])
    new_rows = [(family.source.line, new_row) for family in families for new_row in family.new_rows]
    source_lines = [line for line, _ in new_rows]

    has_formulas = any(cell.data_type == "f" for other in book.worksheets for cell in filled_cells(other))
    if has_formulas:
        _log.warning("%s has formulas. Their results are empty in the copy until a spreadsheet saves it.", sheet.path)
    if has_formulas or merged_ranges or _refers_to_places(book, page):
        _log.info("%s refers to cells by their places, so the new rows go below the last row.", sheet.path)
        new_lines = [last_line + count for count in range(1, len(new_rows) + 1)]
    else:
        _make_room(page, source_lines)
        new_lines = [line + count for count, line in enumerate(source_lines, 1)]
        source_lines = [line + bisect.bisect_left(source_lines, line) for line in source_lines]

    for (_, new_row), source_line, new_line in zip(new_rows, source_lines, new_lines, strict=True):
        for column in range(1, width + 1):
            _copy_cell(page.cell(source_line, column), page.cell(new_line, column))
        for column, value in (*new_row.changed.items(), *enumerate(new_row.added.values(), width)):
            _fill(page.cell(new_line, column + 1), value)
    if header:
        for column, name in enumerate(columns.added, width + 1):
            _copy_cell(page.cell(header.line, width), page.cell(header.line, column))
            _fill(page.cell(header.line, column), name)
        _extend_ranges(page, header.line, width, len(new_rows), list(columns.added))
    book.save(file)


def _fill(cell: Any, value: Any) -> Any:
    """Gives a cell a value, as text if Excel has no type that keeps it whole, and returns the cell."""
    if value is None or value == "" or (isinstance(value, float) and math.isnan(value)):
        cell.value = None
    elif _has_excel_type(value):
        cell.value = value
    else:
        text = str(value) if isinstance(value, float) else as_text(value)
        cell.value = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)  # The format's own escape.
        cell.data_type = "s"  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error.
    return cell


def _has_excel_type(value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) < 10**_MOST_DIGITS
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, decimal.Decimal):
        return len(value.as_tuple().digits) <= _MOST_DIGITS
    return isinstance(value, datetime.date | datetime.time) and getattr(value, "tzinfo", None) is None


def _copy_cell(source: Any, target: Any) -> None:
    from openpyxl.formula.translate import Translator

    target._style = shallow_copy(source._style)
    if source.data_type != "f":
        target.value = source.value
        target.data_type = source.data_type
    elif isinstance(source.value, str):  # An array formula fills a range of its own, and is not repeated.
        target.value = Translator(source.value, source.coordinate).translate_formula(target.coordinate)


def _refers_to_places(book: Any, page: Any) -> bool:
    """Tells whether moving the sheet's rows would leave something pointing at the wrong cells."""
    has_charts = bool(book.chartsheets) or any(other._charts for other in book.worksheets)
    has_names = bool(book.defined_names or page.defined_names)
    has_rules = bool(page.conditional_formatting) or any(other.data_validations.count for other in book.worksheets)
    return has_charts or has_names or has_rules or bool(page._images) or len(page.tables) > 1


def _make_room(page: Any, lines: Sequence[int]) -> None:
    """Opens an empty row below each of the sorted lines, of which one may come several times."""
    # `insert_rows` would move all the later cells again for each row.
    cells = list(page._cells.values())
    page._cells.clear()
    for cell in cells:
        cell.row += bisect.bisect_left(lines, cell.row)
        if cell.row <= _MOST_ROWS:  # Only an empty, formatted cell can lie so far down.
            page._cells[cell.row, cell.column] = cell
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    dimensions = list(page.row_dimensions.values())
    page.row_dimensions.clear()
    for dimension in dimensions:
        dimension.index += bisect.bisect_left(lines, dimension.index)
        if dimension.index <= _MOST_ROWS:
            page.row_dimensions[dimension.index] = dimension


def _extend_ranges(page: Any, header_line: int, width: int, new_row_count: int, names: Sequence[str]) -> None:
    """Takes the new rows and columns into the header's filter and table, so that sorting keeps a row together."""
    from openpyxl.worksheet.cell_range import CellRange
    from openpyxl.worksheet.table import TableColumn

    tables = [table for table in page.tables.values() if not table.totalsRowCount]
    for owner in (page.auto_filter, *tables, *(table.autoFilter for table in tables)):
        if owner is None or not re.fullmatch(r"[A-Z]+\d+:[A-Z]+\d+", owner.ref or ""):
            continue
        cells = CellRange(owner.ref)
        if cells.min_row == header_line:
            joined_names = names if cells.max_col == width else []
            cells.expand(right=len(joined_names), down=min(new_row_count, _MOST_ROWS - cells.max_row))
            owner.ref = cells.coord
            for name in joined_names if hasattr(owner, "tableColumns") else []:
                new_id = max(column.id for column in owner.tableColumns) + 1
                owner.tableColumns.append(TableColumn(id=new_id, name=name))

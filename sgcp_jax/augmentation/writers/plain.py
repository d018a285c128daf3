"""Writes a table of another format as CSV, TSV, JSON Lines or a JSON array."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from typing import IO

from sgcp_jax.augmentation.rows import Columns, Family
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.augmentation.writers.converted import as_json, as_text, converted
from sgcp_jax.text.dialects import Dialect
from sgcp_jax.text.tables import inert

_log = logging.getLogger(__name__)
# What would call a function or a program. A user's "-1", "+44 20" or "@name thanks" calls none, and stays as it is.
_CALL = re.compile(r'[\s"]*(=|[-+@].*(\w\(|\|))', re.DOTALL)


def write_delimited(
    delimiter: str, sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]
) -> None:
    """Writes CSV or TSV, with a header if the table has names."""
    dialect = Dialect(delimiter)
    table = converted(sheet, columns, families)
    text_name = table.names[columns.text]
    if sheet.table.columns:
        file.write(f"{dialect.join([inert(as_text(name)) for name in table.names])}\n".encode())
    guarded_count = 0
    for row in table.rows:
        cells = []
        for name in table.names:
            cell = as_text(row.values.get(name))
            if row.is_new and name == text_name:
                cell = inert(cell)
            elif _CALL.match(cell):
                cell = inert(cell)
                guarded_count += 1
            cells.append(cell)
        file.write(f"{dialect.join(cells)}\n".encode())
    if guarded_count:
        _log.warning(
            "%d cells that a spreadsheet would run as formulas got a leading '. Write .xlsx, .jsonl or .parquet to "
            "keep them as they are.",
            guarded_count,
        )


def write_json_lines(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes one object on each line."""
    file.writelines(text + b"\n" for text in _objects(sheet, columns, families))


def write_json_array(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes an array, with one object on each line."""
    file.write(b"[")
    for place, text in enumerate(_objects(sheet, columns, families)):
        file.write((b",\n  " if place else b"\n  ") + text)
    file.write(b"\n]\n")


def _objects(sheet: Sheet, columns: Columns, families: Iterable[Family]) -> Iterator[bytes]:
    for row in converted(sheet, columns, families).rows:
        # Half of a surrogate pair goes back to the escape in which JSON gave it.
        yield json.dumps(as_json(row.values), ensure_ascii=False).encode("utf-8", "backslashreplace")

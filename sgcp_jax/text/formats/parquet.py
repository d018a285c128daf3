"""Reads a Parquet file with pyarrow, which is an extra."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import open_seekable
from sgcp_jax.text.formats.kinds import Kind, check_installed
from sgcp_jax.text.formats.table import Rereadable, Table, typed_row

ROWS_AT_ONCE = 10_000


def read(path: str | Path) -> Table:
    """Reads the table. A row's `line` is its number from 1."""
    with opened(path) as file:
        columns = file.schema_arrow.names
    return Table(columns, Rereadable(lambda: _rows(path)), len(columns), kind=Kind.PARQUET)


@contextlib.contextmanager
def opened(path: str | Path) -> Iterator[Any]:
    """Gives the file as a `ParquetFile`."""
    check_installed(Kind.PARQUET, path)
    import pyarrow.parquet

    with open_seekable(path) as file:
        with _reporting_damage(path):
            parquet_file = pyarrow.parquet.ParquetFile(file)
        yield parquet_file


def python_values(column: Any) -> list[Any]:
    """Returns the values of an Arrow array."""
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):  # Python's times have no nanoseconds, and end with the year 9999.
        return column.cast("string").to_pylist()


def _rows(path: str | Path) -> Iterator[Row]:
    number = 0
    with opened(path) as file, _reporting_damage(path):
        for batch in file.iter_batches(ROWS_AT_ONCE):
            for values in zip(*map(python_values, batch.columns), strict=True):
                number += 1
                yield typed_row(number, dict(enumerate(values)), len(values))


@contextlib.contextmanager
def _reporting_damage(path: str | Path) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} cannot be read as Parquet ({cause}). Save it again, or correct its suffix.") from None

"""Reads a Parquet file with pyarrow, which is an extra."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import open_seekable
from sgcp_jax.text.formats.kinds import Kind, check_installed
from sgcp_jax.text.formats.table import Rereadable, Table, typed_row

_ROWS_AT_ONCE = 10_000
_PANDAS = b"pandas"


class Contents:
    """A Parquet file's schema and rows. A named RangeIndex, of which pandas stores only the ends, is a last column."""

    def __init__(self, file: Any) -> None:
        import pyarrow

        self._file = file
        self.schema = file.schema_arrow
        self._ids: range | None = None
        with contextlib.suppress(LookupError, TypeError, ValueError):  # There is no such index.
            description = json.loads(self.schema.metadata[_PANDAS])
            [index] = description["index_columns"]
            name = index["name"]
            ids = range(index["start"], index["stop"], index["step"])
            if isinstance(name, str) and name not in self.schema.names and len(ids) == file.metadata.num_rows:
                column = {"name": name, "field_name": name, "pandas_type": "int64", "numpy_type": "int64"}
                description["columns"].append(column | {"metadata": None})
                description["index_columns"] = [name]
                metadata = self.schema.metadata | {_PANDAS: json.dumps(description)}
                self.schema = self.schema.append(pyarrow.field(name, "int64")).with_metadata(metadata)
                self._ids = ids

    def batches(self) -> Iterator[Any]:
        """Yields the rows as Arrow's record batches."""
        import pyarrow

        ids = self._ids
        for batch in self._file.iter_batches(_ROWS_AT_ONCE):
            if ids is not None:
                arrays = [*batch.columns, pyarrow.array(ids[: batch.num_rows], "int64")]
                batch = pyarrow.RecordBatch.from_arrays(arrays, schema=self.schema)
                ids = ids[batch.num_rows :]
            yield batch


def read(path: str | Path) -> Table:
    """Reads the table. A row's `line` is its number from 1."""
    with opened(path) as file:
        columns = file.schema.names
    return Table(columns, Rereadable(lambda: _rows(path)), len(columns), kind=Kind.PARQUET)


@contextlib.contextmanager
def opened(path: str | Path) -> Iterator[Contents]:
    """Gives the file's contents."""
    check_installed(Kind.PARQUET, path)
    import pyarrow.parquet

    with open_seekable(path) as file:
        with _reporting_damage(path):
            parquet_file = pyarrow.parquet.ParquetFile(file)
        yield Contents(parquet_file)


def python_values(column: Any) -> list[Any]:
    """Returns the values of an Arrow array."""
    try:
        return column.to_pylist()
    except (ValueError, OverflowError):  # Python's times have no nanoseconds, and end with the year 9999.
        return column.cast("string").to_pylist()


def _rows(path: str | Path) -> Iterator[Row]:
    number = 0
    with opened(path) as file, _reporting_damage(path):
        for batch in file.batches():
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

"""The formats of tables, the suffixes that name them, and the extras that they need."""

import enum
import importlib
from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import format_suffix


class Kind(enum.StrEnum):
    """A format's value is its name in messages."""

    CSV = "CSV"
    TSV = "TSV"
    JSON_LINES = "JSON Lines"
    JSON_ARRAY = "a JSON array"
    PARQUET = "Parquet"
    XLSX = "an Excel workbook"
    RASA = "Rasa's YAML"


SUFFIXES = {
    ".csv": Kind.CSV,
    ".tsv": Kind.TSV,
    ".tab": Kind.TSV,
    ".jsonl": Kind.JSON_LINES,
    ".ndjson": Kind.JSON_LINES,
    ".json": Kind.JSON_ARRAY,
    ".parquet": Kind.PARQUET,
    ".parq": Kind.PARQUET,
    ".pq": Kind.PARQUET,
    ".xlsx": Kind.XLSX,
    ".yml": Kind.RASA,
    ".yaml": Kind.RASA,
}
# These name the codec inside the file, as pandas's manual does.
_PARQUET_WITH_CODEC = (".parquet.gzip", ".parquet.snappy", ".parquet.zstd")
_EXTRAS = {Kind.PARQUET: ("parquet", "pyarrow"), Kind.XLSX: ("xlsx", "openpyxl")}


def named_kind(path: str | Path) -> Kind | None:
    """Returns the format that a file's name promises, if any.

    >>> named_kind("a.tsv.gz").name, named_kind("a.txt")
    ('TSV', None)
    """
    if str(path).lower().endswith(_PARQUET_WITH_CODEC):
        return Kind.PARQUET
    return SUFFIXES.get(format_suffix(path))


def check_installed(kind: Kind, path: str | Path) -> None:
    """Refuses a file whose format needs an extra that is not installed."""
    if kind not in _EXTRAS:
        return
    extra, library = _EXTRAS[kind]
    try:
        importlib.import_module(library)
    except ImportError:
        raise InputError(
            f"{path} is {kind}, which needs {library}. In the folder of sgcp-jax, run: pip install '.[{extra}]'"
        ) from None

"""Reads a table, in any of the formats, into rows of text cells."""

import re
from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.formats import delimited, json_tables, parquet, rasa, workbook
from sgcp_jax.text.formats.headers import HeaderChoice, HeaderTest
from sgcp_jax.text.formats.kinds import Kind, named_kind
from sgcp_jax.text.formats.table import Nested, Table

__all__ = ["Nested", "Table", "inert", "is_binary_table", "read_table"]

_FORMULA_START = re.compile(r'[\s"]*[-=+@]')


def read_table(
    file: str | Path | TextFile, is_header: HeaderTest, trusts_quotes: bool = False, *, header: bool | None = None
) -> Table:
    """Reads a table. Blank rows and those above the header are skipped.

    Parquet, xlsx and Rasa's YAML are told by the file's name, and the other formats from the content.

    Args:
        is_header: recognises the header by the column names that the caller expects.
        trusts_quotes: a validly quoted row is never taken for several with stray quotes.
        header: whether a CSV, TSV or xlsx file has a header. With None, if no row satisfies `is_header`, the first
            full row is the header when it looks like names, not sentences, and a warning says which was taken.
    """
    choice = HeaderChoice(is_header, header)
    if not isinstance(file, TextFile) and is_binary_table(file):
        return parquet.read(file) if named_kind(file) is Kind.PARQUET else workbook.read(file, choice)

    lines = file if isinstance(file, TextFile) else TextFile(file)
    first_line = next((line.strip() for line in lines if line.strip()), None)
    if first_line is None:
        raise InputError(f"{lines.path} is empty. Give a table with at least one row.")
    if named_kind(lines.path) is Kind.RASA:
        return rasa.read(lines)
    if json_tables.is_json(lines.path, first_line):
        return json_tables.read(lines, first_line)
    return delimited.read(lines, choice, trusts_quotes)


def is_binary_table(path: str | Path) -> bool:
    """Tells whether a file is named as a table that `read_table` takes by its path, and `TextFile` would refuse.

    >>> is_binary_table("a.parquet"), is_binary_table("a.xlsx"), is_binary_table("a.csv.gz")
    (True, True, False)
    """
    return named_kind(path) in (Kind.PARQUET, Kind.XLSX)


def inert(text: str) -> str:
    """Returns `text` as a cell that no spreadsheet runs as a formula.

    >>> inert("=1+1"), inert("one")
    ("'=1+1", 'one')
    """
    return f"'{text}" if _FORMULA_START.match(text) else text

"""What every reader returns: a table of rows, whose cells are text."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Dialect, Row
from sgcp_jax.text.formats.kinds import Kind


class Nested(str):
    """A cell that holds an object or several sentences is marked by this type, since it is no sentence."""


class Table(NamedTuple):
    """A table has its rows, each padded to its width, and what is known of the file's layout."""

    columns: Sequence[str]  # Empty where the file has no header.
    rows: Iterable[Row]  # Those of `read_table` are read as they are needed, and afresh by each loop.
    width: int
    dialect: Dialect | None = None  # Only for CSV and TSV.
    header: Row | None = None
    kind: Kind | None = None  # None for a table that is no file.
    sheet_name: str | None = None  # Only for a workbook.

    def describe_columns(self) -> str:
        """Returns the columns as a message names them.

        >>> Table(["text", "label"], [], 2).describe_columns()
        'the columns text, label'
        """
        if not self.columns:
            return f"{self.width} unnamed column(s)"
        return f"the columns {', '.join(self.columns)[:300]}"

    def find(self, column: str, origin: str) -> int:
        """Returns the index of a column that is given by its name, in any case, or by its number from 1.

        `origin` is what a message calls the table.

        >>> Table(["text", "label"], [], 2).find("Label", "a.csv")
        1
        """
        exact = [index for index, name in enumerate(self.columns) if name == column]
        alike = [index for index, name in enumerate(self.columns) if name.casefold() == column.strip().casefold()]
        matches = exact or alike
        if len(matches) > 1:
            numbers = " or ".join(str(index + 1) for index in matches)
            raise InputError(
                f"{origin} has {len(matches)} columns named {column!r}. Give the number of one: {numbers}."
            )
        if matches:
            return matches[0]
        if column.isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        if "." in column and column.partition(".")[0] in self.columns:
            raise InputError(
                f"{origin} has no column {column!r}, and a field inside a column cannot be named. Make it a column of "
                "its own; from Label Studio, export JSON-MIN."
            )
        raise InputError(
            f"{origin} has no column {column!r}, only {self.describe_columns()}. Give a name, or a number from 1."
        )

    def decoded_rows(self, text_column: int) -> Iterator[Row]:
        """Yields the rows. Where a sentence is bytes, its writer marks no string as text, so all its row is decoded."""
        for row in self.rows:
            if row.values and _holds_bytes(row.values.get(text_column)):
                values = {column: _decoded(value) for column, value in row.values.items()}
                yield typed_row(row.line, values, self.width)
            else:
                yield row


class Rereadable(Iterable[Row]):
    """The rows that a function yields, which is called again for each loop."""

    def __init__(self, read: Callable[[], Iterator[Row]]) -> None:
        self._read = read

    def __iter__(self) -> Iterator[Row]:
        return self._read()


def typed_row(line: int, values: Mapping[int, Any], width: int) -> Row:
    """Returns the row of a format whose values have types.

    >>> typed_row(1, {0: ["a", "b"], 2: 1.5}, 3).cells
    ['a b', '', '1.5']
    >>> typed_row(1, {0: bytes([255]) + b" b"}, 1).cells == ["\N{REPLACEMENT CHARACTER} b"]
    True
    >>> typed_row(1, {0: [b"a", b"b"]}, 1).cells
    ['a b']
    """
    return Row(line, [_cell(values.get(column)) for column in range(width)], values=values)


def keyed_row(line: int, record: Mapping[Any, Any], places: Mapping[Any, int]) -> Row:
    """Returns the row of a JSON object or a dict, given the column of each key."""
    return typed_row(line, {places[key]: value for key, value in record.items()}, len(places))


def key_places(records: Iterable[Mapping[Any, Any]]) -> dict[Any, int]:
    """Returns a column for each key that any of the records has, in the order in which they first occur."""
    places: dict[Any, int] = {}
    for record in records:
        for key in record:
            places.setdefault(key, len(places))
    return places


def padded(cells: Sequence[str], width: int) -> list[str]:
    """Returns the cells, followed by as many empty ones as make up `width`.

    >>> padded(["a"], 3)
    ['a', '', '']
    """
    return [*cells, *[""] * (width - len(cells))]


def encodable(text: str) -> str:
    """Returns the text without halves of surrogate pairs, which JSON can spell and no encoding can write."""
    return text.encode("utf-8", "replace").decode()


def _holds_bytes(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, bytes)


def _decoded(value: Any, errors: str = "strict") -> Any:
    """Returns the value with text in place of any bytes that decode as UTF-8, given `errors`."""
    if isinstance(value, list):
        return [_decoded(item, errors) for item in value]
    if isinstance(value, dict):
        return {key: _decoded(item, errors) for key, item in value.items()}
    if isinstance(value, bytes):
        with contextlib.suppress(UnicodeDecodeError):
            return value.decode(errors=errors)
    return value


def _cell(value: Any) -> str:
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers, as a DataFrame has them.
        value = value.tolist()
    if value is None:
        return ""
    if _holds_bytes(value):  # Some writers of Parquet do not mark their strings as text.
        value = _decoded(value, errors="replace")
    if isinstance(value, list | tuple) and (len(value) == 1 or not any(" " in str(item) for item in value)):
        value = " ".join(map(str, value))  # A sentence given as its tokens.
    if isinstance(value, list | tuple | dict):
        return Nested(json.dumps(value, skipkeys=True, default=str))
    return encodable(str(value)).strip()

"""An augmented table apart from its file's format, and its values in the forms that any format can hold."""

import base64
import datetime
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sgcp_jax.augmentation.rows import Columns, Family, distinct_names, unused_name
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.text.formats.table import encodable


class ConvertedRow(NamedTuple):
    """A row of the output."""

    values: dict[str, Any]  # By name. A source lacks the new columns, and any key that its JSON object lacked.
    is_new: bool


class Converted(NamedTuple):
    """The names of the output's columns, and its rows, which can be read once."""

    names: list[str]
    rows: Iterator[ConvertedRow]


def converted(sheet: Sheet, columns: Columns, families: Iterable[Family]) -> Converted:
    """Returns the table. If any row is unreadable, a last column named `unreadable` has the text of each such row."""
    names = distinct_names(sheet.table)
    unreadable = unused_name("unreadable", [*names, *columns.added])

    def rows() -> Iterator[ConvertedRow]:
        for source, new_rows in families:
            if source.problem:
                yield ConvertedRow({unreadable: source.cells[0]}, is_new=False)
                continue
            values = {names[column]: value for column, value in source.values.items()}
            yield ConvertedRow(values, is_new=False)
            for new_row in new_rows:
                changed = {names[column]: value for column, value in new_row.changed.items()}
                yield ConvertedRow(values | changed | new_row.added, is_new=True)

    last_names = [unreadable] if any(row.problem for row in sheet.rows()) else []
    return Converted([*names, *columns.added, *last_names], rows())


def as_json(value: Any) -> Any:
    """Returns a value in JSON's own types.

    >>> as_json({"on": datetime.date(2024, 3, 1), "scores": (1.5, math.nan)})
    {'on': '2024-03-01', 'scores': [1.5, None]}
    """
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value if isinstance(value, int | str | None) else str(value)


def as_text(value: Any) -> str:
    """Returns a value as a cell of text, with lists and objects in JSON.

    >>> as_text(None), as_text([[0, 3, "PER"]])
    ('', '[[0, 3, "PER"]]')
    """
    plain_value = as_json(value)
    if plain_value is None:
        return ""
    return encodable(plain_value if isinstance(plain_value, str) else json.dumps(plain_value, ensure_ascii=False))

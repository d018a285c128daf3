"""Reads a cell as JSON, Parquet, pandas or a CSV file gives it, and puts new values into the same form."""

import ast
import contextlib
import json
import math
import numbers
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Place = tuple[Any, ...]  # The keys and indexes that lead to a value inside another.

_WHOLE_NUMBER = re.compile(r"\s*-?[0-9]{1,15}(?:\.0)?\s*")
_STRING = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""  # An unclosed one matches too, which keeps a search linear.
# NumPy prints an array without commas, and that is what pandas writes into a CSV file.
_ITEM_END = re.compile(rf"""(?P<end>{_STRING}|[\d\]}})])(?P<gap>\s+(?=['"\d\[{{(a-]))?""")
_UNREADABLE = (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError)


class Cell(NamedTuple):
    """A cell's value, and the function that writes another such value as the cell was written."""

    value: Any
    write: Callable[[Any], Any]


def read_cell(cell: Any) -> Cell:
    """Decodes a string that holds a list or an object, as JSON, Python or NumPy writes it. All else stays as it is.

    >>> cell = read_cell("[(0, 3, 'PER')]")
    >>> cell.value, cell.write([(4, 7, "PER")])
    ([(0, 3, 'PER')], "[(4, 7, 'PER')]")
    """
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{", "(")):
        for decode in (_json_cell, _python_cell):
            with contextlib.suppress(*_UNREADABLE):
                decoded = decode(cell.strip())
                if is_list(decoded.value) or isinstance(decoded.value, dict):
                    return decoded
    return Cell(cell, lambda value: value)


def is_list(value: Any) -> bool:
    """Tells whether a value is a list, a tuple or an array.

    >>> is_list((1, 2)), is_list("12")
    (True, False)
    """
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def is_missing(value: Any) -> bool:
    """Tells whether a value is None, NaN, pandas' NA or a blank string.

    >>> is_missing(float("nan")), is_missing(0)
    (True, False)
    """
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or type(value).__name__ == "NAType"


def whole_number(value: Any) -> int | None:
    """Returns the integer that a value stands for, or None if it stands for none.

    >>> [whole_number(value) for value in (7, 7.0, "7", 7.5, True)]
    [7, 7, 7, None, None]
    """
    if isinstance(value, str):
        return int(float(value)) if _WHOLE_NUMBER.fullmatch(value) else None
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return int(value)
    return None


def list_like(original: Any, items: Sequence[Any]) -> Any:
    """Returns the items in the kind of list, tuple or array that `original` is.

    >>> list_like(np.array(["O"]), ["B-PER", "O"]).tolist()
    ['B-PER', 'O']
    """
    if hasattr(original, "_make"):
        return original._make(items)
    if not isinstance(original, np.ndarray):
        return type(original)(items)
    if original.dtype == object and original.ndim == 1:
        return np.fromiter(items, dtype=object, count=len(items))
    # An array's own type would cut a longer string short, or wrap a greater number round.
    array = np.array(items, dtype=object if original.dtype == object else None)
    if original.dtype.kind != "U" and np.array_equal(array.astype(original.dtype), array):
        return array.astype(original.dtype)
    return array


def shifted(value: Any, shifts: Mapping[Place, int], place: Place = ()) -> Any:
    """Returns a copy of a value in which the number at each of the places has grown by its shift.

    >>> shifted({"start": "3", "id": 3}, {("start",): 2})
    {'start': '5', 'id': 3}
    """
    if place in shifts:
        return _number_like(value, int(float(value)) + shifts[place])
    if isinstance(value, Mapping):
        return {key: shifted(item, shifts, (*place, key)) for key, item in value.items()}
    if is_list(value):
        return list_like(value, [shifted(item, shifts, (*place, index)) for index, item in enumerate(value)])
    return value


def _number_like(original: Any, number: int) -> Any:
    if isinstance(original, str):
        return f"{number}.0" if "." in original else str(number)
    if isinstance(original, np.integer) and number > np.iinfo(original.dtype).max:
        return np.int64(number)
    return type(original)(number)


def _json_cell(text: str) -> Cell:
    is_compact = "," in text and ", " not in text
    separators = (",", ":") if is_compact else None
    return Cell(json.loads(text), lambda value: json.dumps(value, ensure_ascii=text.isascii(), separators=separators))


def _python_cell(text: str) -> Cell:
    with_commas = _ITEM_END.sub(lambda match: f"{match['end']}, " if match["gap"] else match.group(), text)
    with warnings.catch_warnings(action="ignore"):  # Python warns of odd escapes in what it parses.
        value = _literal(ast.parse(with_commas, mode="eval").body)
    if with_commas == text or not isinstance(value, list):
        return Cell(value, _printed)
    return Cell(value, lambda items: f"[{' '.join(map(_printed, items))}]")


def _literal(node: ast.expr) -> Any:
    """Does what `ast.literal_eval` does, and also reads NumPy's `array([1])` and `np.int64(1)`. It runs nothing."""
    match node:
        case ast.Call(func=ast.Name(id="array"), args=[items], keywords=keywords):
            types = [keyword.value.id for keyword in keywords if isinstance(keyword.value, ast.Name)]
            return np.array(_literal(items), dtype=types[0] if types else None)
        case ast.Call(func=ast.Attribute(value=ast.Name(id="np")), args=[scalar]):
            return ast.literal_eval(scalar)
        case ast.List(elts=items):
            return [_literal(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(_literal(item) for item in items)
        case ast.Dict(keys=keys, values=values):
            return {_literal(key): _literal(value) for key, value in zip(keys, values, strict=True) if key}
    return ast.literal_eval(node)


def _printed(value: Any) -> str:
    with np.printoptions(threshold=sys.maxsize, linewidth=sys.maxsize):
        return repr(value)

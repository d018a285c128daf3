"""Reads JSON Lines and JSON arrays of objects, and names the other shapes of JSON that people take for a table."""

import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.formats.kinds import Kind, named_kind
from sgcp_jax.text.formats.table import Rereadable, Table, key_places, keyed_row

_ARRAY_START = re.compile(r"\[\s*(\{|$)")
_OBJECT_START = re.compile(r'\{\s*("|$)')
_BEFORE_ITEM = re.compile(r"\s*[\[,]\s*(?=[^\s\]])")
_DECODER = json.JSONDecoder()
_SAVE_AS_ROWS = "Save it as JSON Lines or as a JSON array, with one object for each row"
_SAVE_FROM_PANDAS = f"{_SAVE_AS_ROWS}: to_json(orient='records')"


class Item(NamedTuple):
    """A value within a JSON text, and where it lies there."""

    value: Any
    start: int
    end: int


def is_json(path: str | Path, first_line: str) -> bool:
    """Tells whether a file is JSON of some kind, given its first line that is not blank."""
    if named_kind(path) in (Kind.JSON_LINES, Kind.JSON_ARRAY):
        return True
    return bool(_ARRAY_START.match(first_line) or _OBJECT_START.match(first_line))


def read(lines: TextFile, first_line: str) -> Table:
    """Reads an array whole, and JSON Lines as they are needed."""
    if _ARRAY_START.match(first_line) or (named_kind(lines.path) is Kind.JSON_ARRAY and not first_line.startswith("{")):
        return _read_array(lines)
    _refuse_one_object(lines, first_line)
    places = key_places(filter(None, map(_object, lines)))
    if not places and _object(first_line) is None:
        _parsed(lines.path, "".join(lines.verbatim()))
        raise InputError(f"{lines.path} has no JSON object on any line. {_SAVE_AS_ROWS}.")
    return Table(list(places), Rereadable(lambda: _line_rows(lines, places)), len(places), kind=Kind.JSON_LINES)


def array_items(text: str) -> Iterator[Item]:
    """Yields the items of a valid JSON array.

    >>> list(array_items('[ {"a": 1}, 2 ]'))
    [Item(value={'a': 1}, start=2, end=10), Item(value=2, start=12, end=13)]
    """
    end = 0
    while punctuation := _BEFORE_ITEM.match(text, end):
        value, end = _DECODER.raw_decode(text, punctuation.end())
        yield Item(value, punctuation.end(), end)


def _read_array(lines: TextFile) -> Table:
    text = "".join(lines.verbatim())
    items = _parsed(lines.path, text)
    if not isinstance(items, list):
        raise InputError(f"{lines.path} is a single JSON value. {_SAVE_AS_ROWS}.")
    if not items:
        raise InputError(f"{lines.path} is an empty JSON array. Give a table with at least one row.")
    places = key_places(item for item in items if isinstance(item, dict))
    if not places:
        raise InputError(
            f'{lines.path} is a JSON array of texts, lists or numbers. {_SAVE_AS_ROWS}, such as {{"text": "Hello"}}.'
        )
    rows = []
    line = 1
    counted_until = 0
    for item in array_items(text):
        line += text.count("\n", counted_until, item.start)
        counted_until = item.start
        if isinstance(item.value, dict):
            rows.append(keyed_row(line, item.value, places))
        else:
            rows.append(Row(line, [text[item.start : item.end]], "the item is not a JSON object"))
    return Table(list(places), rows, len(places), kind=Kind.JSON_ARRAY)


def _parsed(path: str | Path, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). {_SAVE_AS_ROWS}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} is nested too deeply, or has too long a number. {_SAVE_AS_ROWS}.") from None


def _line_rows(lines: TextFile, places: dict[str, int]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if (record := _object(line)) is not None:
            yield keyed_row(number, record, places)
        elif line.strip():
            yield Row(number, [line], "the line is not a JSON object")


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _refuse_one_object(lines: TextFile, first_line: str) -> None:
    """Refuses a file that is one object, unless it is on one line and may be a table's only row."""
    first_object = _object(first_line)
    if first_object is None:
        if (whole := _object("\n".join(lines))) is not None:
            shape = _known_shape(whole) or f"one JSON object, not a table. {_SAVE_AS_ROWS}"
            raise InputError(f"{lines.path} is {shape}.")
        return
    filled_lines = list(itertools.islice(filter(str.strip, lines), 2))
    if len(filled_lines) == 1 and (known_shape := _known_shape(first_object)):
        raise InputError(f"{lines.path} is {known_shape}.")


def _known_shape(whole: dict[str, Any]) -> str | None:
    """Returns what an object is and what to do about it, if it is one of the usual ways to hold a whole data set."""
    values = list(whole.values())
    if _is_list_of(whole.get("data"), dict) and "paragraphs" in whole["data"][0]:
        return (
            "in SQuAD's nested shape, not a table. Save it as JSON Lines, with one object for each question that has "
            "its context, question and answers"
        )
    if "rasa_nlu_data" in whole:
        return "Rasa's older JSON, not a table. Save it as YAML with `rasa data convert nlu`"
    if "data" in whole and ("columns" in whole or "schema" in whole):
        return f"a pandas table in the orient 'split' or 'table'. {_SAVE_FROM_PANDAS}"
    if _is_list_of(values, dict):
        return f"one object of objects, as pandas saves a table by columns or by index. {_SAVE_FROM_PANDAS}"
    if any(isinstance(value, str) and " " in value for value in values):
        return None
    if _is_list_of(values, list) and all(map(_is_column, values)) and any(map(_has_sentences, values)):
        return f"one object with a list for each column or class. {_SAVE_AS_ROWS}"
    for key, value in whole.items():
        if _is_list_of(value, dict) and any(_has_sentences(list(row.values())) for row in value):
            return f"one object, with its rows under the key {key!r:.40}. Save that list alone, as a JSON array"
    return None


def _is_list_of(value: Any, item_type: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, item_type) for item in value)


def _is_column(values: list[Any]) -> bool:
    return len(values) > 1 and not any(isinstance(value, list | dict) for value in values)


def _has_sentences(values: list[Any]) -> bool:
    return any(isinstance(value, str) and len(value.split()) > 2 for value in values)

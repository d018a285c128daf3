"""Finds the offsets in a row's cells, in any of the shapes that data sets and labelling tools give them."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sgcp_jax.augmentation.annotations.cells import Place, is_list, is_missing, whole_number
from sgcp_jax.errors import InputError

_KEY_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])")
_ROLES = {"start": "start", "begin": "start", "from": "start", "end": "end", "stop": "end", "to": "end"}
_ROLES |= {"length": "length", "len": "length"}
_UNITS = {"char": "character", "character": "character", "token": "token", "tok": "token", "word": "token"}
_UNITS |= {"byte": "byte"}
_PLACE_WORDS = frozenset(["offset", "index", "indice", "idx", "po", "position", "span", "range", "location"])
_FILLERS = _PLACE_WORDS | {"exclusive", "inclusive"}
# Rasa's "value" is not among these, since it may be a synonym of the words.
_TEXT_KEYS = ("text", "surface", "mention", "term", "phrase", "quote", "answer")
_DEEPEST = 20


class Offsets(NamedTuple):
    """One span as a cell gives it, before it is held against the text."""

    start: int
    end: int | None
    places: list[Place]  # Of the numbers that change when the span moves. A place begins with its column's name.
    unit: str | None  # "character", "token" or "byte", if a key says so.
    stored_text: str | None  # What the cell says that the span's words are.
    strings: list[str]  # All the strings beside the numbers: labels, and perhaps the words.


class Value(NamedTuple):
    """A string or a number that belongs to no span, such as a slot's value."""

    value: Any
    place: Place


class _Key(NamedTuple):
    """What a key says. For "subj_start_char" that is the role "start", the unit "character" and the owner "subj"."""

    role: str | None
    unit: str | None
    owner: str
    names_a_place: bool  # As "span" and "token_offsets" do.


def find_offsets(value: Any, place: Place = (), unit: str | None = None) -> Iterator[Offsets | Value]:
    """Yields the spans in a mapping from columns to their decoded cells, and the values that stand outside any span.

    The columns are themselves read as an object's keys, so that a start and its text may have a column each.

    >>> [(found.start, found.stored_text) for found in find_offsets({"answer_start": [32], "text": ["1820"]})]
    [(32, '1820')]
    """
    if len(place) > _DEEPEST:
        raise InputError(f"{place[0]!r} is nested more than {_DEEPEST} deep. Give a list of spans.")
    if isinstance(value, Mapping):
        yield from _in_object(value, place, unit)
    elif is_list(value) and (offsets := _in_tuple(value, place, unit)):
        yield offsets
    elif is_list(value):
        for index, item in enumerate(value):
            yield from find_offsets(item, (*place, index), unit)
    elif not is_missing(value):
        yield Value(value, place)


def _in_tuple(items: Any, place: Place, unit: str | None) -> Offsets | None:
    """Reads [36, 45, "PER"], in which the label may also come first, be a number or be absent."""
    numbers = {index: number for index, item in enumerate(items) if (number := whole_number(item)) is not None}
    if any(not isinstance(items[index], str) for index in numbers):
        numbers = {index: number for index, number in numbers.items() if not isinstance(items[index], str)}
    elif len(items) != 3 or list(numbers)[:2] != [0, 1] or len(numbers) == 3:
        return None  # Digits in strings are a slot's values, unless an array of one type has made them of offsets.
    # A score of 1.0 is no third number.
    numbers = {index: number for index, number in numbers.items() if type(items[index]) is type(items[min(numbers)])}
    if len(numbers) < 2:
        return None
    first = min(numbers)
    if first + 1 not in numbers or (len(numbers) > 2 and len(items) > 3):
        raise InputError(
            f"in {place[0]!r} it is not clear which numbers of {list(items)!r:.60} are offsets. "
            "Give each span as [start, end, label], or give tags with --tags-column."
        )
    places = [(*place, first), (*place, first + 1)]
    strings = [item for item in items if isinstance(item, str)]
    return Offsets(numbers[first], numbers[first + 1], places, unit, None, strings)


def _in_object(fields: Mapping[Any, Any], place: Place, unit: str | None) -> Iterator[Offsets | Value]:
    if any(isinstance(name, tuple) for name in fields):
        raise InputError(f"{place[0]!r} has offsets as keys, which cannot be moved. Give a list of spans.")
    keys = {name: _read_key(str(name)) for name in fields}
    used: set[Any] = set()
    for name in fields:
        partners = _partners(name, fields, keys)
        if partners is not None:
            used.update(partners.values())
            yield from _named_offsets(fields, partners, place, keys[name].unit or unit)

    is_a_span = bool(used) and bool(place)
    for name, item in fields.items():
        if name in used:
            continue
        key = keys[name]
        for found in (
            find_offsets(item, (*place, name), key.unit or unit) if _may_hold_spans(item, key, is_a_span) else ()
        ):
            if isinstance(found, Value):
                if not is_a_span:
                    yield found
            elif key.names_a_place and place and not found.strings:  # As in {"span": [3, 9], "text": "Lisbon"}.
                text = fields.get("text") if len(found.places[0]) == len(place) + 2 else None
                yield found._replace(stored_text=text if isinstance(text, str) else None, strings=_strings(fields))
            else:
                yield found


def _may_hold_spans(item: Any, key: _Key, is_in_a_span: bool) -> bool:
    """A span's other keys may hold spans of their own, but a pair of numbers there could be anything."""
    if not is_in_a_span or key.names_a_place or key.unit or isinstance(item, Mapping):
        return True
    return is_list(item) and any(isinstance(inner, Mapping) for inner in item)


def _partners(name: Any, fields: Mapping[Any, Any], keys: Mapping[Any, _Key]) -> dict[str, Any] | None:
    """If `name` is the key of a start, returns the keys of its span by their roles."""
    key = keys[name]
    if key.role not in ("start", "offset") or not _holds_numbers(fields[name]):
        return None
    partners = {"start": name}
    for other, other_key in keys.items():
        counts_alike = (other_key.unit or "character") == (key.unit or "character")
        if other_key.role in ("end", "length") and other_key.owner == key.owner and counts_alike:
            partners.setdefault(other_key.role, other)
    has_an_end = len(partners) > 1
    if key.role == "offset" and not has_an_end and is_list(fields[name]):
        return None  # It is a start and an end.

    by_words = {"".join(_KEY_WORD.findall(str(other))).lower(): other for other in fields}
    text_keys = [f"{key.owner}text", key.owner]
    if len({other.owner for other in keys.values() if other.role == key.role}) == 1:
        text_keys += _TEXT_KEYS if not has_an_end or key.owner in ("", "answer") else ()
    text_key = next((by_words[words] for words in text_keys if words in by_words), None)
    if text_key is not None:
        partners["text"] = text_key
    return partners


def _named_offsets(
    fields: Mapping[Any, Any], partners: Mapping[str, Any], place: Place, unit: str | None
) -> Iterator[Offsets | Value]:
    """Yields the span of an object, or its several spans if it holds a list under each key."""
    starts = fields[partners["start"]]
    column = (*place, partners["start"])[0]
    is_columnar = is_list(starts)
    if is_columnar and any(is_list(fields[name]) and len(fields[name]) != len(starts) for name in partners.values()):
        raise InputError(f"the lists in {column!r} differ in length. Give each one item for each span.")

    for index in range(len(starts) if is_columnar else 1):
        row = dict(fields)
        if is_columnar:
            row |= {name: item[index] for name, item in fields.items() if is_list(item) and len(item) == len(starts)}
        span = {role: row[name] for role, name in partners.items() if not is_missing(row[name])}
        numbers = {role: whole_number(item) for role, item in span.items() if role != "text"}
        start = numbers.get("start")
        if start is None or start == -1:  # SQuAD 2 and others so mark a span that is not in the text.
            if "text" in span:
                yield Value(span["text"], (*place, partners["text"]))
            continue
        if None in numbers.values():
            raise InputError(f"{column!r} has a span that ends at no whole number: {span!r:.60}. Correct it.")

        length = numbers.get("length")
        end = numbers.get("end", None if length is None else start + length)
        names = [partners[role] for role in ("start", "end") if role in numbers]
        places = [(*place, name, index) if is_list(fields[name]) else (*place, name) for name in names]
        stored_text = _stored_text(row[partners["text"]]) if "text" in partners else None
        yield Offsets(start, end, places, unit, stored_text, _strings(row))


def _stored_text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    number = whole_number(value)  # A spreadsheet makes a number of the answer "1820".
    return None if number is None else str(number)


def _strings(fields: Mapping[Any, Any]) -> list[str]:
    return [item for item in fields.values() if isinstance(item, str)]


def _holds_numbers(value: Any) -> bool:
    items = value if is_list(value) else [value]
    return all(is_missing(item) or whole_number(item) is not None for item in items)


@functools.lru_cache(maxsize=1024)
def _read_key(name: str) -> _Key:
    words = [word.lower().removesuffix("s") for word in _KEY_WORD.findall(name)]
    unit = next((_UNITS[word] for word in words if word in _UNITS), None)
    telling = [word for word in words if word not in _UNITS and word not in _FILLERS]
    names_a_place = not telling and not _PLACE_WORDS.isdisjoint(words)
    # The role comes last: "start_time" is no offset.
    if telling and telling[-1] in _ROLES:
        return _Key(_ROLES[telling[-1]], unit, "".join(telling[:-1]), names_a_place)
    return _Key("offset" if words[-1:] == ["offset"] else None, unit, "".join(telling), names_a_place)

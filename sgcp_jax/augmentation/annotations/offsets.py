"""Finds the offsets in a row's cells, in any of the shapes that data sets and labelling tools give them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sgcp_jax.augmentation.annotations.cells import Place, is_list, is_missing, whole_number
from sgcp_jax.augmentation.annotations.keys import Key, read_key, span_keys
from sgcp_jax.errors import InputError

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
    if len(numbers) > 2:  # A score of 1.0 is no third number.
        numbers = {index: number for index, number in numbers.items() if not isinstance(items[index], float)} or numbers
    if len(numbers) < 2:
        return None
    first = min(numbers)
    # Outside a list of spans, [36, 37, 38] is the place of each character.
    is_a_run = list(numbers.values()) == list(range(numbers[first], numbers[first] + 3))
    third_is_a_label = len(items) == 3 and unit != "token" and (isinstance(place[-1], int) or not is_a_run)
    if first + 1 not in numbers or (len(numbers) > 2 and not third_is_a_label):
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
    spans = span_keys(fields)
    for span in spans:
        yield from _named_offsets(fields, span.by_role, place, span.unit or unit)

    used = {name for span in spans for name in span.by_role.values()}
    is_a_span = bool(spans) and bool(place)  # A row's other columns are no part of a span.
    for name, item in fields.items():
        key = read_key(str(name))
        if name in used or (is_a_span and not _may_hold_offsets(key, item)):
            continue
        for found in find_offsets(item, (*place, name), key.unit or unit):
            if isinstance(found, Offsets):
                yield _with_text_of(fields, found, place) if key.names_a_place and place else found
            elif not is_a_span:
                yield found
            elif _is_an_offset(key) and not isinstance(found.value, str):
                raise InputError(f"{place[0]!r} has an offset {name!r} that cannot be moved by itself. Take it out.")


def _may_hold_offsets(key: Key, item: Any) -> bool:
    """A span's other keys may hold spans of their own, but a pair of numbers there could be anything."""
    has_objects = is_list(item) and any(isinstance(inner, Mapping) for inner in item)
    return has_objects or isinstance(item, Mapping) or key.names_a_place or _is_an_offset(key)


def _is_an_offset(key: Key) -> bool:
    """Such are "token_index", "word_ids" and a second "end"."""
    return key.owner in ("", "id") and (key.role == "end" or (key.unit is not None and key.role != "length"))


def _with_text_of(fields: Mapping[Any, Any], offsets: Offsets, place: Place) -> Offsets:
    """Gives a bare pair the words that stand beside it, as in {"span": [3, 9], "text": "Lisbon"}."""
    if offsets.strings:
        return offsets
    is_the_only_pair = len(offsets.places[0]) == len(place) + 2
    text = fields.get("text") if is_the_only_pair else None
    return offsets._replace(stored_text=text if isinstance(text, str) else None, strings=_strings(fields))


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

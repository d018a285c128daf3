"""Tells from an object's keys which of its fields are the start, the end, the length and the text of a span."""

import functools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from sgcp_jax.augmentation.annotations.cells import is_list, is_missing, whole_number

_KEY_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])")
_ROLES = {"start": "start", "begin": "start", "from": "start", "end": "end", "stop": "end", "to": "end"}
_ROLES |= {"length": "length", "len": "length"}
_UNITS = {"char": "character", "character": "character", "token": "token", "tok": "token", "word": "token"}
_UNITS |= {"byte": "byte"}
# Words are compared without a last "s".
_INDEX_WORDS = frozenset(["index", "indice", "idx", "range", "location"])
_PLACE_WORDS = _INDEX_WORDS | {"offset", "po", "position", "span"}
_TIME_WORDS = frozenset(["time", "date", "year", "month", "week", "day", "hour", "sec", "second", "m", "frame"])
_FILLERS = _PLACE_WORDS | {"exclusive", "inclusive"}
_TEXT_KEYS = ("text", "surface", "mention", "term", "phrase", "quote", "answer")
# These may hold a synonym, a subword or a label, so they are believed only where nothing else gives a length.
_LOOSE_TEXT_KEYS = ("value", "word")


class Key(NamedTuple):
    """What a key says. For "subj_start_char" that is the role "start", the unit "character" and the owner "subj"."""

    role: str | None  # "start", "end", "length", or "offset", which may be a start.
    unit: str | None  # "character", "token" or "byte".
    owner: str
    words: tuple[str, ...]

    @property
    def names_a_place(self) -> bool:
        """Whether it is a key like "span" or "token_offsets", whose value may be a pair of offsets."""
        return not self.owner and not _PLACE_WORDS.isdisjoint(self.words)

    @property
    def names_an_index(self) -> bool:
        """Whether it is a key like "head_idx", whose numbers may be offsets or may count something else."""
        return not _INDEX_WORDS.isdisjoint(self.words)

    @property
    def names_an_offset(self) -> bool:
        """Whether it is a key like "from", "start_of_answer", "e1_pos" or "word_index", and is no time."""
        words = set(self.words)
        # In the middle of a key, "from" and "to" are only prepositions.
        roles = {self.role, *map(_ROLES.get, words - {"from", "to"})}
        has_an_edge = bool(roles & {"start", "end"})
        has_a_place = bool(words & _PLACE_WORDS) and (self.unit is not None or not self.names_an_index)
        return (has_an_edge or has_a_place) and not words & _TIME_WORDS


class SpanKeys(NamedTuple):
    """The keys of one span, by their roles: "start", and any of "end", "length" and "text"."""

    by_role: dict[str, Any]
    unit: str | None


@functools.lru_cache(maxsize=1024)
def read_key(name: str) -> Key:
    """Takes a key apart, in snake case or camel case. Its role comes last, so that "start_time" has none.

    >>> read_key("startIndex").role, read_key("exclusive_end").role, read_key("start_time").role
    ('start', 'end', None)
    """
    words = tuple(word.lower().removesuffix("s") for word in _KEY_WORD.findall(name))
    unit = next((_UNITS[word] for word in words if word in _UNITS), None)
    telling = [word for word in words if word not in _UNITS and word not in _FILLERS]
    if telling and telling[-1] in _ROLES:
        return Key(_ROLES[telling[-1]], unit, "".join(telling[:-1]), words)
    return Key("offset" if words[-1:] == ("offset",) else None, unit, "".join(telling), words)


def span_keys(fields: Mapping[Any, Any]) -> list[SpanKeys]:
    """Returns the keys of each span that an object has in its own fields.

    >>> span_keys({"offset": 3, "length": 4, "label": "LOC"})
    [SpanKeys(by_role={'start': 'offset', 'length': 'length'}, unit=None)]
    """
    keys = {name: read_key(str(name)) for name in fields}
    starts = [name for name, key in keys.items() if key.role == "start" and _holds_numbers(fields[name])]
    if all(is_list(item) and len(item) == 2 and _holds_numbers(item) for item in fields.values()):
        starts = [name for name in starts if "from" not in keys[name].words]  # It is a slot, with its own offsets.
    if not starts:
        starts = [name for name, key in keys.items() if key.role == "offset" and _holds_numbers(fields[name])]
    has_one_owner = len({keys[name].owner for name in starts}) == 1

    spans = []
    for name in starts:
        by_role = {"start": name} | _ends(keys[name], keys)
        has_an_end = len(by_role) > 1
        if keys[name].role == "offset" and is_list(fields[name]) and not has_an_end:
            continue  # The list is a start and an end.
        text_key = _text_key(fields, keys[name].owner, has_an_end, has_one_owner)
        if text_key is not None:
            by_role["text"] = text_key
        # Beside a "start_char" that differs from it, a plain "start" counts tokens, as in spaCy's spans.
        twins = [other for other in starts if keys[other].unit == "character" and keys[other].owner == keys[name].owner]
        ends = [(by_role.get("end"), _ends(keys[twin], keys).get("end")) for twin in twins]
        differs = any(str(fields.get(end)) != str(fields.get(twin_end)) for end, twin_end in ends)
        spans.append(SpanKeys(by_role, keys[name].unit or ("token" if differs else None)))
    return spans


def _ends(start: Key, keys: Mapping[Any, Key]) -> dict[str, Any]:
    """Returns the keys of a start's end and length: of those that could be, the ones that are spelt most like it."""
    ends = {}
    for role in ("end", "length"):
        unlikeness = {
            name: len(set(key.words) ^ set(start.words))
            for name, key in keys.items()
            if (key.role, key.owner, key.unit or "character") == (role, start.owner, start.unit or "character")
        }
        if unlikeness:
            ends[role] = min(unlikeness, key=unlikeness.__getitem__)
    return ends


def _text_key(fields: Mapping[Any, Any], owner: str, has_an_end: bool, has_one_owner: bool) -> Any:
    spellings = [f"{owner}text"]
    if has_one_owner and (not has_an_end or owner in ("", "answer")):
        spellings += _TEXT_KEYS
    if not has_an_end:
        spellings += [owner, *_LOOSE_TEXT_KEYS] if owner else _LOOSE_TEXT_KEYS
    names = {"".join(read_key(str(name)).words): name for name in fields}
    return next((names[spelling] for spelling in spellings if spelling in names), None)


def _holds_numbers(value: Any) -> bool:
    items = value if is_list(value) else [value]
    return all(is_missing(item) or whole_number(item) is not None for item in items)

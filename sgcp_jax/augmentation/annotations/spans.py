"""Holds a row's offsets against its text, and shifts them to their words' places in a paraphrase."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sgcp_jax.augmentation.annotations.cells import Place, read_cell, shifted, whole_number
from sgcp_jax.augmentation.annotations.offsets import Offsets, Value, find_offsets
from sgcp_jax.augmentation.annotations.tags import read_label
from sgcp_jax.augmentation.annotations.tokenized import Tokens
from sgcp_jax.errors import InputError
from sgcp_jax.text.following import Stretch
from sgcp_jax.text.protect import occurrences

_SHAPES = 'Give spans such as [[36, 45, "PER"]], or objects with "start" and "end", or with "answer_start" and "text".'
_MOST_COMPARED = 50  # Numbers of a cell that are tried in pairs.


class Span(NamedTuple):
    """A stretch of the text, and the places in the row of the numbers that point at it."""

    stretch: Stretch
    places: list[Place]
    counts_tokens: bool


class Spans:
    """The spans of a row's columns, and in `values` those of their other values that stand in the text.

    `tokens` are the text's, if the row says how it is split. `is_token_list` is true if it has no other text.

    >>> spans = Spans({"entities": [[0, 3, "PER"]]}, "Ana left.", tokens=None, is_token_list=False)
    >>> spans.spans[0].stretch, spans.moved([7])
    (Stretch(start=0, end=3), {'entities': [[7, 10, 'PER']]})
    """

    def __init__(self, columns: Mapping[str, Any], text: str, tokens: Tokens | None, is_token_list: bool) -> None:
        self._columns = columns
        self._cells = {name: read_cell(cell) for name, cell in columns.items()}
        found = list(find_offsets({name: cell.value for name, cell in self._cells.items()}))
        self.spans: list[Span] = []
        self.values: list[str] = []
        for name in columns:
            all_offsets = [item for item in found if isinstance(item, Offsets) and item.places[0][0] == name]
            values = [item for item in found if isinstance(item, Value) and item.place[0] == name]
            if not all_offsets:
                _check_for_other_annotations(name, values, text)
            self.values += [phrase for value in values if stands_in(phrase := str(value.value).strip(), text)]

            all_offsets = [offsets for offsets in all_offsets if not _marks_no_answer(offsets, tokens)]
            unit = _unit_among_tokens(all_offsets, tokens) if tokens and is_token_list else "character"
            self.spans += [locate(offsets, text, tokens, unit) for offsets in all_offsets]

    def moved(self, distances: Sequence[int]) -> dict[str, Any]:
        """Returns the columns with each span shifted by its distance. A start and an end move alike.

        That is why an end which is inclusive stays so.
        """
        shifts = {place: by for span, by in zip(self.spans, distances, strict=True) for place in span.places if by}
        changed = {place[0] for place in shifts}
        return {
            name: cell.write(shifted(cell.value, shifts, (name,))) if name in changed else self._columns[name]
            for name, cell in self._cells.items()
        }


def locate(offsets: Offsets, text: str, tokens: Tokens | None, usual_unit: str) -> Span:
    """Returns the span that some offsets mean. Any text that is stored with them shows how they are counted.

    >>> inclusive = Offsets(0, 2, places=[("slots", "start")], unit=None, stored_text="Ana", strings=["Ana"])
    >>> locate(inclusive, "Ana left.", None, "character").stretch
    Stretch(start=0, end=3)
    """
    column = offsets.places[0][0]
    unit = offsets.unit or usual_unit
    if unit == "byte" or (unit == "token" and tokens is None):
        raise InputError(
            f"{column!r} has offsets that count {unit}s, which cannot be worked out for a new text. "
            f"Take out keys such as {unit}_start and {unit}_end, and keep those that count characters, "
            "or give the text as a list of its tokens."
        )
    readings = list(_readings(offsets, text, tokens if unit == "token" else None))
    stored = offsets.strings if offsets.stored_text is None else [offsets.stored_text]
    agreeing = [stretch for stretch in readings if stretch.of(text) in stored]
    if offsets.stored_text:  # Other strings may be labels, and so must agree exactly.
        agreeing += [stretch for stretch in readings if _loosely(stretch.of(text)) == _loosely(offsets.stored_text)]
    if agreeing and agreeing[0].of(text).strip():
        return Span(agreeing[0], offsets.places, unit == "token")

    shown = f"from {offsets.start}" if offsets.end is None else f"from {offsets.start} to {offsets.end}"
    if offsets.end is None and offsets.stored_text is None:
        raise InputError(
            f"{column!r} has a span {shown} with neither an end nor a text. "
            "If another column holds that, name it with --spans-column too."
        )
    if not readings:
        size = len(tokens.words) if tokens and unit == "token" else len(text)
        raise InputError(
            f"{column!r} has a span {shown}, which does not fit a text of {size} {unit}s. "
            "Correct it, or name the column of text that it points into."
        )
    if offsets.stored_text:
        raise InputError(
            f"{column!r} has {offsets.stored_text!r:.50} {shown}, where the text has {readings[0].of(text)!r:.50}. "
            "Correct the offsets: they count from 0, and an emoji or an accented letter counts as one character."
        )
    if unit != "token" and _cuts_words(offsets, readings, text):
        raise InputError(
            f"{column!r} has a span {shown}, which cuts {readings[0].of(text)!r:.50} out of a word, so its numbers may "
            "not count characters. If they count tokens, give the text as a list of those; if not, add the span's text."
        )
    # Nothing shows whether the end is inclusive. Where that could matter, the longer reading is right for both.
    is_in_doubt = unit == "token" or readings[0].of(text)[-1].isspace()
    stretch = readings[-1] if is_in_doubt else readings[0]
    if not stretch.of(text).strip():
        raise InputError(f"{column!r} has a span {shown}, which holds only white space. Correct it.")
    return Span(stretch, offsets.places, unit == "token")


def stands_in(phrase: str, text: str) -> bool:
    """Tells whether a text has a phrase, in the way that a kept phrase is looked for.

    >>> stands_in("faro", "To Faro."), stands_in("far", "To Faro.")
    (True, False)
    """
    return any(occurrences(phrase, text))


def is_on_word_edges(start: int, end: int, text: str) -> bool:
    """Tells whether two offsets hold whole words, with no white space at either edge.

    >>> is_on_word_edges(3, 7, "To Faro."), is_on_word_edges(2, 7, "To Faro.")
    (True, False)
    """
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not (_is_inside_a_word(start, text) or _is_inside_a_word(end, text))


def _readings(offsets: Offsets, text: str, tokens: Tokens | None) -> Iterator[Stretch]:
    """Yields what the offsets hold if their end is exclusive, then if it is inclusive. They count any `tokens`."""
    if offsets.end is not None:
        ends = [offsets.end, offsets.end + 1]
    else:
        stored = offsets.stored_text or ""
        ends = [offsets.start + len(stored.split() if tokens else stored)]
    for end in ends:
        if 0 <= offsets.start < end <= len(tokens.words if tokens else text):
            yield tokens.stretch(range(offsets.start, end)) if tokens else Stretch(offsets.start, end)


def _cuts_words(offsets: Offsets, readings: Sequence[Stretch], text: str) -> bool:
    """Tells whether a span has both edges inside words, or has one there and numbers that could mean something else."""
    cuts = [[_is_inside_a_word(edge, text) for edge in (stretch.start, stretch.end)] for stretch in readings]
    could_count_tokens = readings[0].end <= len(re.findall(r"\w+|[^\w\s]", text))
    could_list_characters = offsets.end == offsets.start + 1 and not offsets.strings
    return all(map(any if could_count_tokens or could_list_characters else all, cuts))


def _is_inside_a_word(edge: int, text: str) -> bool:
    return edge > 0 and re.fullmatch(r"\w\w", text[edge - 1 : edge + 1]) is not None


def _loosely(text: str) -> str:
    return "".join(text.casefold().split())


def _marks_no_answer(offsets: Offsets, tokens: Tokens | None) -> bool:
    """A question without an answer has an empty text, or offsets of -1, or offsets of 0 and no label."""
    if offsets.stored_text == "" and offsets.end in (None, offsets.start):
        return True
    is_unlabelled = tokens is None and not offsets.strings
    return offsets.start == offsets.end == -1 or (offsets.start == offsets.end == 0 and is_unlabelled)


def _unit_among_tokens(all_offsets: Sequence[Offsets], tokens: Tokens) -> str:
    """Returns what a column's offsets count beside a list of tokens: those, or their characters and spaces."""
    doubtful = [offsets for offsets in all_offsets if offsets.unit is None]
    if not doubtful:
        return "character"
    fitting = [unit for unit in ("token", "character") if all(_fits(offsets, tokens, unit) for offsets in doubtful)]
    if len(fitting) == 2 and any(offsets.stored_text for offsets in doubtful):
        return "token"
    if len(fitting) != 1:
        cause = "could count either" if fitting else "count neither"
        raise InputError(
            f"the offsets in {doubtful[0].places[0][0]!r} {cause} the tokens {'or' if fitting else 'nor'} their "
            'characters. Name them "token_start" and "token_end", or give the text as one string.'
        )
    return fitting[0]


def _fits(offsets: Offsets, tokens: Tokens, unit: str) -> bool:
    try:
        stretch = locate(offsets, tokens.spaced, tokens, unit).stretch
    except InputError:
        return False
    return bool(offsets.stored_text) or tokens.stretch(tokens.places(stretch)) == stretch


def _check_for_other_annotations(column: str, values: Sequence[Value], text: str) -> None:
    """Refuses a column without spans that is no set of slot values either, since it would be left stale."""
    strings = [value.value for value in values if isinstance(value.value, str)]
    if "O" in strings and any(read_label(string).position for string in strings):
        raise InputError(f"{column!r} holds tags, not offsets. Name it with --tags-column.")

    strangers = [value for value in values if (phrase := str(value.value).strip()) and not stands_in(phrase, text)]
    numbers = [number for value in strangers[:_MOST_COMPARED] if (number := whole_number(value.value)) is not None]
    has_a_start = any(text.startswith(string, number) for string in strings for number in numbers if number > 0)
    has_a_pair = any(is_on_word_edges(start, end, text) for start in numbers for end in numbers)
    # A cell that is one string or number, and is not in the text, or a list that is still a string.
    is_undecoded = any(len(value.place) == 1 or re.match(r"[\[{].*\d", str(value.value)) for value in strangers)
    if has_a_start or has_a_pair or is_undecoded:
        raise InputError(f"{column!r} holds no spans that can be read. {_SHAPES}")

"""Finds where stretches of a text stand in a paraphrase of it."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.text.dictionary import is_ordinary_word
from sgcp_jax.text.protect import OPENERS

_WORD = re.compile(r"\w+")
_SENTENCE_START = re.compile(r"(?:\A|[.?!][\"'”’)]*\s|\n)[\s\"'“‘(]*\Z")
_CONTEXT = 60  # Characters on each side of a phrase that tell it from its twins.
_MOST_TWINS = 100  # Telling them apart takes quadratic time.


class Stretch(NamedTuple):
    """The characters of a text from `start` up to `end`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        """Returns those characters."""
        return text[self.start : self.end]


def whole_phrases(stretches: Sequence[Stretch], text: str) -> list[Stretch]:
    """Returns the stretches in order, each widened to whole words, with those that overlap made one.

    These are the phrases that a paraphrase must keep if the stretches are to be followed.

    >>> whole_phrases([Stretch(7, 11), Stretch(4, 9)], "the mid1820s were dry")
    [Stretch(start=4, end=12)]
    """
    phrases: list[Stretch] = []
    for start, end in sorted(stretches):
        while start > 0 and _WORD.fullmatch(text[start - 1 : start + 1]):
            start -= 1
        while 0 < end < len(text) and _WORD.fullmatch(text[end - 1 : end + 1]):
            end += 1
        if phrases and start < phrases[-1].end:
            phrases[-1] = Stretch(phrases[-1].start, max(end, phrases[-1].end))
        else:
            phrases.append(Stretch(start, end))
    return phrases


def follow(stretches: Sequence[Stretch], source: str, output: str) -> list[Stretch] | None:
    """Returns the place in `output` of each stretch of `source`, none of which may be empty.

    A phrase that stands more than once is told by its neighbours. The result is None if one is lost or altered, or if
    its neighbours leave any doubt.

    >>> follow([Stretch(9, 13)], "Fly from Faro to Faro.", "Fly to Faro from Faro.")
    [Stretch(start=17, end=21)]
    """
    moves = {}
    for phrase in whole_phrases(stretches, source):
        new_start = _new_start(phrase, source, output)
        if new_start is None:
            return None
        moves[phrase] = new_start - phrase.start

    moved_phrases = sorted(Stretch(phrase.start + shift, phrase.end + shift) for phrase, shift in moves.items())
    if any(later.start < earlier.end for earlier, later in itertools.pairwise(moved_phrases)):
        return None
    moved = []
    for start, end in stretches:
        shift = next(shift for phrase, shift in moves.items() if phrase.start <= start and end <= phrase.end)
        moved.append(Stretch(start + shift, end + shift))
    return moved


def is_miscased(old: Stretch, source: str, new: Stretch, output: str) -> bool:
    """Tells whether a phrase that was copied exactly has a capital, or lacks one, that only suited its old place.

    >>> is_miscased(Stretch(0, 7), "A flood hit us.", Stretch(15, 22), "We were hit by A flood.")
    True
    """
    phrase = old.of(source)
    opened = _opens_a_sentence(old, source)
    if opened == _opens_a_sentence(new, output):
        return False
    if not opened:
        return phrase[0].islower() and phrase.split()[0].islower() and source.lstrip()[0].isupper()
    first_word = _WORD.match(phrase)
    if not first_word or not phrase[0].isupper() or phrase[1:] != phrase[1:].lower() or first_word.group() == "I":
        return False
    return first_word.group().lower() in OPENERS or is_ordinary_word(first_word.group())


def _opens_a_sentence(stretch: Stretch, text: str) -> bool:
    return _SENTENCE_START.search(text, max(stretch.start - _CONTEXT, 0), stretch.start) is not None


def _new_start(phrase: Stretch, source: str, output: str) -> int | None:
    pattern = re.escape(phrase.of(source))
    if _WORD.match(source[phrase.start]):
        pattern = rf"(?<!\w){pattern}"
    if _WORD.match(source[phrase.end - 1]):
        pattern = rf"{pattern}(?!\w)"
    # Looking ahead finds occurrences that overlap, as in "very very very".
    length = phrase.end - phrase.start
    before, after = [
        [Stretch(match.start(), match.start() + length) for match in re.finditer(f"(?={pattern})", text)]
        for text in (source, output)
    ]
    if len(before) != len(after) or len(before) > _MOST_TWINS:
        return None
    new = _paired(before, source, after, output).get(phrase)
    return None if new is None else new.start


def _paired(before: list[Stretch], source: str, after: list[Stretch], output: str) -> dict[Stretch, Stretch]:
    """Pairs the occurrences that are more like each other than like any that is still unpaired."""
    old_contexts = {old: _context(old, source) for old in before}
    new_contexts = {new: _context(new, output) for new in after}
    likeness = {(old, new): _likeness(old_contexts[old], new_contexts[new]) for old in before for new in after}
    pairs: dict[Stretch, Stretch] = {}
    for (old, new), score in sorted(likeness.items(), key=lambda item: -item[1]):
        if old not in old_contexts or new not in new_contexts:
            continue
        rivals = [likeness[old, other] for other in new_contexts if other != new]
        rivals += [likeness[other, new] for other in old_contexts if other != old]
        if all(rival < score for rival in rivals):
            pairs[old] = new
            del old_contexts[old]
            del new_contexts[new]
    return pairs


class _Context(NamedTuple):
    """The words on each side of a phrase, nearest first."""

    left: list[str]
    right: list[str]


def _context(stretch: Stretch, text: str) -> _Context:
    left = text[max(stretch.start - _CONTEXT, 0) : stretch.start]
    right = text[stretch.end : stretch.end + _CONTEXT]
    return _Context(_WORD.findall(left.lower())[::-1], _WORD.findall(right.lower()))


def _likeness(first: _Context, second: _Context) -> int:
    """Counts the neighbours that two occurrences share, up to the first that differs on each side."""
    count = 0
    for first_words, second_words in zip(first, second, strict=True):
        for first_word, second_word in zip(first_words, second_words, strict=False):
            if first_word != second_word:
                break
            count += 1
    return count

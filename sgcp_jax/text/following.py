"""Finds where stretches of a text stand in a paraphrase of it."""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.text.dictionary import is_ordinary_word
from sgcp_jax.text.protect import OPENERS

_WORD = re.compile(r"\w+")
_SENTENCE_START = re.compile(r"(?:\A|[.?!][\"'”’)]*\s|\n)[\s\"'`“‘(]*\Z")
_SENTENCE_END = re.compile(r"[.?!][\"'”’)]*\s+(?![\sa-z])|\n")
_ADDRESS = re.compile(r"\S*\w[@_/]|\w\w+\.\w|\w+://")  # Its case does not depend on its place.
_CONTEXT = 60  # Characters before a phrase that tell it from its twins.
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
        while _cuts_a_word(start, text):
            start -= 1
        while _cuts_a_word(end, text):
            end += 1
        if phrases and start < phrases[-1].end:
            phrases[-1] = Stretch(phrases[-1].start, max(end, phrases[-1].end))
        else:
            phrases.append(Stretch(start, end))
    return phrases


def follow(stretches: Sequence[Stretch], source: str, output: str) -> list[Stretch] | None:
    """Returns the place in `output` of each stretch of `source`, none of which may be empty.

    A phrase that stands more than once is told by its sentence, and within that by the words before it. The result is
    None if one is lost or altered, or if its neighbours leave any doubt.

    >>> follow([Stretch(9, 13)], "Fly from Faro to Faro.", "Fly to Faro from Faro.")
    [Stretch(start=17, end=21)]
    """
    phrases = whole_phrases(stretches, source)
    old_text = _Text(source)
    new_text = _Text(output)
    phrases_by_words: dict[str, list[Stretch]] = {}
    for phrase in phrases:
        phrases_by_words.setdefault(phrase.of(source), []).append(phrase)

    # The longest go first and take their places, so that "York" is not looked for in "New York".
    moves: dict[Stretch, Stretch] = {}
    for words in sorted(phrases_by_words, key=len, reverse=True):
        pairs = _paired(old_text.occurrences(words), old_text, new_text.occurrences(words), new_text)
        for phrase in phrases_by_words[words]:
            if phrase not in pairs or not new_text.is_free(pairs[phrase]):
                return None
            moves[phrase] = pairs[phrase]
            old_text.take(phrase)
            new_text.take(pairs[phrase])

    moved = []
    for start, end in stretches:
        phrase = phrases[bisect.bisect_right(phrases, start, key=lambda phrase: phrase.start) - 1]
        shift = moves[phrase].start - phrase.start
        moved.append(Stretch(start + shift, end + shift))
    return moved


def is_miscased(old: Stretch, source: str, new: Stretch, output: str) -> bool:
    """Tells whether a phrase that was copied exactly has a capital, or lacks one, that only suited its old place.

    >>> is_miscased(Stretch(0, 7), "A flood hit us.", Stretch(15, 22), "We were hit by A flood.")
    True
    """
    phrase = old.of(source)
    opened = _opens_a_sentence(old, source)
    words = _WORD.findall(phrase)
    if opened == _opens_a_sentence(new, output) or not words or not phrase[0].isalpha():
        return False
    first, *later = words
    if not opened:
        opens_in_lower_case = next(filter(str.isalnum, source)).islower()
        return phrase.split()[0].islower() and not opens_in_lower_case and not _ADDRESS.match(phrase)
    if not first.istitle() or first == "I" or _ADDRESS.match(phrase):
        return False
    if first in ("A", "An"):
        return bool(later) and phrase.startswith(f"{first} ")
    # "The Hague" and "Bank of Japan" are names, and "The city of Faro" is not.
    if any(word != word.lower() for word in later):
        return first.lower() in OPENERS and later[0].islower()
    return first.lower() in OPENERS or is_ordinary_word(first)


def _opens_a_sentence(stretch: Stretch, text: str) -> bool:
    return _SENTENCE_START.search(text, max(stretch.start - _CONTEXT, 0), stretch.start) is not None


class _Text:
    """A text in which phrases are looked for, and which remembers the characters that they have taken."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._taken = bytearray(len(text))
        self._sentence_edges = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]

    def take(self, stretch: Stretch) -> None:
        self._taken[stretch.start : stretch.end] = [True] * (stretch.end - stretch.start)

    def is_free(self, stretch: Stretch) -> bool:
        return not any(self._taken[stretch.start : stretch.end])

    def occurrences(self, words: str) -> list[Stretch]:
        """Returns the free places where the words stand whole, even those that overlap, as in "very very very"."""
        places = []
        start = self._text.find(words)
        while start >= 0:
            place = Stretch(start, start + len(words))
            if not any(_cuts_a_word(edge, self._text) for edge in place) and self.is_free(place):
                places.append(place)
            start = self._text.find(words, start + 1)
        return places

    def by_sentence(self, places: list[Stretch]) -> list[list[Stretch]]:
        return [list(group) for _, group in itertools.groupby(places, self._sentence)]

    def sentence_words(self, places: list[Stretch]) -> Counter[str]:
        """Counts the words of the sentences that hold the places."""
        sentences = dict.fromkeys(map(self._sentence, places))
        return Counter(word for sentence in sentences for word in _WORD.findall(sentence.of(self._text).lower()))

    def words_before(self, place: Stretch) -> list[str]:
        """Returns the words before a place in its sentence, nearest first."""
        start = max(place.start - _CONTEXT, self._sentence(place).start)
        return _WORD.findall(self._text[start : place.start].lower())[::-1]

    def word_after(self, place: Stretch) -> str | None:
        match = _WORD.search(self._text, place.end, self._sentence(place).end)
        return match.group().lower() if match else None

    def _sentence(self, place: Stretch) -> Stretch:
        index = bisect.bisect_right(self._sentence_edges, place.start)
        return Stretch(self._sentence_edges[index - 1], self._sentence_edges[index])


def _cuts_a_word(offset: int, text: str) -> bool:
    return 0 < offset < len(text) and _WORD.fullmatch(text, offset - 1, offset + 1) is not None


def _paired(before: list[Stretch], source: _Text, after: list[Stretch], output: _Text) -> dict[Stretch, Stretch]:
    """Pairs a phrase's occurrences in a source with those in its output, as far as there is no doubt."""
    if len(before) != len(after) or len(before) > _MOST_TWINS:
        return {}
    if len(before) == 1:
        return {before[0]: after[0]}
    old_groups = source.by_sentence(before)
    new_groups = output.by_sentence(after)
    if not _are_in_step(old_groups, source, new_groups, output):
        return _paired_by_neighbours(before, source, after, output)
    pairs: dict[Stretch, Stretch] = {}
    for old_group, new_group in zip(old_groups, new_groups, strict=True):
        pairs |= _paired_by_neighbours(old_group, source, new_group, output)
    return pairs


def _are_in_step(
    old_groups: list[list[Stretch]], source: _Text, new_groups: list[list[Stretch]], output: _Text
) -> bool:
    """Tells whether the sentences that hold a phrase are in their old order, and each holds it as often as before."""
    if list(map(len, old_groups)) != list(map(len, new_groups)):
        return False
    old_sentences = [source.sentence_words(group) for group in old_groups]
    new_sentences = [output.sentence_words(group) for group in new_groups]
    for index, old in enumerate(old_sentences):
        overlaps = [(old & new).total() / max((old | new).total(), 1) for new in new_sentences]
        if overlaps[index] < max(overlaps):
            return False
    return True


def _paired_by_neighbours(
    before: list[Stretch], source: _Text, after: list[Stretch], output: _Text
) -> dict[Stretch, Stretch]:
    """Pairs the occurrences that share more of the words before them with each other than with any other.

    It is those words that give a phrase its role. The word after it often stays behind when it moves, and so only
    settles a tie.
    """
    if len(before) == 1:
        return {before[0]: after[0]}
    # A change of voice swaps two phrases, and leaves the words around both where they were.
    if source.sentence_words(before)["by"] != output.sentence_words(after)["by"]:
        return {}
    old_contexts = {old: source.words_before(old) for old in before}
    new_contexts = {new: output.words_before(new) for new in after}
    likeness = {
        (old, new): (_shared(old_contexts[old], new_contexts[new]), source.word_after(old) == output.word_after(new))
        for old in before
        for new in after
    }
    pairs: dict[Stretch, Stretch] = {}
    for (old, new), score in sorted(likeness.items(), key=lambda item: item[1], reverse=True):
        if old not in old_contexts or new not in new_contexts:
            continue
        rivals = [likeness[old, other] for other in new_contexts if other != new]
        rivals += [likeness[other, new] for other in old_contexts if other != old]
        if any(score) and all(rival < score for rival in rivals):
            pairs[old] = new
            del old_contexts[old]
            del new_contexts[new]
    return {} if old_contexts else pairs


def _shared(first_words: list[str], second_words: list[str]) -> int:
    """Counts the words that two lists begin with."""
    pairs = zip(first_words, second_words, strict=False)
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))

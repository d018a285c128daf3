"""Decides which rewrites are sure enough that a flip is the predictor's fault.

A wrong rewrite changes a label more often than a right one, so flips gather the judge's mistakes, and a bare pass is
not enough. The scores and the checks were chosen on tuning sentences; docs/probing.md has what they gain and cost.
"""

import itertools
from collections.abc import Sequence

from sgcp_jax.probing.shapes import SUBORDINATORS, changed_sentences
from sgcp_jax.syntax.english.phrases import word_set
from sgcp_jax.text.stems import stem

_SURE_SCORE = 0.9
_SURE_SCORE_IF_PLAIN = 0.8
_MOST_PLAIN_WORDS = 12
# The words that come and go when a phrase moves or the voice changes.
_LIGHT = SUBORDINATORS | word_set(
    """a an the am is are was were be been being do does did has have had 's 're 'm 've by to of for that there then and
    but so i me he him she her it we us they them"""
)
_CONCEDING = word_set("although though despite")
_OPPOSING = word_set("but yet")
_BREAKS = word_set("-- ... : ; — …")
_THIRD_PERSONS = word_set("he her his it its she their they")
_MODALS = word_set("'ll 'd ca can could may might must should will wo would")
_RELATIVES = word_set("that where which who")
_MEASURES = word_set(
    """long soon shortly just right only second seconds minute minutes hour hours day days week weeks month months year
    years"""
)
_SPEAKERS = word_set("i we you your please")

Words = Sequence[str]


def is_trusted(source: str, output: str, score: float) -> bool:
    """Tells whether an output that passed a calibrated judge with this score is sure enough.

    >>> source = "The case is ugly, but it works."
    >>> is_trusted(source, "Although the case is ugly, it works.", 0.95)
    True
    >>> is_trusted(source, "Although it works, the case is ugly.", 0.95)
    False
    """
    if score < _SURE_SCORE_IF_PLAIN:
        return False
    for old, new in changed_sentences(source, output):
        if score < _SURE_SCORE and not _is_plain_move(old, new):
            return False
        if any(is_at_fault(old, new) for is_at_fault in _FAULTS):
            return False
    return True


def _is_plain_move(old: Words, new: Words) -> bool:
    """A short sentence that keeps its content words leaves little room for a mistake."""
    return len([word for word in old if word[0].isalnum()]) <= _MOST_PLAIN_WORDS and content_words(
        old
    ) == content_words(new)


def _concedes_something_else(old: Words, new: Words) -> bool:
    """The words "dull but short" and "short but dull" state the same facts, and give other verdicts."""
    old_part = _conceded(old)
    new_part = _conceded(new)
    return bool(old_part and new_part) and len(old_part & new_part) < min(len(old_part), len(new_part)) / 2


def _moves_a_telling_opening(old: Words, new: Words) -> bool:
    """Only at the start do "while", "for all" and a bare "if" mean "although", and "like" bear on the subject."""
    if old[0] == new[0] or old[0] not in new:
        return False
    is_bare_if = old[0] == "if" and (_MODALS | _SPEAKERS).isdisjoint(old) and not _THIRD_PERSONS.isdisjoint(old[2:])
    return old[0] in ("while", "like") or tuple(old[:2]) == ("for", "all") or is_bare_if


def _opens_with_an_early_pronoun(old: Words, new: Words) -> bool:
    """In "It fails, though the film tries", the pronoun no longer seems to stand for the noun."""
    opening = itertools.dropwhile(SUBORDINATORS.__contains__, old)
    return old[0] in SUBORDINATORS and new[0] in _THIRD_PERSONS and next(opening, "") not in _THIRD_PERSONS


def _fronts_an_inner_clause(old: Words, new: Words) -> bool:
    """The last clause of "a film that drags when it talks", or of "two hours after it began", belongs to a phrase."""
    if new[0] not in SUBORDINATORS or new[0] not in old[1:] or old[0] == new[0]:
        return False
    earlier = old[: old.index(new[0])]
    return earlier[-1] in _MEASURES or not _RELATIVES.isdisjoint(earlier[1:])


def _moves_across_a_break(old: Words, new: Words) -> bool:
    """A dash or a colon parts two statements, and a phrase of one says something else of the other."""
    return content_words(_before_break(old)) != content_words(_before_break(new)) and not _BREAKS.isdisjoint(old[:-1])


_FAULTS = (
    _concedes_something_else,
    _moves_a_telling_opening,
    _opens_with_an_early_pronoun,
    _fronts_an_inner_clause,
    _moves_across_a_break,
)


def _conceded(words: Words) -> set[str]:
    """Returns the content of the clause that a sentence grants before making its point, if it has one."""
    for place, word in enumerate(words):
        if word in _CONCEDING or (place == 0 and word == "while"):
            return content_words(list(itertools.takewhile(",".__ne__, words[place + 1 :])))
        if word in _OPPOSING and place > 0:
            return content_words(words[:place])
    return set()


def _before_break(words: Words) -> Words:
    return list(itertools.takewhile(lambda word: word not in _BREAKS, words))


def content_words(words: Words) -> set[str]:
    """Returns the stems of the words that no mere move adds or drops."""
    return {stem(word) for word in words if word not in _LIGHT and any(map(str.isalnum, word))}

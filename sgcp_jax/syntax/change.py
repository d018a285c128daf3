"""Tells from two sentences' words whether one really has another shape than the other."""

import enum
import re
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from sgcp_jax.text.placeholders import is_placeholder

_IN_FULL = {
    "n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is", "ca": "can",
    "wo": "will",
}  # fmt: skip
# Words that come and go, or move, without changing a sentence's structure.
_SLIGHT = frozenset("a an the that please just really some very so kindly".split())  # noqa: SIM905
_POLITE_OPENING = re.compile(
    r"(?:(?:can|could|would|will) you(?: tell me| let me know| help me)?|i (?:would like|want|need)(?: you| for you)?"
    r" to(?: know)?|do you know|tell me|let me know|i wonder|i think|go ahead and|(?:make|be) sure (?:to|you))$"
)
_CLEFT = re.compile(r"it (?:is|was) (?!\w+ (?:that|to) ).+ (?:that|who) |what (?:\w+ ){2,6}(?:is|was) ")


class Change(enum.IntEnum):
    """How an output differs from its source. A greater one is more worth having."""

    WORDING = 0  # At most, some words stand in for others.
    FRAME = 1  # A cleft or a polite opening around the same words, which shifts the emphasis.
    SHAPE = 2


def change(source: Sequence[str], output: Sequence[str]) -> Change:
    """Compares the tokens of two sentences.

    >>> source = "Anna left the keys .".split()
    >>> outputs = ["Anna forgot the keys .", "It was Anna who left the keys .", "The keys were left by Anna ."]
    >>> [change(source, output.split()).name for output in outputs]
    ['WORDING', 'FRAME', 'SHAPE']
    """
    before = _telling_words(source)
    after = _telling_words(output)
    added_count = len(after) - len(before)
    if added_count > 0 and after[added_count:] == before and _POLITE_OPENING.match(" ".join(after[:added_count])):
        return Change.FRAME
    if _is_cleft(output) and not _is_cleft(source):
        return Change.FRAME
    return Change.WORDING if _is_reworded(before, after) else Change.SHAPE


def _telling_words(tokens: Sequence[str]) -> list[str]:
    words = (_IN_FULL.get(token, token) for token in map(str.lower, tokens))
    return [word for word in words if word not in _SLIGHT and (is_placeholder(word) or any(map(str.isalnum, word)))]


def _is_cleft(tokens: Sequence[str]) -> bool:
    text = " ".join(_IN_FULL.get(token, token) for token in map(str.lower, tokens))
    return tokens[-1] == "." and _CLEFT.match(text) is not None


def _is_reworded(before: list[str], after: list[str]) -> bool:
    """Returns whether no word has moved, and each difference is one word for another, or a single word more or less."""
    lost: set[str] = set()
    added: set[str] = set()
    surplus = 0
    before_end = 0
    after_end = 0
    for block in LCSseq.editops(before, after).as_matching_blocks():
        old = before[before_end : block.a]
        new = after[after_end : block.b]
        if max(len(old), len(new)) > 2 or len(old) + len(new) > 3:
            return False
        lost.update(old)
        added.update(new)
        surplus += abs(len(old) - len(new))
        before_end = block.a + block.size
        after_end = block.b + block.size
    return surplus <= 1 and lost.isdisjoint(added)

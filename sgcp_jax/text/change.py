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
_POLITE_OPENINGS = (
    r"(?:can|could|would|will) you(?: tell me| let me know| help me)?",
    r"i (?:would like|want|need)(?: you| for you)? to(?: know)?",
    r"do you know|tell me|let me know|explain|describe|state(?= wh| how)|i wonder|i am wondering|i think",
    r"go ahead and|(?:make|be) sure (?:to|you)|you (?:should|must|(?:need|ought|have) to)",
    r"(?:is it|it is|would it be) (?:possible|okay|advisable)(?: for (?:me|you|us))? to",
)
_POLITE_FRAME = re.compile(rf"^(?:{'|'.join(_POLITE_OPENINGS)}) | for me$")
# A modal in several words, as in "they are going to come" and "are you able to come", is still that modal.
_LONG_MODAL = re.compile(r"\b(?:am|is|are) ((?:\w+ ){0,3}?)(?:going|able|unable|allowed|required) to ")
# Each question word, and the one that stands for it and its like.
_QUESTION_WORDS = {
    "what": "what", "which": "what", "who": "who", "whom": "who", "why": "why", "how": "how", "when": "when",
    "where": "where",
}  # fmt: skip
_FORMS_OF_DO = frozenset(["do", "does", "did"])
_FORMS_OF_BE = frozenset(["am", "is", "are", "was", "were"])
_LONGEST_SUBSTITUTION = 3  # In words.
_IT_CLEFT = r"it (?:is|was) (?!\w+ (?:that|to) |\w+ing |.*\b(?:so|such) ).+ (?:that|who) "
# Without a final stop, only a pronoun tells "what i need is a taxi" from "what kind of bird is that".
_WHAT_CLEFT = r"what (?=(?:i|you|we|he|she|it|they) |.*[.!]$)(?:\w+ ){2,6}(?:is|was) "
_CLEFT = re.compile(f"{_IT_CLEFT}|{_WHAT_CLEFT}")


class Change(enum.IntEnum):
    """How an output differs from its source. A greater one is more worth having."""

    WORDING = 0  # At most, some words stand in for others.
    FRAME = 1  # A new cleft or polite opening, or another around the same words. It shifts the emphasis.
    SHAPE = 2


def change(source: Sequence[str], output: Sequence[str]) -> Change:
    """Compares the tokens of two sentences.

    >>> source = "Anna left the keys .".split()
    >>> outputs = ["Anna forgot the keys .", "It was Anna who left the keys .", "The keys were left by Anna ."]
    >>> [change(source, output.split()).name for output in outputs]
    ['WORDING', 'FRAME', 'SHAPE']
    """
    before = telling_words(source)
    after = telling_words(output)
    bare_before = unframed(before)
    bare_after = unframed(after)
    is_new_cleft = _is_cleft(output) and not _is_cleft(source)
    if is_new_cleft or (bare_after != after and bare_before == before):
        return Change.FRAME
    if not is_reworded(bare_before, bare_after):
        return Change.WORDING if is_reworded(before, after) else Change.SHAPE
    if bare_before == before and bare_after == after and _is_asked_anew(before, after):
        return Change.SHAPE
    has_same_frame = len(before) - len(bare_before) == len(after) - len(bare_after)
    return Change.WORDING if has_same_frame else Change.FRAME


def unframed(words: list[str]) -> list[str]:
    """Returns `telling_words` without a polite opening."""
    return _POLITE_FRAME.sub("", " ".join(words)).split()


def telling_words(tokens: Sequence[str]) -> list[str]:
    """Returns the words that show a sentence's structure, in lower case and with contractions in full."""
    words = (_IN_FULL.get(token, token) for token in map(str.lower, tokens))
    telling = [word for word in words if word not in _SLIGHT and (is_placeholder(word) or any(map(str.isalnum, word)))]
    return _LONG_MODAL.sub(r"will \1", " ".join(telling)).split()


def is_reworded(before: list[str], after: list[str]) -> bool:
    """Returns whether no word has moved, and a few words at most stand in for others, with one more or less.

    Words that are only added in one place, or only dropped in one, may be any number.
    """
    if len([edit for edit in LCSseq.opcodes(before, after) if edit.tag != "equal"]) == 1:
        return True
    lost: set[str] = set()
    added: set[str] = set()
    surplus = 0
    before_end = 0
    after_end = 0
    for block in LCSseq.editops(before, after).as_matching_blocks():
        old = before[before_end : block.a]
        new = after[after_end : block.b]
        longest_run = _LONGEST_SUBSTITUTION if len(old) == len(new) else _LONGEST_SUBSTITUTION - 1
        if max(len(old), len(new)) > longest_run:
            return False
        lost.update(old)
        added.update(new)
        surplus += abs(len(old) - len(new))
        before_end = block.a + block.size
        after_end = block.b + block.size
    return surplus <= 1 and lost.isdisjoint(added)


def _is_cleft(tokens: Sequence[str]) -> bool:
    text = " ".join(_IN_FULL.get(token, token) for token in map(str.lower, tokens))
    return tokens[-1] != "?" and _CLEFT.match(text) is not None


def _is_asked_anew(before: list[str], after: list[str]) -> bool:
    """Returns whether a question is built in another way, for which a few words can be enough.

    "Why do wolves howl?" becomes "What makes wolves howl?", or "What does it cost?" becomes "What is its cost?".
    """
    if not before or before[0] not in _QUESTION_WORDS:
        return False
    if _QUESTION_WORDS[before[0]] not in map(_QUESTION_WORDS.get, after):
        return True
    lost = set(before).difference(after)
    added = set(after).difference(before)
    return any(old & _FORMS_OF_DO and new & _FORMS_OF_BE for old, new in ((lost, added), (added, lost)))

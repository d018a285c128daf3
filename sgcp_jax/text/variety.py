"""Tells whether two paraphrases are so alike that a table gains nothing from having both."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix

from sgcp_jax.text.change import Change, change, is_reworded, telling_words, unframed
from sgcp_jax.text.stems import stem

_QUESTION_WORDS = {"why": r"how come|for what reason", "when": r"at what (?:point|time)", "where": r"in what place"}
# What comes and goes when a question is made indirect, or one auxiliary stands in for another.
_SCAFFOLDING = re.compile(
    r"\b(?:(?:tell|show) me|let me know|whether|i|to|not|am|is|are|was|were|be|being|do|does|did|get|have|has|can|could"
    r"|able|will|would|must|should|need)\b"
)
_ASKING_INDIRECTLY = re.compile(
    r"\b(?:(?:tell|show) me|let me know|find out|check|explain|do you know|i wonder|i (?:would like|want|need) to know)"
    r" (?:(?:if|whether)\b|(?=(?:what|which|who|why|when|where|how)\b))"
)
_IN_ANY_OPENING = frozenset(["me", "you", "it", "for"])
_REVERSED_CLEFT = re.compile(r"\b(?:is|was|are|were|be) (?:what|something) (?:i|you|we|he|she|they|this)\b")


def differ_only_at_the_ends(first: Sequence[str], second: Sequence[str]) -> bool:
    """Tells whether one sentence is the other with words before or after it, or with another polite opening.

    >>> differ_only_at_the_ends("can you book it ?".split(), "I 'd be glad if you book it .".split())
    True
    """
    if list(first[:-1]).count(".") != list(second[:-1]).count("."):  # One is the other, split.
        return False
    shorter, longer = sorted((" ".join(unframed(telling_words(words))) for words in (first, second)), key=len)
    return f" {shorter} " in f" {longer} "


def differ_slightly(first: Sequence[str], second: Sequence[str]) -> bool:
    """Tells whether the second sentence only has a new opening or new scaffolding, while the rest stays in place.

    >>> differ_slightly("Why is it late ?".split(), "Tell me how come it is late .".split())
    True
    """
    first_text = " ".join(telling_words(first))
    second_text = " ".join(telling_words(second))
    if _REVERSED_CLEFT.search(second_text) and not _REVERSED_CLEFT.search(first_text):
        return True
    substances = (_substance(first_text), _substance(second_text))
    if _only_open_differently(*substances):
        return True
    # Behind a new frame, a changed word or two would look like a new shape.
    is_made_indirect = len(_ASKING_INDIRECTLY.findall(second_text)) > len(_ASKING_INDIRECTLY.findall(first_text))
    return is_made_indirect and is_reworded(*substances)


def are_distinct(first: Sequence[str], second: Sequence[str]) -> bool:
    """Tells whether two paraphrases of one sentence differ by more than a frame, a contraction or a word or two.

    >>> are_distinct("What 's the way to pay ?".split(), "What is the best way to pay ?".split())
    False
    """
    if differ_only_at_the_ends(first, second) or differ_slightly(first, second) or differ_slightly(second, first):
        return False
    return Change.SHAPE in (change(first, second), change(second, first))


def _only_open_differently(first: list[str], second: list[str]) -> bool:
    """Tells whether at least the later half of the first is the end of the second, and nothing before that has moved.

    So "I'm looking for a cheap hotel" is no more than "Find a cheap hotel" with another prefix.
    """
    shared = Postfix.similarity(first, second)
    old_opening = first[: len(first) - shared]
    new_opening = second[: len(second) - shared]
    return shared >= len(old_opening) and set(old_opening).intersection(new_opening) <= _IN_ANY_OPENING


def _substance(text: str) -> list[str]:
    for word, its_likes in _QUESTION_WORDS.items():
        text = re.sub(rf"\b(?:{its_likes})\b", word, text)
    return [stem(word) for word in _SCAFFOLDING.sub("", _ASKING_INDIRECTLY.sub("", text)).split()]

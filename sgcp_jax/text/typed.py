"""Gives text that was typed without capitals or a stop the marks by which a parser finds its way."""

import re
from collections.abc import Sequence

from sgcp_jax.text.protect import is_all_capitalised

_ASKING = re.compile(
    r"(?:wh(?:at|ich|o|om|ose|ere|en|y)|how|is|are|am|was|were|do(?! n't| not)|does|did|can|could|will|would|should|has"
    r"|may|shall|have (?:i|you|we|they)) ",
    re.IGNORECASE,
)
# "When it rains we stay in" asks nothing, although it opens like a question.
_CLAUSE_OF_TIME = re.compile(r"when (?:i|you|he|she|it|we|they|the|my|your|our|a) ", re.IGNORECASE)

_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_AFTER_A_WORD = frozenset(["''", "'", "%", "°", "+", "#", "$", "€", "£", "/"])


def tidied(words: Sequence[str]) -> list[str]:
    """Returns the tokens with a capital at the start and for "I", and with one more token if they lack a final stop.

    Capitals on every word tell a parser nothing, and are taken off.

    >>> tidied("where am i".split())
    ['Where', 'am', 'I', '?']
    """
    if is_all_capitalised(words):
        words = [word.lower() for word in words]
    tidy = ["I" if word == "i" else word for word in words]
    if tidy[0].islower():
        tidy[0] = tidy[0][0].upper() + tidy[0][1:]
    if tidy[-1][-1].isalnum():
        text = " ".join(tidy)
        is_question = _ASKING.match(text) and not _CLAUSE_OF_TIME.match(text)
        tidy.append("?" if is_question else ".")
    return tidy


def without_trailing_marks(words: Sequence[str]) -> list[str]:
    """Returns the tokens up to the end of the sentence proper: without a last semicolon, emoji or second stop.

    >>> without_trailing_marks(["It", "works", "!", "!", "🎉"]), without_trailing_marks(["It", "works", ":", ")"])
    (['It', 'works', '!'], ['It', 'works'])
    """
    end = len(words)
    while end > 1 and not _belongs_to_the_text(words[end - 1], words):
        end -= 1
    has_stop = end < len(words) and words[end] in (".", "?", "!")
    return list(words[: end + 1 if has_stop else end])


def _belongs_to_the_text(word: str, words: Sequence[str]) -> bool:
    return any(map(str.isalnum, word)) or word in _AFTER_A_WORD or _OPENERS.get(word) in words

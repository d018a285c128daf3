"""Finds what must be copied whole: names, numbers, addresses, other scripts, and the phrases that a user lists."""

import re
from collections.abc import Sequence

from sgcp_jax.text.tokens import PLAIN_QUOTES, Token

_ORDINARY = re.compile(r"[A-Za-z]+(?:[-'/][A-Za-z]+)*'?|'[A-Za-z]{1,2}|[.,;:?!]+|[()\[\]{}\"'`&/–—…-]|--|``|''")
_OUTSIDE = frozenset([*".,;:?!'`–—…", "...", "--", "``", "''", "'s", "n't", "'m", "'re", "'ve", "'ll", "'d"])
_BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_BEFORE_A_CAPITAL = frozenset([*".?!:`(", "``"])
# Words whose capital at the start of a sentence is hardly ever that of a name.
_OPENERS = frozenset(
    """a about after all although an and any are as at be because before but by ca can could did do does
    during each every for from had has have he her here his how i if in is it its many most my no not of on once
    one our please she should since so some that the their there these they this those though to until was we
    were what when where whether which while who whom whose why will with wo would you your
    add am ask book buy call cancel check describe email explain find get give help let list make may meet might must
    name open order pay play remind send set shall show suggest take tell text turn visit write
    later now then today tomorrow tonight yesterday""".split()  # noqa: SIM905
)
_ALSO_NAMES = frozenset(["Will", "May"])
_UNITS = frozenset(["hundred", "thousand", "million", "billion", "trillion", "lakh", "crore", "percent", "am", "pm"])


def first_word(tokens: Sequence[Token]) -> int | None:
    return next((index for index, token in enumerate(tokens) if any(map(str.isalnum, token.word))), None)


def might_open_with_a_name(tokens: Sequence[Token]) -> bool:
    """Whether the first word's capital may be its own. "Will Smith" is a name, and "Is Paris" is not."""
    first, second, *_ = [*(token.word for token in tokens[first_word(tokens) :]), "", ""]
    return first[:1].isupper() and (
        first.lower() not in _OPENERS or (first in _ALSO_NAMES and second.istitle() and second != "I")
    )


def protected(sentence: str, tokens: Sequence[Token], keep: Sequence[str], opens_with_a_name: bool) -> list[range]:
    """The places in `tokens` of each phrase to copy, from left to right."""
    words = [token.word for token in tokens]
    marked = [not _ORDINARY.fullmatch(word) for word in words]
    for index in range(1, len(words)):
        marked[index] |= words[index] in _UNITS and words[index - 1][-1].isdigit()
    if not is_all_capitalised(words):
        first = first_word(tokens)
        for index, word in enumerate(words):
            if index == first:
                marked[index] |= opens_with_a_name or (word[1:] != word[1:].lower() and word.lower() not in _OPENERS)
            elif word != word.lower() and word != "I" and word.lower() not in _OUTSIDE:
                marked[index] |= not (words[index - 1] in _BEFORE_A_CAPITAL and word.lower() in _OPENERS)
    _mark_attached(tokens, marked)

    joins = [marked[i - 1] and _are_one_phrase(*[words[i - 1], *words[i : i + 2], ""][:3]) for i in range(len(words))]
    for phrase in filter(str.split, keep):
        pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, phrase.translate(PLAIN_QUOTES).split())) + r"(?!\w)"
        for match in re.finditer(pattern, sentence.translate(PLAIN_QUOTES), re.IGNORECASE):
            inside = [i for i, token in enumerate(tokens) if token.start < match.end() and token.end > match.start()]
            for index in inside:
                joins[index] = index != inside[0] or (marked[index] and joins[index])
                marked[index] = True

    found: list[range] = []
    for index in (index for index, is_marked in enumerate(marked) if is_marked):
        start = found.pop().start if found and found[-1].stop == index and joins[index] else index
        found.append(range(start, index + 1))
    return found


def _are_one_phrase(first: str, second: str, following: str) -> bool:
    """Neighbours are, unless a number stands before a name or counts something: "in 2005 Google", "Mary 5 apples"."""
    is_plural = following.islower() and following.endswith("s") and following not in _OPENERS
    return not ((first.isdecimal() and second.istitle()) or (first.istitle() and second.isdecimal() and is_plural))


def is_all_capitalised(words: Sequence[str]) -> bool:
    """In upper case or Title Case, capitals say nothing of names."""
    later = [word for word in words if word.isalpha() and word != "I"][1:]
    common = [word for word in later if word.lower() in _OPENERS and word[0].isupper() and word not in _ALSO_NAMES]
    return bool(common) and sum(word[0].isupper() for word in later) > 0.8 * len(later)


def _mark_attached(tokens: Sequence[Token], marked: list[bool]) -> None:
    """Extends each mark over what is written with it as one word, as in `=SUM(A1:A3)`."""
    starts = [i for i, token in enumerate(tokens) if i == 0 or tokens[i - 1].end < token.start]
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        words = {index: tokens[index].word.lower() for index in range(start, end)}
        unclosed = sum(_BRACKETS.get(word, 0) for word in words.values())
        while start < end:
            if words[start] in _OUTSIDE or (unclosed > 0 and _BRACKETS.get(words[start]) == 1):
                unclosed, start = unclosed - _BRACKETS.get(words[start], 0), start + 1
            elif words[end - 1] in _OUTSIDE or (unclosed < 0 and _BRACKETS.get(words[end - 1]) == -1):
                unclosed, end = unclosed - _BRACKETS.get(words[end - 1], 0), end - 1
            else:
                break
        marked[start:end] = [any(marked[start:end])] * (end - start)

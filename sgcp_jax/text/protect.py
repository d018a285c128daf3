"""Finds what must be copied whole: names, numbers, addresses, other scripts, and the phrases that a user lists."""

import itertools
import re
from collections.abc import Iterator, Sequence

from sgcp_jax.text.tokens import PLAIN_QUOTES, Token

# The tokens that a model can be trusted to write.
_ORDINARY = re.compile(
    r"[A-Za-z]+(?:[-'/][A-Za-z]+)*'?"  # A word in English letters.
    r"|'[A-Za-z]{1,2}"  # The second half of a contraction.
    r"|[.,;:?!]+|[()\[\]{}\"'`&/–—…-]|--|``|''"  # Punctuation.
)
# Tokens that are no part of a phrase at whose edge they stand.
_OUTSIDE = frozenset([*".,;:?!'`–—…", "...", "--", "``", "''", "'s", "n't", "'m", "'re", "'ve", "'ll", "'d"])
_OPENING_BRACKETS = frozenset("([{")
_CLOSING_BRACKETS = frozenset(")]}")
_BEFORE_A_CAPITAL = frozenset([*".?!:`(", "``"])
# Words whose capital at the start of a sentence is hardly ever that of a name.
OPENERS = frozenset(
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
_CAPITALISED_SHARE = 0.8  # If more of a sentence's words than this have a capital, it may be in Title Case.


def first_word(tokens: Sequence[Token]) -> int | None:
    """Returns the index of the first token that has a letter or a digit, or None if none has."""
    for index, token in enumerate(tokens):
        if any(map(str.isalnum, token.word)):
            return index
    return None


def might_open_with_a_name(tokens: Sequence[Token]) -> bool:
    """Returns whether the first word's capital may be that of a name.

    "Will Smith" is a name, and "Is Paris" is not.
    """
    start = first_word(tokens) or 0
    words = (token.word for token in tokens[start:])
    first = next(words, "")
    second = next(words, "")
    if not first[:1].isupper():
        return False
    if first in _ALSO_NAMES:
        return second.istitle() and second != "I"
    return first.lower() not in OPENERS


def is_all_capitalised(words: Sequence[str]) -> bool:
    """Returns whether a sentence is in upper case or Title Case, where capitals say nothing of names.

    >>> is_all_capitalised("How To Fix A Tap".split()), is_all_capitalised("Ask Tom Smith".split())
    (True, False)
    """
    alphabetic = [word for word in words if word.isalpha() and word != "I"]
    later = alphabetic[1:]
    capitalised = [word for word in later if word[0].isupper()]
    if len(capitalised) <= _CAPITALISED_SHARE * len(later):
        return False
    return any(word.lower() in OPENERS and word not in _ALSO_NAMES for word in capitalised)


def protected(sentence: str, tokens: Sequence[Token], keep: Sequence[str], opens_with_a_name: bool) -> list[range]:
    """Returns the places in `tokens` of each phrase to copy, from left to right.

    `keep` has the user's phrases, which match whole words in any case.

    >>> from sgcp_jax.text.tokens import locate_tokens
    >>> sentence = "Send Tom Smith a credit card."
    >>> protected(sentence, locate_tokens(sentence), keep=["credit card"], opens_with_a_name=False)
    [range(1, 3), range(4, 6)]
    """
    words = [token.word for token in tokens]
    marked = [not _ORDINARY.fullmatch(word) for word in words]  # Whether each token is to be copied.
    _mark_units(words, marked)
    if not is_all_capitalised(words):
        _mark_names(words, marked, first_word(tokens), opens_with_a_name)
    _mark_attached(tokens, marked)

    continuations = _continuations(words, marked)
    for phrase in keep:
        for start, end in occurrences(phrase, sentence):
            places = [index for index, token in enumerate(tokens) if token.start < end and token.end > start]
            _mark_kept(places, marked, continuations)
    return _phrases(marked, continuations)


def occurrences(phrase: str, sentence: str) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each occurrence of a phrase, whatever its case, spacing and kind of quotes."""
    words = phrase.translate(PLAIN_QUOTES).split()
    if not words:
        return
    pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, words)) + r"(?!\w)"
    for match in re.finditer(pattern, sentence.translate(PLAIN_QUOTES), re.IGNORECASE):
        yield match.span()


def _mark_units(words: Sequence[str], marked: list[bool]) -> None:
    """Marks the unit that follows a number, as in "5 million"."""
    for index in range(1, len(words)):
        if words[index] in _UNITS and words[index - 1][-1].isdigit():
            marked[index] = True


def _mark_names(words: Sequence[str], marked: list[bool], first: int | None, opens_with_a_name: bool) -> None:
    """Marks each word with a capital that its place in the sentence does not explain."""
    for index, word in enumerate(words):
        lowered = word.lower()
        if index == first:
            has_inner_capital = word[1:] != word[1:].lower()
            if opens_with_a_name or (has_inner_capital and lowered not in OPENERS):
                marked[index] = True
        elif word != lowered and word != "I" and lowered not in _OUTSIDE:
            opens_a_sentence = words[index - 1] in _BEFORE_A_CAPITAL and lowered in OPENERS
            if not opens_a_sentence:
                marked[index] = True


def _mark_attached(tokens: Sequence[Token], marked: list[bool]) -> None:
    """Extends each mark over what is written with it as one word, as in `=SUM(A1:A3)`."""
    starts = [index for index, token in enumerate(tokens) if index == 0 or tokens[index - 1].end < token.start]
    for start, end in itertools.pairwise([*starts, len(tokens)]):
        if not any(marked[start:end]):
            continue
        core = _without_edges(tokens, start, end)
        if any(marked[index] for index in core):
            for index in core:
                marked[index] = True


def _without_edges(tokens: Sequence[Token], start: int, end: int) -> range:
    """Returns the places from `start` to `end`, less punctuation, clitics and unmatched brackets at either edge."""
    unclosed = 0  # It is negative if more brackets close than open.
    for token in tokens[start:end]:
        if token.word in _OPENING_BRACKETS:
            unclosed += 1
        elif token.word in _CLOSING_BRACKETS:
            unclosed -= 1

    while start < end:
        first = tokens[start].word.lower()
        last = tokens[end - 1].word.lower()
        if first in _OUTSIDE:
            start += 1
        elif unclosed > 0 and first in _OPENING_BRACKETS:
            start += 1
            unclosed -= 1
        elif last in _OUTSIDE:
            end -= 1
        elif unclosed < 0 and last in _CLOSING_BRACKETS:
            end -= 1
            unclosed += 1
        else:
            break
    return range(start, end)


def _continuations(words: Sequence[str], marked: Sequence[bool]) -> set[int]:
    """Returns the places of the words that would be one phrase with the marked word before them."""
    padded = [*words, ""]
    continuations = set()
    for index in range(1, len(words)):
        if marked[index - 1] and _are_one_phrase(padded[index - 1], padded[index], padded[index + 1]):
            continuations.add(index)
    return continuations


def _are_one_phrase(first: str, second: str, following: str) -> bool:
    """Neighbours are, unless a number stands before a name or counts something: "in 2005 Google", "Mary 5 apples"."""
    if first.isdecimal() and second.istitle():
        return False
    is_plural = following.islower() and following.endswith("s") and following not in OPENERS
    counts_something = first.istitle() and second.isdecimal() and is_plural
    return not counts_something


def _mark_kept(places: Sequence[int], marked: list[bool], continuations: set[int]) -> None:
    """Marks a user's phrase as one. It joins the phrase before it only if its first word was part of that already."""
    for index in places:
        if index != places[0]:
            continuations.add(index)
        elif not marked[index]:
            continuations.discard(index)
        marked[index] = True


def _phrases(marked: Sequence[bool], continuations: set[int]) -> list[range]:
    """Groups the marked places into phrases."""
    phrases: list[range] = []
    for index, is_marked in enumerate(marked):
        if not is_marked:
            continue
        if index in continuations and marked[index - 1]:
            phrases[-1] = range(phrases[-1].start, index + 1)
        else:
            phrases.append(range(index, index + 1))
    return phrases

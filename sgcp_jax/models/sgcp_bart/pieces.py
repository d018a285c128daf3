"""Between a sentence's words and BART's pieces.

BART reads ordinary text. A sentence is written as if it stood inside another, with a space before its first word
and no capital but a name's, so that a word has the same pieces wherever it moves to.
"""

import functools
import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sgcp_jax.text.detokenize import spelt
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer
from sgcp_jax.text.tokens import locate_tokens

MARKS = 2  # BART's start and end tokens, which stand around every text.

# What BART can be trusted to copy: short runs of Latin letters, digits and common signs, but no sign alone.
_COPYABLE = re.compile(r"(?=.*\w)(?:[A-Za-z0-9À-ž.,:'’&$£€%#+/-]{1,20}(?: |$))+")
_BEFORE_A_CAPITAL = frozenset([*".?!:", "``"])


class Source(NamedTuple):
    """A sentence as the model reads it."""

    words: Sequence[str]
    ids: list[int]
    is_protected: list[bool]  # For each piece, whether it belongs to a phrase that must be kept.
    placeholders: dict[str, str]  # For each protected phrase as BART reads it, the placeholder that stands for it.


class Word(NamedTuple):
    """A token of an output."""

    text: str  # As in a `Draft`.
    last_piece: int


class Pieces:
    """BART's tokenizer, a word at a time."""

    def __init__(self, serialized: bytes) -> None:
        self._tokenizer = PretrainedTokenizer(serialized)
        self._ids_of = functools.lru_cache(maxsize=1 << 17)(self._encode)

    def of_words(self, words: Sequence[str]) -> list[list[int]]:
        """Returns the pieces of each of a sentence's tokens."""
        return [self._ids_of(spelling) for spelling in spelt(words)]

    def source(self, words: Sequence[str], phrases: Mapping[str, str]) -> Source:
        """Returns a sentence whose placeholders stand for `phrases`. One that is hard to copy gets a short code."""
        taken = " ".join([*words, *phrases.values()]).upper()
        codes = (code for code in map("X{}".format, itertools.count(1)) if code not in taken)
        spellings = {
            symbol: phrase if _COPYABLE.fullmatch(phrase) else next(codes) for symbol, phrase in phrases.items()
        }
        ids = []
        is_protected = []
        for word, pieces in zip(words, self.of_words([spellings.get(word, word) for word in words]), strict=True):
            ids += pieces
            is_protected += [word in phrases] * len(pieces)
        return Source(words, ids, is_protected, {spelling: symbol for symbol, spelling in spellings.items()})

    def words(self, ids: Sequence[int], source: Source) -> list[Word]:
        """Returns the tokens that some pieces spell, with the placeholders back in place of their phrases."""
        text = self._tokenizer.decode(ids)
        piece_ends = [len(self._tokenizer.decode(ids[:count])) for count in range(1, len(ids) + 1)]

        # Each phrase is overwritten with letters, so that the tokeniser leaves it whole.
        masked = text
        symbols = {}
        for phrase in sorted(source.placeholders, key=len, reverse=True):
            for match in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", masked):
                masked = masked[: match.start()] + "q" * len(phrase) + masked[match.end() :]
                symbols[match.span()] = source.placeholders[phrase]

        words: list[Word] = []
        for token in locate_tokens(masked):
            is_masked = masked[token.start : token.end] != text[token.start : token.end]
            spelling = text[token.start : token.end] if is_masked else token.word
            last_piece = next(index for index, end in enumerate(piece_ends) if end >= token.end)
            is_new = spelling.lower() not in (*source.words, "i")
            is_inside = len(words) > 0 and words[-1].text not in _BEFORE_A_CAPITAL
            if not (is_new and is_inside):  # Only there does a capital mark a name that the source cannot spell.
                spelling = spelling.lower()
            words.append(Word(symbols.get((token.start, token.end), spelling), last_piece))
        return words

    def _encode(self, spelling: str) -> list[int]:
        ids, _ = self._tokenizer.encode(spelling, marked=False)
        return ids

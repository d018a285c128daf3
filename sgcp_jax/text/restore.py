"""Joins a model's lower-cased tokens into a sentence that is written as its source was."""

import itertools
import re
from collections.abc import Sequence

from sgcp_jax.text.placeholders import is_placeholder
from sgcp_jax.text.protect import is_all_capitalised
from sgcp_jax.text.tokens import Token

_CLITICS = frozenset(["n't", "'s", "'m", "'re", "'ve", "'ll", "'d"])
_NO_SPACE_BEFORE = _CLITICS | {*".,;:?!%)]}'", "...", "''"}
_NO_SPACE_AFTER = frozenset([*"([{$`", "``"])
_ONE_WORD = [("gon", "na"), ("wan", "na"), ("got", "ta")]  # The Treebank splits these.
_DOUBLE_QUOTES = {"``": '"', "''": '"'}
_STEMS = {"can": "ca", "will": "wo", "shall": "sha"}  # As they are before n't.
_CONTRACTING = frozenset(
    "ca wo sha ai do does did is are was were has have had could should would must need".split()  # noqa: SIM905
)
_PRONOUNS = frozenset("i you he she it we they that there who what".split())  # noqa: SIM905
_IN_FULL = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
_IN_FULL |= {stem: word for word, stem in _STEMS.items()}
# Up to three capitals are read as letters.
_AFTER_AN = re.compile(
    r"[AEFHILMNORSX][A-Z]{1,2}\b|(?!U[A-Z]{1,2}\b)(?i:(?!uni[^mn]|us[eu]|eu|one\b|once)[aeiou]|hour|hon[eo]|heir|8)"
)


class Restorer:
    """`tokens` are those of `source`. One may be a placeholder, which stands for the text between its ends."""

    def __init__(self, source: str, tokens: Sequence[Token], opens_with_a_name: bool) -> None:
        keys = [token.word.lower() for token in tokens]
        spellings = [source[token.start : token.end] for token in tokens]
        self._gaps = {(keys[i], keys[i + 1]): tokens[i].end < tokens[i + 1].start for i in range(len(tokens) - 1)}
        self._gaps = dict.fromkeys(_ONE_WORD, False) | self._gaps
        self._is_upper = source.isupper() and len(tokens) > 2
        self._is_title, self._is_capitalised = is_all_capitalised(spellings), False
        self._apostrophe = "’" if "’" in source and "'" not in source else "'"
        self._has_is = all(before in _PRONOUNS for before, after in self._gaps if after == "'s") and "'s" in keys
        if (first := next((i for i, key in enumerate(keys) if _is_word(key)), None)) is not None:
            # A sentence that opens with a number or `iPhone` shows by its capitals or its stop how it is written.
            is_formal = source != source.lower() or (spellings[first][0].isdigit() and keys[-1] in (".", "?", "!"))
            is_literal = is_placeholder(keys[first]) and is_formal
            self._is_capitalised = spellings[first][0].isupper() or is_literal
            is_plain = spellings[first].capitalize() == spellings[first] != "I" and not is_placeholder(keys[first])
            if is_plain and not (opens_with_a_name or self._is_title):
                spellings[first] = spellings[first].lower()
        # Later occurrences win, since the first word's capital says least about it.
        self._known = {**_DOUBLE_QUOTES, "i": "I" if self._is_capitalised or source != source.lower() else "i"}
        self._known |= zip(keys, spellings, strict=True)
        # A word that the source spells in two ways, like "US" and "us", is told by the word before it.
        self._after = dict(zip(zip(["", *keys], keys, strict=False), spellings, strict=True))

    def write(self, words: Sequence[str]) -> list[str]:
        """Each lower-cased word as it is to be written, with any space before it."""
        written, needs_capital = list[str](), self._is_capitalised
        for previous, word in itertools.pairwise(["", *self._mended(words)]):
            spelling = self._after.get((previous, word), self._known.get(word) or self._new(word))
            if not is_placeholder(word):
                spelling = spelling.upper() if self._is_upper else spelling
                spelling = spelling[0].upper() + spelling[1:] if needs_capital and spelling.islower() else spelling
            needs_capital = self._is_capitalised if word in ("?", "!", ".") else needs_capital and not _is_word(word)
            if (previous, word) in self._after and word.isalpha() and written and previous in ("?", "!", "."):
                spelling = self._after[previous, word]
            if word == "." and written and written[-1].endswith("."):  # An abbreviation's dot serves as both.
                spelling = ""
            is_spaced = self._gaps.get(
                (previous, word), word not in _NO_SPACE_BEFORE and previous not in _NO_SPACE_AFTER
            )
            written.append(" " * (is_spaced and bool(written)) + spelling)
        return written

    def _new(self, word: str) -> str:
        return (word.capitalize() if self._is_title and word.isalpha() else word).replace("'", self._apostrophe)

    def _mended(self, words: Sequence[str]) -> list[str]:
        """Halves of contractions and articles, made to suit a new neighbour."""
        mended: list[str] = []
        for word, following in itertools.pairwise([*words, ""]):
            previous = mended[-1] if mended else ""
            if word in _STEMS and following == "n't":
                word = _STEMS[word]
            elif word in _STEMS.values() and (word, "n't") in self._gaps and following != "n't":
                word = _IN_FULL[word]
            elif word in _CLITICS and (previous, word) not in self._gaps and (word != "'s" or self._has_is):
                word = word if previous in (_CONTRACTING if word == "n't" else _PRONOUNS) else _IN_FULL[word]
            elif word in ("a", "an") and _is_word(following) and (word, following) not in self._gaps:
                other = "a" if word == "an" else "an"
                sounded = "an" if _AFTER_AN.match(self._known.get(following, following)) else "a"
                word = other if (other, following) in self._gaps else sounded
            mended.append(word)
        return mended


def _is_word(key: str) -> bool:
    return key[:1].isalnum() or is_placeholder(key)

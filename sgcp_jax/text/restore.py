"""Joins a model's lower-cased tokens into a sentence that is written as its source was."""

import itertools
import re
from collections.abc import Sequence

from sgcp_jax.text.detokenize import CLITICS, are_spaced
from sgcp_jax.text.placeholders import is_placeholder
from sgcp_jax.text.protect import is_all_capitalised
from sgcp_jax.text.tokens import Token

_ONE_WORD = [("gon", "na"), ("wan", "na"), ("got", "ta")]  # The Treebank splits these.
_DOUBLE_QUOTES = {"``": '"', "''": '"'}
_STOPS = frozenset(".?!")

_BEFORE_NOT = {"can": "ca", "will": "wo", "shall": "sha"}  # As they are spelt before n't.
_CONTRACTING = frozenset(
    "ca wo sha ai do does did is are was were has have had could should would must need".split()  # noqa: SIM905
)
_PRONOUNS = frozenset("i you he she it we they that there who what".split())  # noqa: SIM905
_IN_FULL = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
_IN_FULL |= {short: word for word, short in _BEFORE_NOT.items()}

# The beginnings of words that take "an". Up to three capitals are read as letters: "an FBI man", "a UFO".
_AFTER_AN = re.compile(
    r"[AEFHILMNORSX][A-Z]{1,2}\b"
    r"|(?!U[A-Z]{1,2}\b)(?i:(?!uni[^mn]|us[eu]|eu|one\b|once)[aeiou]|hour|hon[eo]|heir|8)"
)


class Restorer:
    """Writes lower-cased words with the case, spacing and quotation marks that a source has.

    `tokens` are those of `source`. One may be a placeholder, which stands for the text between its ends.

    >>> from sgcp_jax.text.tokens import locate_tokens
    >>> source = "The dog bit Tom."
    >>> restorer = Restorer(source, locate_tokens(source), opens_with_a_name=False)
    >>> restorer.write("tom was bitten by the dog .".split())
    ['Tom', ' was', ' bitten', ' by', ' the', ' dog', '.']
    """

    def __init__(self, source: str, tokens: Sequence[Token], opens_with_a_name: bool) -> None:
        words = [token.word.lower() for token in tokens]
        spellings = [source[token.start : token.end] for token in tokens]
        has_capitals = source != source.lower()

        # For each two words that are neighbours in the source, whether a space parts them.
        self._spacing = dict.fromkeys(_ONE_WORD, False)
        for index in range(1, len(tokens)):
            self._spacing[words[index - 1], words[index]] = tokens[index - 1].end < tokens[index].start

        self._is_upper_case = source.isupper() and len(tokens) > 2
        self._is_title_case = is_all_capitalised(spellings)
        self._apostrophe = "’" if "’" in source and "'" not in source else "'"
        # After anything but a pronoun, 's may be a possessive.
        self._s_means_is = "'s" in words and all(left in _PRONOUNS for left, right in self._spacing if right == "'s")

        self._opens_with_a_capital = False
        first = next((index for index, word in enumerate(words) if _is_word(word)), None)
        if first is not None:
            self._opens_with_a_capital = _calls_for_a_capital(words[first], spellings[first], words[-1], has_capitals)
            keeps_its_capital = opens_with_a_name or self._is_title_case or is_placeholder(words[first])
            if not keeps_its_capital:
                spellings[first] = _as_inside_a_sentence(spellings[first])

        self._spellings = {**_DOUBLE_QUOTES, "i": "I" if self._opens_with_a_capital or has_capitals else "i"}
        # Later occurrences win, since the first word's capital says least about it.
        self._spellings.update(zip(words, spellings, strict=True))
        # A word that the source spells in two ways, like "US" and "us", is told by the word before it.
        self._spellings_by_pair = dict(zip(itertools.pairwise(["", *words]), spellings, strict=True))

    def write(self, words: Sequence[str]) -> list[str]:
        """Returns each lower-cased word as it is to be written, with any space before it."""
        written: list[str] = []
        needs_capital = self._opens_with_a_capital
        for previous, word in itertools.pairwise(["", *self._mended(words)]):
            spelling = self._spelling(previous, word, needs_capital)
            if word == "." and written and written[-1].endswith("."):  # An abbreviation's dot serves as both.
                spelling = ""
            if written and self._is_spaced(previous, word):
                spelling = " " + spelling
            written.append(spelling)

            if word in _STOPS:
                needs_capital = self._opens_with_a_capital
            elif needs_capital and _is_word(word):
                needs_capital = False
        return written

    def _spelling(self, previous: str, word: str, needs_capital: bool) -> str:
        spelling = self._spellings_by_pair.get((previous, word))
        if spelling is None:
            spelling = self._spellings.get(word) or self._new_spelling(word)
        elif previous in _STOPS and word.isalpha():
            return spelling  # The source itself shows whether this word has a capital after this stop.

        if is_placeholder(word):
            return spelling
        if self._is_upper_case:
            spelling = spelling.upper()
        if needs_capital and spelling.islower() and previous != "{":  # "{name}" is a field to be filled in.
            spelling = spelling[0].upper() + spelling[1:]
        return spelling

    def _new_spelling(self, word: str) -> str:
        """Returns the spelling of a word that the source lacks."""
        if self._is_title_case and word.isalpha():
            word = word.capitalize()
        return word.replace("'", self._apostrophe)

    def _is_spaced(self, previous: str, word: str) -> bool:
        return self._spacing.get((previous, word), are_spaced(previous, word))

    def _were_neighbours(self, left: str, right: str) -> bool:
        return (left, right) in self._spacing

    def _mended(self, words: Sequence[str]) -> list[str]:
        """Returns the words, with halves of contractions and articles made to suit a new neighbour."""
        mended = []
        previous = ""
        for word, following in itertools.pairwise([*words, ""]):
            if word in _BEFORE_NOT and following == "n't":
                word = _BEFORE_NOT[word]
            elif word in _BEFORE_NOT.values() and self._were_neighbours(word, "n't") and following != "n't":
                word = _IN_FULL[word]
            elif word in CLITICS:
                word = self._clitic_after(previous, word)
            elif word in ("a", "an"):
                word = self._article_before(word, following)
            mended.append(word)
            previous = word
        return mended

    def _clitic_after(self, previous: str, clitic: str) -> str:
        """Returns the clitic, or its full form if it cannot be joined to the word before it."""
        if self._were_neighbours(previous, clitic) or (clitic == "'s" and not self._s_means_is):
            return clitic
        hosts = _CONTRACTING if clitic == "n't" else _PRONOUNS
        return clitic if previous in hosts else _IN_FULL[clitic]

    def _article_before(self, article: str, following: str) -> str:
        """Returns "a" or "an": the one that the source has before the following word, or else that its sound needs."""
        if not _is_word(following) or self._were_neighbours(article, following):
            return article
        other = "a" if article == "an" else "an"
        if self._were_neighbours(other, following):
            return other
        return "an" if _AFTER_AN.match(self._spellings.get(following, following)) else "a"


def _calls_for_a_capital(first_word: str, its_spelling: str, last_word: str, has_capitals: bool) -> bool:
    """Returns whether the source is written in the style in which sentences open with a capital."""
    initial = its_spelling[0]
    if initial.isupper():
        return True
    # A sentence that opens with a number or `iPhone` shows by its capitals or its stop how it is written.
    is_formal = has_capitals or (initial.isdigit() and last_word in _STOPS)
    return is_placeholder(first_word) and is_formal


def _as_inside_a_sentence(spelling: str) -> str:
    """Takes the capital off a first word like "The", but not off "I" or "NASA"."""
    if spelling == spelling.capitalize() and spelling != "I":
        return spelling.lower()
    return spelling


def _is_word(word: str) -> bool:
    return word[:1].isalnum() or is_placeholder(word)

"""Paraphrase pairs and single sentences, and the rows of users' corpora that they come from."""

import difflib
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree, unescape, write_tree
from sgcp_jax.syntax.labels import TAGS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.tokens import MAX_CHARACTERS, tokenize

SPLITS = ("train", "val", "test")
LENGTH_SLACK = 2  # The most words by which an exemplar differs from its target (section 4.2).

# Parsers respell a few words (CoreNLP turns "colour" into "color"), so equality would be too strict.
_LEAST_LIKENESS = 0.8


class Sentence(NamedTuple):
    """A sentence, with as much of its analysis as is known."""

    text: str = ""  # Tokens, joined by spaces.
    parse: str = ""  # In brackets, with the words; empty until it is parsed.
    graph: str = ""  # In PENMAN notation. Only a corpus without pairs has them.

    @property
    def needs_parse(self) -> bool:
        """Tells whether there is a text that has no parse yet."""
        return bool(self.text) and not self.parse


class Pair(NamedTuple):
    """A sentence and its paraphrase."""

    source: Sentence
    target: Sentence = Sentence()  # A corpus of single sentences has none.
    exemplar: Sentence = Sentence()  # Only evaluation sets have one.


class PairCorpus(Protocol):
    """Parsed pairs, in splits."""

    @property
    def fingerprint(self) -> str:
        """Differs between corpora whose pairs differ."""

    def pairs(self, split: str) -> Iterable[Pair]:
        """Yields the pairs of a split."""


class Entry(NamedTuple):
    """A row of a corpus. One with a `reason` is left out, and its pair holds the text as it was found."""

    file: str
    line: int
    pair: Pair
    reason: str = ""
    detail: str = ""


class SentenceReader(NamedTuple):
    """Tokenises and checks the rows of a corpus."""

    tokenized: bool
    max_words: int

    def entry(
        self,
        file: str,
        line: int,
        texts_and_parses: list[tuple[str, str | None]],
        read_parse: Callable[[str], Tree] = read_tree,
    ) -> Entry:
        """Checks a row, given the text and the parse (or None) of its source, target and any exemplar.

        >>> reader = SentenceReader(tokenized=True, max_words=3)
        >>> reader.entry("pairs.tsv", 2, [("it rains", None), ("rain is falling now", None)]).detail
        'the target has 4 words (19 characters)'
        """
        raw_sentences = [Sentence(text) for text, _ in texts_and_parses]
        raw_entry = Entry(file, line, Pair(*raw_sentences))
        sentences = []
        for role, (text, parse) in zip(Pair._fields, texts_and_parses, strict=False):
            has_too_many_characters = len(text) > MAX_CHARACTERS
            words = tokenize(text, self.tokenized or has_too_many_characters)
            if not words:
                return raw_entry._replace(reason="empty", detail=f"the {role} is empty")
            if len(words) > self.max_words or has_too_many_characters:
                detail = f"the {role} has {len(words)} words ({len(text)} characters)"
                return raw_entry._replace(reason="too long", detail=detail)
            if parse is None:
                sentences.append(Sentence(" ".join(words)))
                continue
            try:
                sentences.append(_parsed_sentence(text, words, read_parse(parse)))
            except InputError as error:
                return raw_entry._replace(reason="unparsable", detail=f"{role}: {error}")
        return Entry(file, line, Pair(*sentences))


def _parsed_sentence(text: str, words: tuple[str, ...], tree: Tree) -> Sentence:
    """Returns a sentence with the parse that came with it. The parse's own words, if it has any, are the tokens."""
    leaves = tree.leaves()
    tokens = tuple(itertools.chain.from_iterable(leaf.words for leaf in leaves))
    if not tokens and all(leaf.label in TAGS for leaf in leaves):
        tokens = _tokens_for_leaves(text, words, len(leaves))
        tree = tree.with_words(tokens)
    elif not all(leaf.words for leaf in leaves):
        raise InputError("the parse does not reach down to every word.")
    if words != tokens and not _same_words(words, tokens):
        raise InputError("the parse is of another sentence.")
    return Sentence(" ".join(tokens), write_tree(tree))


def _tokens_for_leaves(text: str, words: tuple[str, ...], leaf_count: int) -> tuple[str, ...]:
    """Returns a token for each leaf: the tokeniser's words, or else the text as split at its spaces."""
    for tokens in (words, tuple(text.split())):
        if len(tokens) == leaf_count:
            return tokens
    raise InputError(f"the parse has {leaf_count} leaves for {len(words)} words.")


def _same_words(first: Sequence[str], second: Sequence[str]) -> bool:
    """Returns whether two sentences differ only in case, punctuation, tokenisation and slight respellings.

    >>> _same_words(["What", "colour", "?"], ["what", "color"]), _same_words(["red"], ["blue"])
    (True, False)
    """
    first = [_bare(word) for word in first]
    second = [_bare(word) for word in second]
    if "".join(first) == "".join(second):
        return True
    stretches = difflib.SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    for _, first_start, first_end, second_start, second_end in stretches:
        first_stretch = "".join(first[first_start:first_end])
        second_stretch = "".join(second[second_start:second_end])
        if difflib.SequenceMatcher(None, first_stretch, second_stretch).ratio() < _LEAST_LIKENESS:
            return False
    return True


def _bare(word: str) -> str:
    """Returns a word in lower case and without punctuation."""
    return re.sub(r"\W", "", unescape(word).lower())

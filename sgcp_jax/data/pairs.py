"""Paraphrase pairs and single sentences, and the rows of users' corpora that they come from."""

import difflib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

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
    text: str = ""  # Tokens, joined by spaces.
    parse: str = ""  # In brackets, with the words; empty until it is parsed.
    graph: str = ""  # In PENMAN notation. Only a corpus without pairs has them.


class Pair(NamedTuple):
    source: Sentence
    target: Sentence = Sentence()  # A corpus of single sentences has none.
    exemplar: Sentence = Sentence()  # Only evaluation sets have one.


class Entry(NamedTuple):
    """A row of a corpus. One with a `reason` is left out, and its pair holds the text as it was found."""

    file: str
    line: int
    pair: Pair
    reason: str = ""
    detail: str = ""


class SentenceReader(NamedTuple):
    tokenized: bool
    max_words: int

    def entry(
        self,
        file: str,
        line: int,
        found: list[tuple[str, str | None]],
        read_parse: Callable[[str], Tree] = read_tree,
    ) -> Entry:
        """Checks a row, given the text and the parse (or None) of its source, target and any exemplar."""
        as_found = Entry(file, line, Pair(*(Sentence(text) for text, _ in found)))
        sentences = []
        for role, (text, parse) in zip(Pair._fields, found, strict=False):
            words = tokenize(text, self.tokenized or len(text) > MAX_CHARACTERS)
            if not words:
                return as_found._replace(reason="empty", detail=f"the {role} is empty")
            if len(words) > self.max_words or len(text) > MAX_CHARACTERS:
                detail = f"the {role} has {len(words)} words ({len(text)} characters)"
                return as_found._replace(reason="too long", detail=detail)
            try:
                sentences.append(
                    Sentence(" ".join(words)) if parse is None else _parsed(text, words, read_parse(parse))
                )
            except InputError as error:
                return as_found._replace(reason="unparsable", detail=f"{role}: {error}")
        return Entry(file, line, Pair(*sentences))


def _parsed(text: str, words: tuple[str, ...], tree: Tree) -> Sentence:
    """A sentence with the parse that came with it. The parse's own words, if it has any, are the tokens."""
    leaves = tree.leaves()
    tokens = tuple(word for leaf in leaves for word in leaf.words)
    if not tokens and all(leaf.label in TAGS for leaf in leaves):
        fitting = [split for split in (words, tuple(text.split())) if len(split) == len(leaves)]
        if not fitting:
            raise InputError(f"the parse has {len(leaves)} leaves for {len(words)} words.")
        tokens, tree = fitting[0], tree.with_words(fitting[0])
    elif not all(leaf.words for leaf in leaves):
        raise InputError("the parse does not reach down to every word.")
    if words != tokens and not _same_words(words, tokens):
        raise InputError("the parse is of another sentence.")
    return Sentence(" ".join(tokens), write_tree(tree))


def _same_words(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two sentences differ only in case, punctuation, tokenisation and slight respellings."""
    ours, theirs = ([re.sub(r"\W", "", unescape(word).lower()) for word in words] for words in (first, second))
    if "".join(ours) == "".join(theirs):
        return True
    stretches = difflib.SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    return all(
        difflib.SequenceMatcher(None, "".join(ours[a:b]), "".join(theirs[c:d])).ratio() >= _LEAST_LIKENESS
        for _, a, b, c, d in stretches
    )

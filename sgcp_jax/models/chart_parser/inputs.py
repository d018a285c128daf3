"""Turns words and trees into the numbers that the chart parser reads and is taught."""

import functools
import re
import zlib
from collections.abc import Sequence

import numpy as np
from jaxtyping import Int

from sgcp_jax.models.chart_parser.network import Words
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.tree import Tree

_HASHED_ROWS = 4096  # For affixes and shapes.
_UNKNOWN_ROW = _HASHED_ROWS  # The known words' rows follow it.
_FEATURES = 5  # Of a word: itself, a prefix, two suffixes and its shape.

Chain = tuple[str, ...]  # The labels of the phrases over one span, outermost first.


class Lexicon:
    """Gives each word its rows in the network's table of features. `words` are the known ones, in lower case."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.row_count = _UNKNOWN_ROW + 1 + len(words)
        self._word_rows = {word: row for row, word in enumerate(words, _UNKNOWN_ROW + 1)}
        self._features = functools.lru_cache(maxsize=1 << 16)(self._word_features)

    def features(self, sentence: Sequence[str]) -> Int[np.ndarray, "words feature"]:
        """Returns the rows of each word.

        >>> Lexicon(["dog"]).features(["Dog", "barks"])[:, 0].tolist()
        [4097, 4096]
        """
        return np.array([self._features(word) for word in sentence], np.int32)

    def _word_features(self, word: str) -> tuple[int, ...]:
        lower = word.lower()
        parts = (lower[:3], lower[-2:], lower[-4:], _shape(word))
        # Each kind of part starts the checksum from its own number, so equal texts of two kinds get different rows.
        hashes = [zlib.crc32(part.encode("utf-8", "replace"), number) for number, part in enumerate(parts)]
        return (self._word_rows.get(lower, _UNKNOWN_ROW), *(value % _HASHED_ROWS for value in hashes))


def padded(sentences: Sequence[np.ndarray], size: int) -> Words:
    """Returns a batch of sentences from `Lexicon.features`, which may have been flattened."""
    features, lengths = pad([sentence.reshape(-1, _FEATURES) for sentence in sentences], size)
    return Words(features, lengths)


def phrases(parse: Tree) -> dict[tuple[int, int], Chain]:
    """Returns the chain over each span, by its start and end, that is a phrase. The root is none.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> phrases(read_tree("(S (VP (VB go) (NP (NN home))))"))
    {(1, 2): ('NP',), (0, 2): ('S', 'VP')}
    """
    chains: dict[tuple[int, int], Chain] = {}

    def visit_children(node: Tree, start: int) -> int:
        """Notes the phrases below a node, and returns where it ends."""
        if not node.children:
            return start + 1
        for child in node.children:
            end = visit_children(child, start)
            if child.children:
                chains[start, end] = (child.label, *chains.get((start, end), ()))
            start = end
        return end

    visit_children(parse, 0)
    return chains


def _shape(word: str) -> str:
    """Returns the kinds of a word's first characters, with at most two of a kind in a row: "AAaa00"."""
    kinds = "".join(map(_character_kind, word))
    return re.sub(r"(.)\1+", r"\1\1", kinds)[:6]


def _character_kind(character: str) -> str:
    if character.isupper():
        return "A"
    if character.isalpha():
        return "a"
    return "0" if character.isdigit() else character

"""Turns sentences and trees into SGCP's padded arrays, and its token ids back into pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.data.templates import CutTrees, Nodes, cut, tabulated
from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, START, UNKNOWN, Subwords, piece_ids


class Pieces(NamedTuple):
    """A sentence in subword pieces."""

    ids: Int[np.ndarray, " pieces"]
    unknown: tuple[str, ...]  # The spelling of each UNKNOWN in `ids`.


class Example(NamedTuple):
    """A source, and a tree with the height at which it is cut to make the template."""

    source: Int[np.ndarray, " pieces"]  # From `Encoder.source`.
    template: Int[np.ndarray, " numbers"]  # The table of its `Nodes`.
    height: int


class Encoder:
    """Encodes text for a model with `vocab_size` ids, of which the first are the pieces of `subwords`."""

    def __init__(self, subwords: Subwords, vocab_size: int) -> None:
        self.subwords = subwords
        self.vocab_size = vocab_size
        self._ids = piece_ids(subwords.pieces)

    def pieces(self, words: Sequence[str]) -> Pieces:
        """Splits words into pieces, and looks those up in the vocabulary."""
        pieces = [piece for word in words for piece in self.subwords.split(word)]
        ids = np.array([self._ids.get(piece, UNKNOWN) for piece in pieces], np.int32)
        return Pieces(ids, unknown=tuple(piece for piece in pieces if piece not in self._ids))

    def extended(self, sentence: Pieces, source: Pieces) -> Int[np.ndarray, " pieces"]:
        """Returns the sentence's ids in the vocabulary as `source` extends it."""
        if not sentence.unknown:
            return sentence.ids
        extra_ids = {piece: index for index, piece in enumerate(_extra_pieces(source), self.vocab_size)}
        ids = sentence.ids.copy()
        ids[ids == UNKNOWN] = [extra_ids.get(piece, UNKNOWN) for piece in sentence.unknown]
        return ids

    def source(self, source: Pieces, is_loose: bool = False) -> Int[np.ndarray, " pieces"]:
        """Returns a source as the model reads it. The start token, which no text can spell, marks a loose pair."""
        ids = self.extended(source, source)
        return np.insert(ids, 0, START) if is_loose else ids

    def spell(self, ids: Sequence[int], source: Pieces) -> list[str]:
        """Returns the piece of each id, in the vocabulary as `source` extends it."""
        known = self.subwords.pieces
        extra = _extra_pieces(source)
        return [known[index] if index < self.vocab_size else extra[index - self.vocab_size] for index in ids]

    def nodes(self, tree: Tree) -> Nodes:
        """Returns the tree as a table, which `inputs` and `targets` can cut at any height."""
        return tabulated(tree, [len(self.subwords.split(word)) for word in tree.tokens()])

    def inputs(self, examples: Sequence[Example], *, source: int, depth: int, width: int, leaves: int) -> Inputs:
        """Returns the sources and the cut templates of a batch, with each axis padded to the given size."""
        tokens, source_length = pad([example.source for example in examples], source, END)
        unknown_count = np.maximum(0, tokens.max(axis=1) + 1 - self.vocab_size)

        templates = _cut(examples).padded(depth=depth, width=width, leaves=leaves)
        return Inputs(tokens, source_length, unknown_count, *templates)

    def targets(self, examples: Sequence[Example], sentences: Sequence[np.ndarray], steps: int) -> Targets:
        """Returns the padded target sentences, with the pieces marked at which a leaf's phrase starts.

        `sentences` are from `extended`. Each example's template must be a tree over its sentence's words.
        """
        tokens, length = pad(sentences, steps, END)

        starts = _cut(examples).phrase_starts(past_the_end=steps)  # [batch, leaves]
        is_reached = starts < length[:, None]
        rows, _ = np.nonzero(is_reached)
        phrase_starts = np.zeros(tokens.shape, bool)
        phrase_starts[rows, starts[is_reached]] = True
        return Targets(tokens, length + 1, phrase_starts)  # The first of the padding serves as the end token.


def _extra_pieces(source: Pieces) -> list[str]:
    """Returns the pieces by which a source extends the vocabulary, in the order of their ids."""
    return list(dict.fromkeys(source.unknown))


def _cut(examples: Sequence[Example]) -> CutTrees:
    return cut([example.template for example in examples], [example.height for example in examples])

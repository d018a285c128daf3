"""Turns sentences and trees into SGCP's padded arrays, and its token ids back into pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, UNKNOWN, Subwords

_LABEL_IDS = {label: index for index, label in enumerate(LABELS)}
_NODE_COLUMNS = 6


class Pieces(NamedTuple):
    ids: Int[np.ndarray, " pieces"]
    unknown: tuple[str, ...]  # The spelling of each UNKNOWN in `ids`.


class Nodes(NamedTuple):
    """A tree's nodes in preorder, in which the leaves of any pruning of it stand from left to right."""

    # For each node in turn: label, level, slot in that level, parent's slot, is a leaf, first piece.
    table: Int[np.ndarray, " numbers"]
    height: int
    width: int  # Of the widest level.


class Example(NamedTuple):
    source: Int[np.ndarray, " pieces"]  # From `Encoder.extended`.
    template: Int[np.ndarray, " numbers"]  # The table of its `Nodes`.
    height: int


class Encoder:
    """Encodes text for a model with `vocab_size` ids, of which the first are the pieces of `subwords`."""

    def __init__(self, subwords: Subwords, vocab_size: int) -> None:
        self.subwords, self.vocab_size = subwords, vocab_size
        self._ids = {piece: index for index, piece in enumerate(subwords.pieces) if index > UNKNOWN}

    def pieces(self, words: Sequence[str]) -> Pieces:
        pieces = [piece for word in words for piece in self.subwords.split(word)]
        ids = np.array([self._ids.get(piece, UNKNOWN) for piece in pieces], np.int32)
        return Pieces(ids, tuple(piece for piece in pieces if piece not in self._ids))

    def extended(self, sentence: Pieces, source: Pieces) -> Int[np.ndarray, " pieces"]:
        """The sentence's ids in the vocabulary as `source` extends it."""
        if not sentence.unknown:
            return sentence.ids
        extra = {piece: i for i, piece in enumerate(dict.fromkeys(source.unknown), self.vocab_size)}
        ids = sentence.ids.copy()
        ids[ids == UNKNOWN] = [extra.get(piece, UNKNOWN) for piece in sentence.unknown]
        return ids

    def nodes(self, tree: Tree) -> Nodes:
        table: list[int] = []
        widths: list[int] = []
        pending, piece = [(tree, 0, 0)], 0
        while pending:
            (label, children, words), level, parent = pending.pop()
            if level == len(widths):
                widths.append(0)
            slot = widths[level]
            widths[level] += 1
            table += (_LABEL_IDS[label], level, slot, parent, not children, piece)
            for word in words:
                piece += len(self.subwords.split(word))
            for child in reversed(children):
                pending.append((child, level + 1, slot))
        return Nodes(np.array(table, np.int32), len(widths) - 1, max(widths))

    def inputs(self, examples: Sequence[Example], *, source: int, depth: int, width: int, leaves: int) -> Inputs:
        """Pads each axis to the given size."""
        batch = len(examples)
        tokens, source_length = _padded([example.source for example in examples], source)
        unknown_count = np.maximum(0, tokens.max(axis=1) + 1 - self.vocab_size)

        row, (label, level, slot, parent, _, _), is_leaf = _pruned(examples)
        labels, parents = np.zeros((2, batch, depth, width), np.int32)
        labels[row, level, slot], parents[row, level, slot] = label, parent
        leaf_count = np.bincount(row[is_leaf], minlength=batch).astype(np.int32)
        queue = np.zeros((batch, leaves), np.int32)
        queue[np.arange(leaves) < leaf_count[:, None]] = (level * width + slot)[is_leaf]
        return Inputs(tokens, source_length, unknown_count, labels, parents, queue, leaf_count)

    def targets(self, examples: Sequence[Example], sentences: Sequence[np.ndarray], steps: int) -> Targets:
        """`sentences` are from `extended`. Each example's template must be a tree over its sentence's words."""
        tokens, length = _padded(sentences, steps)
        row, (*_, first_piece), is_leaf = _pruned(examples)
        row, first_piece = row[is_leaf], first_piece[is_leaf]
        # The gate passes one leaf a step, so a leaf without words takes a piece from those after it.
        offset = np.arange(len(row)) - np.searchsorted(row, row) - 2 * steps * row  # Rows stay apart.
        starts = np.maximum.accumulate(first_piece - offset) + offset
        is_reached = starts < length[row]
        phrase_starts = np.zeros(tokens.shape, bool)
        phrase_starts[row[is_reached], starts[is_reached]] = True
        return Targets(tokens, length + 1, phrase_starts)

    def spell(self, ids: Sequence[int], source: Pieces) -> list[str]:
        copied, known = list(dict.fromkeys(source.unknown)), self.subwords.pieces
        return [known[i] if i < self.vocab_size else copied[i - self.vocab_size] for i in ids]


def _padded(sentences: Sequence[np.ndarray], size: int) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.array([len(sentence) for sentence in sentences], np.int32)
    tokens = np.full((len(sentences), size), END, np.int32)
    tokens[np.arange(size) < lengths[:, None]] = np.concatenate(sentences)
    return tokens, lengths


def _pruned(
    examples: Sequence[Example],
) -> tuple[Int[np.ndarray, " nodes"], Int[np.ndarray, "6 nodes"], Bool[np.ndarray, " nodes"]]:
    """The nodes within each example's height: their example, their columns, and whether they are now leaves."""
    _, templates, heights = zip(*examples, strict=True)
    table = np.concatenate(templates).reshape(-1, _NODE_COLUMNS)
    row = np.repeat(np.arange(len(examples)), [len(template) // _NODE_COLUMNS for template in templates])
    room = np.array(heights)[row] - table[:, 1]
    kept = room >= 0
    return row[kept], table[kept].T, ((room == 0) | (table[:, 4] == 1))[kept]

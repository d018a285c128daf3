"""Turns sentences and trees into SGCP's padded arrays, and its token ids back into pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, UNKNOWN, Subwords

_LABEL_IDS = {label: index for index, label in enumerate(LABELS)}


class Pieces(NamedTuple):
    ids: Int[np.ndarray, " pieces"]
    unknown: tuple[str, ...]  # The spelling of each UNKNOWN in `ids`.


class Nodes(NamedTuple):
    """A tree's nodes in preorder, in which the leaves of any pruning of it stand from left to right."""

    table: Int[np.ndarray, "6 nodes"]  # Label, level, slot in that level, parent's slot, is a leaf, first piece.
    height: int
    width: int  # Of the widest level.

    def leaves_at(self, height: int) -> Int[np.ndarray, "6 leaves"]:
        _, level, _, _, is_leaf, _ = self.table
        return self.table[:, (level == height) | ((level < height) & (is_leaf == 1))]


class Example(NamedTuple):
    source: Pieces
    template: Nodes
    height: int


class Encoder:
    """Encodes text for a model with `vocab_size` ids, of which the first are the pieces of `subwords`."""

    def __init__(self, subwords: Subwords, vocab_size: int) -> None:
        self._subwords, self._vocab_size = subwords, vocab_size
        self._ids = {piece: index for index, piece in enumerate(subwords.pieces) if index > UNKNOWN}

    def pieces(self, words: Sequence[str]) -> Pieces:
        pieces = [piece for word in words for piece in self._subwords.split(word)]
        ids = np.array([self._ids.get(piece, UNKNOWN) for piece in pieces], np.int32)
        return Pieces(ids, tuple(piece for piece in pieces if piece not in self._ids))

    def nodes(self, tree: Tree) -> Nodes:
        rows: list[tuple[int, ...]] = []
        widths: list[int] = []
        pending, piece = [(tree, 0, 0)], 0
        while pending:
            node, level, parent = pending.pop()
            if level == len(widths):
                widths.append(0)
            slot = widths[level]
            widths[level] += 1
            rows.append((_LABEL_IDS[node.label], level, slot, parent, not node.children, piece))
            for word in node.words:
                piece += len(self._subwords.split(word))
            pending += [(child, level + 1, slot) for child in reversed(node.children)]
        return Nodes(np.array(rows, np.int32).T, len(widths) - 1, max(widths))

    def inputs(self, examples: Sequence[Example], *, source: int, depth: int, width: int, leaves: int) -> Inputs:
        """Pads each axis to the given size."""
        batch = len(examples)
        tokens = np.full((batch, source), END, np.int32)
        labels, parents = np.zeros((2, batch, depth, width), np.int32)
        queue = np.zeros((batch, leaves), np.int32)
        source_length, unknown_count, leaf_count = np.zeros((3, batch), np.int32)
        for row, (pieces, template, height) in enumerate(examples):
            source_length[row], unknown_count[row] = len(pieces.ids), len(set(pieces.unknown))
            tokens[row, : len(pieces.ids)] = self._extended(pieces, pieces)
            label, level, slot, parent, _, _ = template.table[:, template.table[1] <= height]
            labels[row, level, slot], parents[row, level, slot] = label, parent
            _, level, slot, _, _, _ = template.leaves_at(height)
            queue[row, : len(level)], leaf_count[row] = level * width + slot, len(level)
        return Inputs(tokens, source_length, unknown_count, labels, parents, queue, leaf_count)

    def targets(self, examples: Sequence[Example], sentences: Sequence[Pieces], steps: int) -> Targets:
        """Each example's template must be the parse of its target sentence."""
        tokens = np.full((len(examples), steps), END, np.int32)
        phrase_starts = np.zeros(tokens.shape, bool)
        for row, ((source, template, height), target) in enumerate(zip(examples, sentences, strict=True)):
            tokens[row, : len(target.ids)] = self._extended(target, source)
            phrase_starts[row, template.leaves_at(height)[-1]] = True
        return Targets(tokens, np.array([len(target.ids) + 1 for target in sentences], np.int32), phrase_starts)

    def spell(self, ids: Sequence[int], source: Pieces) -> list[str]:
        copied, known = list(dict.fromkeys(source.unknown)), self._subwords.pieces
        return [known[i] if i < self._vocab_size else copied[i - self._vocab_size] for i in ids]

    def _extended(self, sentence: Pieces, source: Pieces) -> np.ndarray:
        """The sentence's ids in the vocabulary as `source` extends it."""
        if not sentence.unknown:
            return sentence.ids
        extra = {piece: i for i, piece in enumerate(dict.fromkeys(source.unknown), self._vocab_size)}
        ids = sentence.ids.copy()
        ids[ids == UNKNOWN] = [extra.get(piece, UNKNOWN) for piece in sentence.unknown]
        return ids

"""Turns sentences and trees into SGCP's padded arrays, and its token ids back into pieces."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Int

from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, UNKNOWN, Subwords

_LABEL_IDS = {label: index for index, label in enumerate(LABELS)}


class Pieces(NamedTuple):
    """A sentence in subword pieces."""

    ids: Int[np.ndarray, " pieces"]
    unknown: tuple[str, ...]  # The spelling of each UNKNOWN in `ids`.


class Nodes(NamedTuple):
    """A tree's nodes in preorder, in which the leaves of any pruning of it stand from left to right."""

    table: Int[np.ndarray, " numbers"]  # For each node in turn, the fields of `_Columns`.
    height: int
    width: int  # Of the widest level.


class Example(NamedTuple):
    """A source, and a tree with the height at which it is cut to make the template."""

    source: Int[np.ndarray, " pieces"]  # From `Encoder.extended`.
    template: Int[np.ndarray, " numbers"]  # The table of its `Nodes`.
    height: int


class _Columns(NamedTuple):
    """The columns of a table of nodes."""

    label: Int[np.ndarray, " nodes"]
    level: Int[np.ndarray, " nodes"]  # 0 for ROOT.
    slot: Int[np.ndarray, " nodes"]  # Its place among the nodes of its level, from the left.
    parent_slot: Int[np.ndarray, " nodes"]
    is_childless: Int[np.ndarray, " nodes"]  # 1 or 0, in the uncut tree.
    first_piece: Int[np.ndarray, " nodes"]  # Where its words begin among the sentence's pieces.


class _Templates(NamedTuple):
    """The nodes of a batch's cut trees, one tree after another."""

    nodes: _Columns
    row: Int[np.ndarray, " nodes"]  # Which example the node belongs to.
    is_leaf: Bool[np.ndarray, " nodes"]  # In the cut tree.
    leaf_count: Int[np.ndarray, " batch"]

    def at_leaves(self, values: Int[np.ndarray, " nodes"]) -> list[np.ndarray]:
        """Returns for each example the values of its leaves, from left to right."""
        of_leaves = values[self.is_leaf]
        bounds = [0, *self.leaf_count.cumsum().tolist()]
        return [of_leaves[start:end] for start, end in itertools.pairwise(bounds)]


class Encoder:
    """Encodes text for a model with `vocab_size` ids, of which the first are the pieces of `subwords`."""

    def __init__(self, subwords: Subwords, vocab_size: int) -> None:
        self.subwords = subwords
        self.vocab_size = vocab_size
        # Text that happens to spell a special token, such as "</s>", must not become that token.
        self._ids = {piece: index for index, piece in enumerate(subwords.pieces) if index > UNKNOWN}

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

    def spell(self, ids: Sequence[int], source: Pieces) -> list[str]:
        """Returns the piece of each id, in the vocabulary as `source` extends it."""
        known = self.subwords.pieces
        extra = _extra_pieces(source)
        return [known[index] if index < self.vocab_size else extra[index - self.vocab_size] for index in ids]

    def nodes(self, tree: Tree) -> Nodes:
        """Returns the tree as a table, which `inputs` and `targets` can cut at any height."""
        table: list[int] = []
        level_widths: list[int] = []  # How many nodes of each level have been visited.
        pieces_so_far = 0
        pending = [(tree, 0, 0)]  # A stack of nodes, each with its level and its parent's slot.
        while pending:
            node, level, parent_slot = pending.pop()
            label, children, words = node
            if level == len(level_widths):
                level_widths.append(0)
            slot = level_widths[level]
            level_widths[level] += 1

            is_childless = 0 if children else 1
            table += (_LABEL_IDS[label], level, slot, parent_slot, is_childless, pieces_so_far)
            for word in words:
                pieces_so_far += len(self.subwords.split(word))
            for child in reversed(children):
                pending.append((child, level + 1, slot))
        return Nodes(np.array(table, np.int32), height=len(level_widths) - 1, width=max(level_widths))

    def inputs(self, examples: Sequence[Example], *, source: int, depth: int, width: int, leaves: int) -> Inputs:
        """Returns the sources and the cut templates of a batch, with each axis padded to the given size."""
        tokens, source_length = pad([example.source for example in examples], source, END)
        unknown_count = np.maximum(0, tokens.max(axis=1) + 1 - self.vocab_size)

        templates = _cut(examples)
        nodes = templates.nodes
        labels = np.zeros((len(examples), depth, width), np.int32)
        labels[templates.row, nodes.level, nodes.slot] = nodes.label
        parents = np.zeros((len(examples), depth, width), np.int32)
        parents[templates.row, nodes.level, nodes.slot] = nodes.parent_slot

        cells = nodes.level * np.int32(width) + nodes.slot  # Indices into the flattened depth and width.
        queue, leaf_count = pad(templates.at_leaves(cells), leaves)
        return Inputs(tokens, source_length, unknown_count, labels, parents, queue, leaf_count)

    def targets(self, examples: Sequence[Example], sentences: Sequence[np.ndarray], steps: int) -> Targets:
        """Returns the padded target sentences, with the pieces marked at which a leaf's phrase starts.

        `sentences` are from `extended`. Each example's template must be a tree over its sentence's words.
        """
        tokens, length = pad(sentences, steps, END)

        templates = _cut(examples)
        leaves = templates.leaf_count.max()
        # The padding starts past the end of every sentence, so it is never reached.
        first_pieces = pad(templates.at_leaves(templates.nodes.first_piece), leaves, fill=steps).values
        starts = _strictly_rising(first_pieces)  # [batch, leaves]

        is_reached = starts < length[:, None]
        rows, _ = np.nonzero(is_reached)
        phrase_starts = np.zeros(tokens.shape, bool)
        phrase_starts[rows, starts[is_reached]] = True
        return Targets(tokens, length + 1, phrase_starts)  # The first of the padding serves as the end token.


def _extra_pieces(source: Pieces) -> list[str]:
    """Returns the pieces by which a source extends the vocabulary, in the order of their ids."""
    return list(dict.fromkeys(source.unknown))


def _cut(examples: Sequence[Example]) -> _Templates:
    """Cuts every example's tree at its height, all in one go."""
    column_count = len(_Columns._fields)
    tables = [example.template for example in examples]
    all_nodes = np.concatenate(tables).reshape(-1, column_count)  # [node, column]
    node_counts = np.array([len(table) for table in tables]) // column_count
    row = np.arange(len(examples)).repeat(node_counts)
    heights = np.array([example.height for example in examples])

    kept = np.flatnonzero(_Columns(*all_nodes.T).level <= heights[row])
    nodes = _Columns(*all_nodes.take(kept, axis=0).T)  # `take` is several times faster than indexing.
    row = row[kept]

    is_leaf = (nodes.level == heights[row]) | (nodes.is_childless == 1)
    leaf_count = np.bincount(row[is_leaf], minlength=len(examples))
    return _Templates(nodes, row, is_leaf, leaf_count)


def _strictly_rising(first_pieces: Int[np.ndarray, "batch leaves"]) -> Int[np.ndarray, "batch leaves"]:
    """Delays each leaf's start until it is after that of the leaf before.

    The gate passes one leaf a step, so a leaf without words takes a piece from those after it.

    >>> _strictly_rising(np.array([[0, 2, 2, 3, 7]])).tolist()
    [[0, 2, 3, 4, 7]]
    """
    # Numbers rise strictly if, less their places, they never fall.
    places = np.arange(first_pieces.shape[1])
    return np.maximum.accumulate(first_pieces - places, axis=1) + places

"""Turns trees into the arrays that a tree encoder reads, and says which pieces of a sentence lie under each leaf."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Bool, Int

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree

_LABEL_IDS = {label: index for index, label in enumerate(LABELS)}


class Nodes(NamedTuple):
    """A tree's nodes in preorder, in which the leaves of any pruning of it stand from left to right."""

    table: Int[np.ndarray, " numbers"]  # For each node in turn, the fields of `_Columns`.
    height: int
    width: int  # Of the widest level.


class Templates(NamedTuple):
    """A padded batch of templates."""

    labels: Int[Array | np.ndarray, "batch depth width"]  # By level, ROOT first.
    parents: Int[Array | np.ndarray, "batch depth width"]  # Index into the level above.
    leaves: Int[Array | np.ndarray, "batch leaves"]  # The queue, as indices into the flattened depth and width.
    leaf_count: Int[Array | np.ndarray, " batch"]


class _Columns(NamedTuple):
    """The columns of a table of nodes."""

    label: Int[np.ndarray, " nodes"]
    level: Int[np.ndarray, " nodes"]  # 0 for ROOT.
    slot: Int[np.ndarray, " nodes"]  # Its place among the nodes of its level, from the left.
    parent_slot: Int[np.ndarray, " nodes"]
    is_childless: Int[np.ndarray, " nodes"]  # 1 or 0, in the uncut tree.
    first_piece: Int[np.ndarray, " nodes"]  # Where its words begin among the sentence's pieces.


class CutTrees(NamedTuple):
    """The nodes of a batch's cut trees, one tree after another."""

    nodes: _Columns
    row: Int[np.ndarray, " nodes"]  # Which example the node belongs to.
    is_leaf: Bool[np.ndarray, " nodes"]  # In the cut tree.
    leaf_count: Int[np.ndarray, " batch"]

    def padded(self, *, depth: int, width: int, leaves: int) -> Templates:
        """Returns the trees as arrays, with each axis padded to the given size."""
        nodes = self.nodes
        shape = (len(self.leaf_count), depth, width)
        labels = np.zeros(shape, np.int32)
        labels[self.row, nodes.level, nodes.slot] = nodes.label
        parents = np.zeros(shape, np.int32)
        parents[self.row, nodes.level, nodes.slot] = nodes.parent_slot

        cells = nodes.level * np.int32(width) + nodes.slot
        queue, leaf_count = pad(self._at_leaves(cells), leaves)
        return Templates(labels, parents, queue, leaf_count)

    def phrase_starts(self, past_the_end: int) -> Int[np.ndarray, "batch leaves"]:
        """Returns the piece at which each leaf's phrase starts. The padding starts at `past_the_end` or later."""
        first_pieces, _ = pad(self._at_leaves(self.nodes.first_piece), self.leaf_count.max(), fill=past_the_end)
        return _strictly_rising(first_pieces)

    def _at_leaves(self, values: Int[np.ndarray, " nodes"]) -> list[np.ndarray]:
        """Returns for each example the values of its leaves, from left to right."""
        of_leaves = values[self.is_leaf]
        bounds = [0, *self.leaf_count.cumsum().tolist()]
        return [of_leaves[start:end] for start, end in itertools.pairwise(bounds)]


def check_leaves(template: Tree, most_pieces: int) -> None:
    """Refuses a template with more leaves than a model can write pieces."""
    leaves = len(template.leaves())
    if leaves > most_pieces:
        raise InputError(
            f"the template has {leaves} leaves, and the model writes at most {most_pieces} pieces. Use a smaller "
            "template or a lower height."
        )


def tabulated(tree: Tree, piece_counts: Sequence[int] = ()) -> Nodes:
    """Returns the tree as a table, which can be cut at any height. `piece_counts` has one number for each word."""
    table: list[int] = []
    level_widths: list[int] = []  # How many nodes of each level have been visited.
    first_pieces = list(itertools.accumulate(piece_counts, initial=0))
    words_so_far = 0
    pending = [(tree, 0, 0)]  # A stack of nodes, each with its level and its parent's slot.
    while pending:
        node, level, parent_slot = pending.pop()
        label, children, words = node
        if level == len(level_widths):
            level_widths.append(0)
        slot = level_widths[level]
        level_widths[level] += 1

        is_childless = 0 if children else 1
        table += (_LABEL_IDS[label], level, slot, parent_slot, is_childless, first_pieces[words_so_far])
        words_so_far += len(words)
        for child in reversed(children):
            pending.append((child, level + 1, slot))
    return Nodes(np.array(table, np.int32), height=len(level_widths) - 1, width=max(level_widths))


def cut(tables: Sequence[np.ndarray], heights: Sequence[int]) -> CutTrees:
    """Cuts the tree in each table of `Nodes` at its height, all in one go."""
    column_count = len(_Columns._fields)
    all_nodes = np.concatenate(tables).reshape(-1, column_count)  # [node, column]
    node_counts = np.array([len(table) for table in tables]) // column_count
    row = np.arange(len(tables)).repeat(node_counts)
    row_heights = np.array(heights)

    kept = np.flatnonzero(_Columns(*all_nodes.T).level <= row_heights[row])
    nodes = _Columns(*all_nodes.take(kept, axis=0).T)  # `take` is several times faster than indexing.
    row = row[kept]

    is_leaf = (nodes.level == row_heights[row]) | (nodes.is_childless == 1)
    leaf_count = np.bincount(row[is_leaf], minlength=len(tables))
    return CutTrees(nodes, row, is_leaf, leaf_count)


def _strictly_rising(first_pieces: Int[np.ndarray, "batch leaves"]) -> Int[np.ndarray, "batch leaves"]:
    """Delays each leaf's start until it is after that of the leaf before.

    The gate passes one leaf a step, so a leaf without words takes a piece from those after it.

    >>> _strictly_rising(np.array([[0, 2, 2, 3, 7]])).tolist()
    [[0, 2, 3, 4, 7]]
    """
    # Numbers rise strictly if, less their places, they never fall.
    places = np.arange(first_pieces.shape[1])
    return np.maximum.accumulate(first_pieces - places, axis=1) + places

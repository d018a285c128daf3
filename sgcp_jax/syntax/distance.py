"""Tree edit distance with unit costs (Zhang and Shasha 1989), compiled, and lower bounds on it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
import zss
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree

_LETTERS = {label: chr(index) for index, label in enumerate(LABELS)}

# The rows of `Flat.nodes`.
_LABEL = 0
_LEFTMOST = 1  # The place of the node's leftmost leaf.


class Flat(NamedTuple):
    """A tree without its words, as the distance reads it. Labels are spelt with one character each."""

    preorder: str
    postorder: str
    nodes: np.ndarray  # A column for each node, in postorder, and the two rows that are named above.


def flatten(tree: Tree) -> Flat:
    """Returns a tree in the form that `edit_distance` and `lower_bounds` take."""
    preorder: list[str] = []
    postorder: list[str] = []
    leftmost: list[int] = []

    def visit(node: Tree) -> None:
        leftmost_leaf = len(postorder)
        preorder.append(_LETTERS[node.label])
        for child in node.children:
            visit(child)
        postorder.append(_LETTERS[node.label])
        leftmost.append(leftmost_leaf)

    visit(tree)
    labels = list(map(ord, postorder))
    return Flat("".join(preorder), "".join(postorder), np.array([labels, leftmost], np.int32))


def edit_distance(first: Flat, second: Flat) -> int:
    """Returns the fewest insertions, deletions and renamings of nodes that turn one tree into the other."""
    return _zhang_shasha(first.nodes, second.nodes)


def zss_distance(first: Tree, second: Tree) -> int:
    """Returns the same distance by the zss library, which is the reference, and far slower.

    >>> zss_distance(Tree("NP", (Tree("DT"), Tree("NN"))), Tree("NP", (Tree("NNS"),)))
    2
    """
    distance = zss.simple_distance(
        first,
        second,
        get_children=lambda node: node.children,
        get_label=lambda node: node.label,
        label_dist=lambda one, other: 0 if one == other else 1,
    )
    return int(distance)


def lower_bounds(rows: Sequence[Flat], columns: Sequence[Flat]) -> np.ndarray:
    """Returns, for each pair, a number that its distance is not below.

    An edit of a tree is an edit of its preorder and of its postorder, so the strings are at most as far apart.
    """
    scorer: Any = Levenshtein.distance
    return np.maximum(
        cdist([tree.preorder for tree in rows], [tree.preorder for tree in columns], scorer=scorer),
        cdist([tree.postorder for tree in rows], [tree.postorder for tree in columns], scorer=scorer),
    )


@numba.njit
def _zhang_shasha(first: np.ndarray, second: np.ndarray) -> int:
    rows = first.shape[1]
    columns = second.shape[1]
    # trees[i, j] is the distance between the subtrees at nodes i and j.
    trees = np.zeros((rows, columns), np.int32)
    # forests[i, j] is that between the nodes before i and those before j, in the subtrees at two key roots.
    forests = np.zeros((rows + 1, columns + 1), np.int32)
    column_roots = _key_roots(second[_LEFTMOST])
    for row_root in _key_roots(first[_LEFTMOST]):
        for column_root in column_roots:
            top = first[_LEFTMOST, row_root]
            left = second[_LEFTMOST, column_root]
            for j in range(left, column_root + 2):
                forests[top, j] = j - left
            for i in range(top, row_root + 1):
                forests[i + 1, left] = i + 1 - top
                for j in range(left, column_root + 1):
                    least = min(forests[i, j + 1], forests[i + 1, j]) + 1  # By deleting i or inserting j.
                    row_leaf = first[_LEFTMOST, i]
                    column_leaf = second[_LEFTMOST, j]
                    if row_leaf == top and column_leaf == left:  # Both forests are whole trees.
                        renaming = 0 if first[_LABEL, i] == second[_LABEL, j] else 1
                        least = min(least, forests[i, j] + renaming)
                        trees[i, j] = least
                    else:
                        least = min(least, forests[row_leaf, column_leaf] + trees[i, j])
                    forests[i + 1, j + 1] = least
    return trees[-1, -1]


@numba.njit
def _key_roots(leftmost: np.ndarray) -> list[int]:
    """Returns the highest node above each leftmost leaf, in postorder."""
    highest = np.zeros(len(leftmost), np.int64)
    for node in range(len(leftmost)):
        highest[leftmost[node]] = node
    return [node for node in range(len(leftmost)) if highest[leftmost[node]] == node]

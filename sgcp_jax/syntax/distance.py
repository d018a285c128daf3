"""Tree edit distance with unit costs (Zhang and Shasha 1989), compiled, and lower bounds on it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree

_LETTERS = {label: chr(index) for index, label in enumerate(LABELS)}


class Flat(NamedTuple):
    """A tree without its words, as the distance reads it. Labels are spelt with one character each."""

    preorder: str
    postorder: str
    nodes: np.ndarray  # Two rows, in postorder: each node's label, and the place of its leftmost leaf.


def flatten(tree: Tree) -> Flat:
    preorder: list[str] = []
    postorder: list[str] = []
    leftmost: list[int] = []

    def visit(node: Tree) -> None:
        first = len(postorder)
        preorder.append(_LETTERS[node.label])
        for child in node.children:
            visit(child)
        postorder.append(_LETTERS[node.label])
        leftmost.append(first)

    visit(tree)
    return Flat("".join(preorder), "".join(postorder), np.array([list(map(ord, postorder)), leftmost], np.int32))


def edit_distance(first: Flat, second: Flat) -> int:
    return _zhang_shasha(first.nodes, second.nodes)


def lower_bounds(rows: Sequence[Flat], columns: Sequence[Flat]) -> np.ndarray:
    """For each pair, a number that its distance is not below.

    An edit of a tree is an edit of its preorder and of its postorder, so the strings are at most as far apart.
    """
    scorer: Any = Levenshtein.distance
    return np.maximum(
        cdist([tree.preorder for tree in rows], [tree.preorder for tree in columns], scorer=scorer),
        cdist([tree.postorder for tree in rows], [tree.postorder for tree in columns], scorer=scorer),
    )


@numba.njit
def _zhang_shasha(first: np.ndarray, second: np.ndarray) -> int:
    rows, columns = first.shape[1], second.shape[1]
    trees = np.zeros((rows, columns), np.int32)
    forests = np.zeros((rows + 1, columns + 1), np.int32)
    column_roots = _key_roots(second[1])
    for row_root in _key_roots(first[1]):
        for column_root in column_roots:
            top, left = first[1, row_root], second[1, column_root]
            for j in range(left, column_root + 2):
                forests[top, j] = j - left
            for i in range(top, row_root + 1):
                forests[i + 1, left] = i + 1 - top
                for j in range(left, column_root + 1):
                    least = min(forests[i, j + 1], forests[i + 1, j]) + 1
                    if first[1, i] == top and second[1, j] == left:  # Both forests are whole trees.
                        least = min(least, forests[i, j] + (first[0, i] != second[0, j]))
                        trees[i, j] = least
                    else:
                        least = min(least, forests[first[1, i], second[1, j]] + trees[i, j])
                    forests[i + 1, j + 1] = least
    return trees[-1, -1]


@numba.njit
def _key_roots(leftmost: np.ndarray) -> list[int]:
    """The highest node above each leftmost leaf, in postorder."""
    highest = np.zeros(len(leftmost), np.int64)
    for node in range(len(leftmost)):
        highest[leftmost[node]] = node
    return [node for node in range(len(leftmost)) if highest[leftmost[node]] == node]

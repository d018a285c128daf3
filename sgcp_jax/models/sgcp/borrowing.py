"""Templates for training that are as imperfect as real exemplars: the trees of other sentences of a like shape."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from sgcp_jax.data.pairs import LENGTH_SLACK
from sgcp_jax.data.sample import sample
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.distance import flatten, lower_bounds
from sgcp_jax.syntax.tree import Tree

_LENDERS = 12_000  # As many as the paper chooses its exemplars from.


class Lenders:
    def __init__(self, parses: Iterable[str]) -> None:
        self._trees = [read_tree(parse) for parse in sample(parses, _LENDERS, seed=0)]
        self._flat = [flatten(tree) for tree in self._trees]
        self._lengths = np.array([len(tree.leaves()) for tree in self._trees])
        self._places = {tree: place for place, tree in enumerate(self._trees)}

    def nearest(self, pairs: Sequence[tuple[Tree, Tree]]) -> list[Tree]:
        """For each source and target, the tree of another sentence, with the target's words under its leaves.

        Nearness is the lower bound on the edit distance, which is enough here and takes far less time.
        """
        found, by_length = [target for _, target in pairs], defaultdict(list)
        for index, target in enumerate(found):
            by_length[len(target.leaves())].append(index)
        for length, indices in by_length.items():
            places = np.flatnonzero(abs(self._lengths - length) <= LENGTH_SLACK)
            bounds = lower_bounds([flatten(found[i]) for i in indices], [self._flat[place] for place in places])
            for index, row in zip(indices, bounds, strict=True):
                own = [self._places.get(tree, -1) for tree in pairs[index]]
                if (others := np.flatnonzero((places != own[0]) & (places != own[1]))).size:
                    found[index] = _with_words_of(self._trees[places[others[row[others].argmin()]]], found[index])
        return found


def _with_words_of(template: Tree, parse: Tree) -> Tree:
    """Aligns the two by their tags. A leaf may get several words, or none."""
    own, leaves = parse.leaves(), template.leaves()
    words: list[list[str]] = [[] for _ in leaves]
    for stretch in Levenshtein.opcodes([leaf.label for leaf in leaves], [leaf.label for leaf in own]):
        for offset, leaf in enumerate(own[stretch.dest_start : stretch.dest_end]):
            words[max(0, min(stretch.src_start + offset, stretch.src_end - 1))] += leaf.words
    remaining = iter(words)

    def filled(node: Tree) -> Tree:
        if node.children:
            return Tree(node.label, tuple(map(filled, node.children)))
        return Tree(node.label, words=tuple(next(remaining)))

    return filled(template)

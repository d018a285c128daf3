"""Templates for training that are as imperfect as real exemplars: the trees of other sentences of a like shape."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from jaxtyping import Int
from rapidfuzz.distance import Levenshtein

from sgcp_jax.data.pairs import LENGTH_SLACK
from sgcp_jax.data.sample import sample
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.distance import flatten, lower_bounds
from sgcp_jax.syntax.tree import Tree

_LENDERS = 12_000  # As many as the paper chooses its exemplars from.


class Lenders:
    """A sample of a corpus's parses, whose trees other sentences may borrow."""

    def __init__(self, parses: Iterable[str]) -> None:
        self._trees = [read_tree(parse) for parse in sample(parses, _LENDERS, seed=0)]
        self._flat_trees = [flatten(tree) for tree in self._trees]
        self._lengths = np.array([len(tree.leaves()) for tree in self._trees])
        self._ids = {tree: index for index, tree in enumerate(self._trees)}

    def nearest(self, pairs: Sequence[tuple[Tree, Tree]]) -> list[Tree]:
        """Returns for each source and target the tree of another sentence, with the target's words under its leaves.

        Nearness is the lower bound on the edit distance, which is enough here and takes far less time. A target
        keeps its own tree if no other sentence is of about its length.

        >>> source, target = read_tree("(S (NN rain) (VBD fell))"), read_tree("(S (PRP it) (VBD rained))")
        >>> [tree] = Lenders(["(S (PRP we) (VBD won) (. !))"]).nearest([(source, target)])
        >>> [(leaf.label, leaf.words) for leaf in tree.leaves()]
        [('PRP', ('it',)), ('VBD', ('rained',)), ('.', ())]
        """
        targets = [target for _, target in pairs]
        rows_by_length = defaultdict(list)
        for row, target in enumerate(targets):
            rows_by_length[len(target.leaves())].append(row)

        templates = list(targets)
        # Targets of one length have the same candidates, so their distances take one call.
        for length, rows in rows_by_length.items():
            candidates = np.flatnonzero(abs(self._lengths - length) <= LENGTH_SLACK)
            flat_targets = [flatten(targets[row]) for row in rows]
            flat_candidates = [self._flat_trees[index] for index in candidates]
            distances = lower_bounds(flat_targets, flat_candidates)  # [row, candidate]
            for row, distances_of_row in zip(rows, distances, strict=True):
                lender = self._nearest_other(pairs[row], candidates, distances_of_row)
                if lender is not None:
                    templates[row] = _with_words_of(lender, targets[row])
        return templates

    def _nearest_other(
        self,
        pair: tuple[Tree, Tree],
        candidates: Int[np.ndarray, " candidate"],
        distances: Int[np.ndarray, " candidate"],
    ) -> Tree | None:
        """Returns the nearest candidate that is neither of the pair's own trees, if there is one."""
        source, target = pair
        is_other = (candidates != self._ids.get(source, -1)) & (candidates != self._ids.get(target, -1))
        others = np.flatnonzero(is_other)
        if others.size == 0:
            return None
        nearest = others[distances[others].argmin()]
        return self._trees[candidates[nearest]]


def _with_words_of(template: Tree, parse: Tree) -> Tree:
    """Returns the template with the parse's words, aligned by their tags. A leaf may get several words, or none."""
    parse_leaves = parse.leaves()
    parse_tags = [leaf.label for leaf in parse_leaves]
    template_tags = [leaf.label for leaf in template.leaves()]

    words_by_leaf: list[list[str]] = [[] for _ in template_tags]
    for stretch in Levenshtein.opcodes(template_tags, parse_tags):
        # Words for which the stretch has no leaf join the leaf before them, or at the very start the first leaf.
        last_leaf = max(0, stretch.src_end - 1)
        for offset, leaf in enumerate(parse_leaves[stretch.dest_start : stretch.dest_end]):
            words_by_leaf[min(stretch.src_start + offset, last_leaf)] += leaf.words
    remaining = iter(words_by_leaf)

    def fill(node: Tree) -> Tree:
        if node.children:
            return Tree(node.label, tuple(map(fill, node.children)))
        return Tree(node.label, words=tuple(next(remaining)))

    return fill(template)

"""Templates for training that are as uneven as those written by hand."""

import random

from sgcp_jax.syntax.labels import CLAUSE_PARTS
from sgcp_jax.syntax.tree import Tree

# The chance that a ragged template leaves a phrase closed.
_CLOSED_CLAUSE_PARTS = 0.1
_CLOSED_OTHERS = 0.85
_OPEN_LEVELS = 2  # ROOT and the phrase below it are never closed.


def ragged(parse: Tree, rng: random.Random) -> Tree:
    """Returns the parse with some phrases closed, as in a template written by hand: mostly those that are no clause.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> parse = read_tree("(S (NP (DT the) (NN dog)) (VP (VBD ran)))")
    >>> [(leaf.label, leaf.words) for leaf in ragged(parse, random.Random(0)).leaves()]
    [('NP', ('the', 'dog')), ('VBD', ('ran',))]
    """

    def cut(node: Tree, level: int) -> Tree:
        if not node.children:
            return node
        chance = _CLOSED_CLAUSE_PARTS if node.label in CLAUSE_PARTS else _CLOSED_OTHERS
        if level >= _OPEN_LEVELS and rng.random() < chance:
            return node.pruned(0)
        return Tree(node.label, tuple(cut(child, level + 1) for child in node.children))

    return cut(parse, level=0)

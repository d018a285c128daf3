"""Changes to a training example that make it more like what users give: names to copy, and loose templates."""

import random
from collections.abc import Callable

from sgcp_jax.models.sgcp.inputs import Encoder
from sgcp_jax.syntax.labels import CLAUSE_PARTS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.placeholders import placeholder

_NAME_TAGS = frozenset(["NN", "NNS", "NNP", "NNPS", "JJ", "CD", "FW"])
_COMMON_PIECES = 900  # A word that is one of the first so many pieces is seldom a name.
_MASKED_SHARE = 0.6  # Of the words that might be names.
_CLOSED_CLAUSE_PARTS, _CLOSED_OTHERS = 0.1, 0.85


def masker(source: Tree, target: Tree, encoder: Encoder, rng: random.Random) -> Callable[[Tree], Tree]:
    """Puts placeholders for some numbers and rare nouns of both. Lower-cased corpora do not show which are names."""
    shared, masks = set(target.tokens()), dict[str, str]()
    for leaf in source.leaves():
        for word in leaf.words:
            if word in shared and word not in masks and leaf.label in _NAME_TAGS:
                ids = encoder.pieces([word]).ids
                is_rare = len(ids) > 1 or ids[0] >= _COMMON_PIECES
                if any(map(str.isdigit, word)) or (is_rare and rng.random() < _MASKED_SHARE):
                    masks[word] = placeholder(len(masks))

    def masked(node: Tree) -> Tree:
        return Tree(node.label, tuple(map(masked, node.children)), tuple(masks.get(word, word) for word in node.words))

    return masked if masks else lambda tree: tree


def ragged(parse: Tree, rng: random.Random) -> Tree:
    """The parse with some phrases left closed, as in a template written by hand: mostly those that are no clause."""

    def cut(node: Tree, level: int) -> Tree:
        rate = _CLOSED_CLAUSE_PARTS if node.label in CLAUSE_PARTS else _CLOSED_OTHERS
        if not node.children or (level > 1 and rng.random() < rate):
            return node.pruned(0)
        return Tree(node.label, tuple(cut(child, level + 1) for child in node.children))

    return cut(parse, 0)

"""Puts placeholders in a training example, so that the model learns to copy names."""

import random
from collections.abc import Callable

from sgcp_jax.models.sgcp.inputs import Encoder
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.placeholders import placeholder

_NAME_TAGS = frozenset(["NN", "NNS", "NNP", "NNPS", "JJ", "CD", "FW"])
_COMMON_PIECES = 900  # A word that is one of the first so many pieces is seldom a name.
_MASKED_SHARE = 0.6  # Of the words that might be names.


def masker(source: Tree, target: Tree, encoder: Encoder, rng: random.Random) -> Callable[[Tree], Tree]:
    """Returns a function that puts placeholders in a tree for some numbers and rare nouns of both sentences.

    Those words stand in for names, since lower-cased corpora do not show which words are names.
    """
    placeholders = _choose_placeholders(source, target, encoder, rng)
    if not placeholders:
        return lambda tree: tree

    def mask(node: Tree) -> Tree:
        children = tuple(map(mask, node.children))
        words = tuple(placeholders.get(word, word) for word in node.words)
        return Tree(node.label, children, words)

    return mask


def _choose_placeholders(source: Tree, target: Tree, encoder: Encoder, rng: random.Random) -> dict[str, str]:
    """Returns the placeholder of each word to be masked. They are numbered in the source's order."""
    target_words = set(target.tokens())
    placeholders: dict[str, str] = {}
    for leaf in source.leaves():
        if leaf.label not in _NAME_TAGS:
            continue
        for word in leaf.words:
            if word not in target_words or word in placeholders:
                continue
            is_number = any(map(str.isdigit, word))
            if is_number or (_is_rare(word, encoder) and rng.random() < _MASKED_SHARE):
                placeholders[word] = placeholder(len(placeholders))
    return placeholders


def _is_rare(word: str, encoder: Encoder) -> bool:
    ids = encoder.pieces([word]).ids
    return len(ids) > 1 or ids[0] >= _COMMON_PIECES

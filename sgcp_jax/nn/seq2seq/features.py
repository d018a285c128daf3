"""Describes words, trees and the nodes of graphs to the Transformer."""

from sgcp_jax.syntax.amr import Node
from sgcp_jax.syntax.tree import Tree

_GREATEST_COUNT = 12  # Greater depths, and greater numbers of closing brackets, share this one's feature.
_COMMON_NOUNS = {"NNP": "NN", "NNPS": "NNS"}


def plain_label(label: str) -> str:
    """Returns the label, or for a proper noun that of a common noun.

    Parsers find proper nouns by their capitals, so a model that knows only lower case does without them.

    >>> plain_label("NNP"), plain_label("VP")
    ('NN', 'VP')
    """
    return _COMMON_NOUNS.get(label, label)


def word_features(word: str) -> tuple[str, str]:
    """Returns a feature for the word and one for its ending, which still tells something of an unknown word.

    >>> word_features("walking"), word_features("1990s")
    (('word walking', 'ending ing'), ('word 1990s', 'ending 0'))
    """
    if any(map(str.isdigit, word)):
        ending = "0"
    elif word.isalpha():
        ending = word[-3:]
    else:
        ending = "-"
    return f"word {word}", f"ending {ending}"


def concept_spelling(node: Node) -> str:
    """Returns the token for a node that stands for no word of the sentence. It is never empty.

    >>> concept_spelling(Node(-1, "", "decide-01"))
    'decide'
    """
    return node.word.lower().strip() or "_"


def leaf_features(tree: Tree) -> list[tuple[str, ...]]:
    """Folds a tree's brackets into its leaves: for each, its label, its phrase, and what opens and closes there.

    >>> subject, verb = leaf_features(Tree("S", (Tree("NP"), Tree("VP", (Tree("VBD"),)))))
    >>> verb
    ('leaf VBD', 'under S VP', 'opens VP', 'joins S VP', 'closes 2', 'depth 2')
    """
    features: list[tuple[str, ...]] = []

    def visit(node: Tree, ancestors: tuple[str, ...], opened: int, closed: int) -> None:
        """Of the `ancestors`, the nearest `opened` begin where `node` begins, and the nearest `closed` end with it."""
        if not node.children:
            features.append(_features_of_leaf(node.label, ancestors, opened, closed))
            return
        path = (*ancestors, node.label)
        last = len(node.children) - 1
        for index, child in enumerate(node.children):
            opened_at_child = opened + 1 if index == 0 else 0
            closed_at_child = closed + 1 if index == last else 0
            visit(child, path, opened_at_child, closed_at_child)

    visit(tree, ancestors=(), opened=0, closed=0)
    return features


def _features_of_leaf(label: str, ancestors: tuple[str, ...], opened: int, closed: int) -> tuple[str, ...]:
    depth = len(ancestors)
    first_opened = depth - opened
    joint = max(0, first_opened - 1)  # The lowest ancestor that it shares with the leaf before, or else the root.
    return (
        f"leaf {plain_label(label)}",
        f"under {' '.join(ancestors[-2:])}",
        f"opens {' '.join(ancestors[first_opened:])}",
        f"joins {' '.join(ancestors[joint : joint + 2])}",
        f"closes {min(closed, _GREATEST_COUNT)}",
        f"depth {min(depth, _GREATEST_COUNT)}",
    )


def tree_tokens(node: Tree) -> list[str]:
    """Returns the tree as tokens, without words and with a label on each bracket.

    >>> tree_tokens(Tree("NP", (Tree("DT"), Tree("NN"))))
    ['(NP', 'DT', 'NN', ')NP']
    """
    if not node.children:
        return [plain_label(node.label)]
    tokens = [f"({node.label}"]
    for child in node.children:
        tokens += tree_tokens(child)
    tokens.append(f"){node.label}")
    return tokens

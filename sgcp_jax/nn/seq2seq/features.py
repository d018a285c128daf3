"""Describes words and trees to the Transformer."""

from sgcp_jax.syntax.tree import Tree

_DEEPEST = 12
_COMMON_NOUNS = {"NNP": "NN", "NNPS": "NNS"}


def plain_label(label: str) -> str:
    """Parsers find proper nouns by their capitals, so a model that knows only lower case does without them."""
    return _COMMON_NOUNS.get(label, label)


def word_features(word: str) -> tuple[str, str]:
    ending = "0" if any(map(str.isdigit, word)) else word[-3:] if word.isalpha() else "-"
    return f"word {word}", f"ending {ending}"


def leaf_features(tree: Tree) -> list[tuple[str, ...]]:
    """Folds a tree's brackets into its leaves: for each, its label, its phrase, and what opens and closes there."""
    found: list[tuple[str, ...]] = []

    def visit(node: Tree, above: tuple[str, ...], opened: int, closed: int) -> None:
        for index, child in enumerate(node.children):
            is_first, is_last = index == 0, index == len(node.children) - 1
            visit(child, (*above, node.label), (opened + 1) * is_first, (closed + 1) * is_last)
        if not node.children:
            outer = above[max(0, len(above) - opened - 1) :]
            found.append(
                (
                    f"leaf {plain_label(node.label)}",
                    f"under {' '.join(above[-2:])}",
                    f"opens {' '.join(above[len(above) - opened :])}",
                    f"joins {' '.join(outer[:2])}",
                    f"closes {min(closed, _DEEPEST)}",
                    f"depth {min(len(above), _DEEPEST)}",
                )
            )

    visit(tree, (), 0, 0)
    return found


def tree_tokens(node: Tree) -> list[str]:
    """Without words, and with a label on each bracket: `(NP DT NN )NP`."""
    if not node.children:
        return [plain_label(node.label)]
    return [f"({node.label}", *(token for child in node.children for token in tree_tokens(child)), f"){node.label}"]

"""How well a parse follows a template, from 0 to 1. It is far quicker than the tree edit distance."""

from rapidfuzz.distance import Levenshtein

from sgcp_jax.syntax.tree import Tree

_DISCOUNT = 0.7  # For each level down: the top of a tree matters most, and a parser is surest of it.
_RELATED_CREDIT = 0.5  # For labels that only begin alike, such as S and SBAR.


def adherence(parse: Tree, template: Tree) -> float:
    """Returns the weighted share of nodes that agree, with children aligned from the top down to the template's leaves.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> parse = read_tree("(S (NP (PRP It)) (VP (VBZ rains)) (. .))")
    >>> adherence(parse, read_tree("(S (NP) (VP) (.))"))
    1.0
    >>> round(adherence(parse, read_tree("(S (ADVP) (NP) (VP) (.))")), 2)
    0.82
    """
    agreed, total = _compare(parse, template)
    return agreed / total if total else 1.0


def _compare(node: Tree, wanted: Tree) -> tuple[float, float]:
    """Returns the weight of the nodes below these two that agree, and that of all the nodes compared."""
    if not wanted.children:
        return 0.0, 0.0
    agreed = 0.0
    total = 0.0
    alignment = Levenshtein.opcodes(_child_labels(node), _child_labels(wanted))
    for operation, start, end, wanted_start, wanted_end in alignment.as_list():
        total += max(end - start, wanted_end - wanted_start)
        children = node.children[start:end]
        wanted_children = wanted.children[wanted_start:wanted_end]
        for child, wanted_child in zip(children, wanted_children, strict=False):
            credit = 1.0 if operation == "equal" else _partial_credit(child.label, wanted_child.label)
            agreed_below, total_below = _compare(child, wanted_child)
            agreed += credit + _DISCOUNT * agreed_below
            total += _DISCOUNT * total_below
    return agreed, total


def _child_labels(node: Tree) -> list[str]:
    # Parsers take a lower-case "i" for a list's marker.
    return ["NP" if child.label == "LST" else child.label for child in node.children]


def _partial_credit(label: str, wanted_label: str) -> float:
    return _RELATED_CREDIT if label[0] == wanted_label[0] else 0.0

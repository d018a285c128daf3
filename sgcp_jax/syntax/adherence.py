"""How well a parse follows a template, from 0 to 1. It is far quicker than the tree edit distance."""

from rapidfuzz.distance import Levenshtein

from sgcp_jax.syntax.tree import Tree

_DISCOUNT = 0.7  # For each level down: the top of a tree matters most, and a parser is surest of it.


def adherence(parse: Tree, template: Tree) -> float:
    """The weighted share of nodes that agree, with children aligned from the top down to the template's leaves."""
    agreed, total = _compare(parse, template)
    return agreed / total if total else 1.0


def _compare(node: Tree, wanted: Tree) -> tuple[float, float]:
    if not wanted.children:
        return 0, 0
    agreed = total = 0.0
    labels = [list(map(_label, tree.children)) for tree in (node, wanted)]
    for _, start, end, wanted_start, wanted_end in Levenshtein.opcodes(*labels).as_list():
        total += max(end - start, wanted_end - wanted_start)
        for child, other in zip(node.children[start:end], wanted.children[wanted_start:wanted_end], strict=False):
            below = _compare(child, other)
            agreed += (_label(child) == _label(other) or (child.label[0] == other.label[0]) / 2) + _DISCOUNT * below[0]
            total += _DISCOUNT * below[1]
    return agreed, total


def _label(node: Tree) -> str:
    return "NP" if node.label == "LST" else node.label  # Parsers take a lower-case "i" for a list's marker.

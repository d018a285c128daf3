"""Fills a template's open phrases with those of a sentence's own parse."""

from collections import deque
from collections.abc import Iterator

from sgcp_jax.syntax.labels import PHRASES
from sgcp_jax.syntax.tree import Tree

Path = tuple[int, ...]  # From the root: the number of the child at each level.


def under_leaves(template: Tree, parse: Tree) -> Iterator[Tree]:
    """Yields the node of a parse at each leaf of a template that it fits.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> parse = read_tree("(S (NP (DT a) (NN dog)) (VP (VBD ran)))")
    >>> [node.tokens() for node in under_leaves(read_tree("(S (NP) (VP))"), parse)]
    [('a', 'dog'), ('ran',)]
    """
    if not template.children:
        yield parse
    for template_child, parse_child in zip(template.children, parse.children, strict=False):
        yield from under_leaves(template_child, parse_child)


def grafted(parse: Tree, template: Tree) -> Tree | None:
    """A whole parse without words, or None if `parse` lacks a phrase that the template needs.

    Each open phrase takes the highest unused one of its label, under a like parent if there is one, less what the
    others take. Modifiers of the main clause that are left over go to the end of the last verb phrase.
    """
    nodes, wanted, chosen = _from_the_top(parse), _from_the_top(template), list[Path]()
    for place, leaf in sorted(wanted.items()):
        if not leaf.children and leaf.label in PHRASES:
            fitting = (path for path, node in nodes.items() if node.label == leaf.label and node.children)
            free = [path for path in fitting if not any(_repeats(path, other, nodes) for other in chosen)]
            if not free:
                return None
            chosen.append(next((path for path in free if nodes[path[:-1]].label == wanted[place[:-1]].label), free[0]))

    def rest(path: Path) -> Tree | None:
        node = nodes[path]
        below = (rest((*path, index)) for index in range(len(node.children)) if (*path, index) not in chosen)
        children = tuple(filter(None, below))
        return Tree(node.label, children) if children or not node.children else None

    parts = list(map(rest, chosen))
    if None in parts:
        return None
    phrases = list(filter(None, parts))
    clause = None if (0,) in chosen else rest((0,))
    verbs = [index for index, phrase in enumerate(phrases) if phrase.label == "VP"]
    if clause and verbs:
        modifiers = tuple(node for node in clause.children if node.children and node.label not in ("NP", "VP"))
        phrases[verbs[-1]] = _ending_in(phrases[verbs[-1]], modifiers)
    waiting = iter(phrases)

    def fill(node: Tree) -> Tree:
        is_open = not node.children and node.label in PHRASES
        return next(waiting) if is_open else Tree(node.label, tuple(map(fill, node.children)))

    return fill(template)


def _from_the_top(parse: Tree) -> dict[Path, Tree]:
    nodes, waiting = {}, deque[tuple[Path, Tree]]([((), parse)])
    while waiting:
        path, node = waiting.popleft()
        nodes[path] = node
        waiting += (((*path, index), child) for index, child in enumerate(node.children))
    return nodes


def _repeats(path: Path, chosen: Path, nodes: dict[Path, Tree]) -> bool:
    """Whether it is a chosen phrase, or a part of one that has its label."""
    return path[: len(chosen)] == chosen and nodes[path].label == nodes[chosen].label


def _ending_in(phrase: Tree, more: tuple[Tree, ...]) -> Tree:
    *first, last = phrase.children
    if last.label == "VP":
        return Tree(phrase.label, (*first, _ending_in(last, more)))
    return Tree(phrase.label, (*first, last, *more))

"""Fills a template's open phrases with those of a sentence's own parse."""

from collections import deque
from collections.abc import Iterator

from sgcp_jax.syntax.labels import PHRASES
from sgcp_jax.syntax.tree import Tree

Path = tuple[int, ...]  # From the root: the number of the child at each level.

_MAIN_CLAUSE: Path = (0,)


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
    """Returns a whole parse without words, or None if `parse` lacks a phrase that the template needs.

    Each open phrase takes the highest unused one of its label, under a like parent if there is one, less what the
    others take. Modifiers of the main clause that are left over go to the end of the last verb phrase.

    >>> from sgcp_jax.syntax.brackets import read_tree, write_tree
    >>> parse = read_tree("(S (NP (PRP We)) (VP (VBD left) (ADVP (RB early))) (. .))")
    >>> write_tree(grafted(parse, read_tree("(S (ADVP) (NP) (VP) (.))")))
    '(ROOT (S (ADVP (RB)) (NP (PRP)) (VP (VBD)) (.)))'
    """
    nodes = _from_the_top(parse)
    chosen = _choose_phrases(nodes, _from_the_top(template))
    if chosen is None:
        return None

    phrases = []
    for path in chosen:
        phrase = _remainder(nodes[path], path, chosen)
        if phrase is None:
            return None
        phrases.append(phrase)

    if _MAIN_CLAUSE not in chosen:
        clause = _remainder(nodes[_MAIN_CLAUSE], _MAIN_CLAUSE, chosen)
        if clause is not None:
            _attach_modifiers(clause, phrases)
    return _filled(template, iter(phrases))


def _from_the_top(tree: Tree) -> dict[Path, Tree]:
    """Returns all the nodes by their paths, level by level."""
    nodes = {}
    waiting: deque[tuple[Path, Tree]] = deque([((), tree)])
    while waiting:
        path, node = waiting.popleft()
        nodes[path] = node
        for index, child in enumerate(node.children):
            waiting.append(((*path, index), child))
    return nodes


def _is_open(node: Tree) -> bool:
    return not node.children and node.label in PHRASES


def _choose_phrases(nodes: dict[Path, Tree], template_nodes: dict[Path, Tree]) -> list[Path] | None:
    """Returns a path in the parse for each open phrase from left to right, or None if there is none for one."""
    chosen: list[Path] = []
    for slot_path, slot in sorted(template_nodes.items()):
        if not _is_open(slot):
            continue
        fitting = [path for path, node in nodes.items() if node.label == slot.label and node.children]
        unused = [path for path in fitting if not _is_used(path, chosen, nodes)]
        if not unused:
            return None
        parent_label = _parent_label(slot_path, template_nodes)
        under_a_like_parent = (path for path in unused if _parent_label(path, nodes) == parent_label)
        chosen.append(next(under_a_like_parent, unused[0]))
    return chosen


def _parent_label(path: Path, nodes: dict[Path, Tree]) -> str:
    return nodes[path[:-1]].label


def _is_used(path: Path, chosen: list[Path], nodes: dict[Path, Tree]) -> bool:
    """Returns whether the node is a chosen phrase, or a part of one that has its label."""
    for other in chosen:
        is_inside = path[: len(other)] == other
        if is_inside and nodes[path].label == nodes[other].label:
            return True
    return False


def _remainder(node: Tree, path: Path, chosen: list[Path]) -> Tree | None:
    """Returns a node without its words and without the chosen phrases below it, or None if nothing is left."""
    children = []
    for index, child in enumerate(node.children):
        child_path = (*path, index)
        if child_path in chosen:
            continue
        remainder = _remainder(child, child_path, chosen)
        if remainder is not None:
            children.append(remainder)
    if node.children and not children:
        return None
    return Tree(node.label, tuple(children))


def _attach_modifiers(clause: Tree, phrases: list[Tree]) -> None:
    """Puts the modifiers in `clause` at the end of the last verb phrase in `phrases`, if there is one."""
    verb_phrases = [index for index, phrase in enumerate(phrases) if phrase.label == "VP"]
    if verb_phrases:
        last = verb_phrases[-1]
        modifiers = tuple(node for node in clause.children if node.children and node.label not in ("NP", "VP"))
        phrases[last] = _ending_in(phrases[last], modifiers)


def _ending_in(phrase: Tree, modifiers: tuple[Tree, ...]) -> Tree:
    """Returns a verb phrase with the modifiers at the end of its innermost verb phrase."""
    *earlier, last = phrase.children
    if last.label == "VP":
        return Tree(phrase.label, (*earlier, _ending_in(last, modifiers)))
    return Tree(phrase.label, (*earlier, last, *modifiers))


def _filled(template: Tree, phrases: Iterator[Tree]) -> Tree:
    """Returns the template with the next of `phrases` in the place of each open one."""
    if _is_open(template):
        return next(phrases)
    children = [_filled(child, phrases) for child in template.children]
    return Tree(template.label, tuple(children))

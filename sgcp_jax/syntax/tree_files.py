"""Finds the trees in a file, whether each has one line or is spread over several, as in a treebank."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree

_ROOT_START = re.compile(r"\(\s*(ROOT|TOP|S1)\b|\(\s*\(")


class TreeText(NamedTuple):
    """The text of one tree, which may yet prove to be broken, blank or a template's name."""

    line: int  # The number of its first line.
    text: str  # On one line.


def split_trees(lines: Iterable[str], expected_count: int | None = None) -> list[TreeText]:
    r"""Returns a file's trees.

    A file with one tree a line gives one for each line, even a blank or broken one, so that it stays aligned with
    other files. Blank lines only part the trees if some tree has several lines, or if that leaves `expected_count`.

    >>> split_trees(["(S", "  (NP) (VP))", "", "command"])
    [TreeText(line=1, text='(S (NP) (VP))'), TreeText(line=4, text='command')]
    >>> split_trees(["(S (NP", "", "(S (VP))"])
    [TreeText(line=1, text='(S (NP'), TreeText(line=2, text=''), TreeText(line=3, text='(S (VP))')]
    """
    single_lines = [TreeText(number, line) for number, line in enumerate(lines, 1)]
    groups = list(_grouped(single_lines))
    if any(len(group) > 1 and _is_tree(_joined(group).text) for group in groups):
        return [_joined(group) for group in groups]
    filled_lines = [line for line in single_lines if line.text.strip()]
    return filled_lines if len(filled_lines) == expected_count else single_lines


def treebank_trees(lines: Iterable[str]) -> Iterator[TreeText]:
    """Yields the trees of a file that is aligned with no other, so that its blank lines mean nothing."""
    return map(_joined, _grouped(TreeText(number, line) for number, line in enumerate(lines, 1)))


def _grouped(lines: Iterable[TreeText]) -> Iterator[list[TreeText]]:
    """Yields the lines of each tree. One that is never closed ends where the next begins, and so spoils no other."""
    tree: list[TreeText] = []
    depth = 0
    follows_blank = False
    for line in lines:
        if line.text.strip():
            if tree and (depth <= 0 or _begins_next_tree(line.text, tree, follows_blank)):
                yield tree
                tree = []
                depth = 0
            tree.append(line)
            depth += line.text.count("(") - line.text.count(")")
        follows_blank = not line.text.strip()
    if tree:
        yield tree


def _begins_next_tree(text: str, open_tree: list[TreeText], follows_blank: bool) -> bool:
    if _indent(text) > _indent(open_tree[0].text) or text.lstrip().startswith(")"):
        return False
    is_indented = _indent(open_tree[-1].text) > _indent(open_tree[0].text)
    has_closed_a_node = ")" in open_tree[0].text  # A tree that has lost its indents begins with a line like "(S".
    return follows_blank or is_indented or has_closed_a_node or _ROOT_START.match(text.lstrip()) is not None


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _joined(lines: list[TreeText]) -> TreeText:
    return TreeText(lines[0].line, " ".join(line.text.strip() for line in lines))


def _is_tree(text: str) -> bool:
    try:
        read_tree(text)
    except InputError:
        return False
    return True

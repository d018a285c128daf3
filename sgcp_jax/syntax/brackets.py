"""Reads and writes trees in bracket notation, in the spellings that treebanks, parsers and papers use."""

import dataclasses
import functools
import re

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.labels import LABELS, PHRASES, ROOT, TAGS
from sgcp_jax.syntax.tree import Tree

MAX_DEPTH = 200

_ITEM = re.compile(
    r"\(\s*([^\s()]*)"  # An opening bracket with its label.
    r"(?:\s+([^\s()]+)\))?"  # Most nodes hold just one word, and are one item with it and their closing bracket.
    r"|(\))"  # A closing bracket.
    r"|([^\s()]+)"  # A word.
)
_FUNCTION_TAG_START = re.compile(r"(?<=.)[-=|]")
_KNOWN = frozenset(LABELS)
_TAGS = frozenset(TAGS)
_ABOVE_TAGS = frozenset([ROOT, *PHRASES])
_TRACE = "-NONE-"
_ALIASES = {
    **dict.fromkeys(["", "TOP", "S1"], ROOT),
    **dict.fromkeys(['""', '"'], "''"),
    "LRB": "-LRB-",
    "RRB": "-RRB-",
    _TRACE: _TRACE,
}
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-"}
_UNESCAPES = {escape: bracket for bracket, escape in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_UNESCAPES), re.IGNORECASE)
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_EXAMPLE = "(ROOT (S (NP) (VP) (.)))"


def escape(word: str) -> str:
    """Returns the Treebank's spelling of a word, in which brackets have names.

    >>> escape("f(x)")
    'f-LRB-x-RRB-'
    """
    return word if word.isalnum() else word.translate(_ESCAPE_TABLE)


def unescape(word: str) -> str:
    """Returns a word with brackets in place of the Treebank's names for them, which may be in either case.

    >>> unescape("f-lrb-x-RRB-")
    'f(x)'
    """
    if "-" not in word:
        return word
    return _ESCAPED.sub(lambda match: _UNESCAPES[match.group().upper()], word)


@functools.lru_cache(maxsize=1024)
def read_label(spelling: str) -> str:
    """Returns the Treebank label that `spelling` stands for, less function tags and indices.

    >>> read_label("NP-SBJ-1"), read_label("top")
    ('NP', 'ROOT')
    """
    whole = spelling.upper()
    category = whole
    if function_tag := _FUNCTION_TAG_START.search(whole):
        category = whole[: function_tag.start()]
    for label in (whole, category):
        if label in _KNOWN or label in _ALIASES:
            return _ALIASES.get(label, label)
    raise InputError(f"{spelling[:40]!r} is not a Penn Treebank label. Use labels such as S, NP, VP, PP or NN.")


def write_tree(tree: Tree) -> str:
    """Returns a tree in brackets, on one line.

    >>> write_tree(Tree("NP", (Tree("PRP", words=("It",)),)))
    '(NP (PRP It))'
    """
    label, children, words = tree
    if len(words) == 1 and not children:  # Most nodes are like this, so it saves time.
        return f"({label} {escape(words[0])})"
    parts = [label, *map(write_tree, children), *map(escape, words)]
    return f"({' '.join(parts)})"


@dataclasses.dataclass(slots=True)
class _OpenNode:
    """A node whose closing bracket is still to come."""

    label: str  # As it is spelt in the text.
    children: list[Tree]
    words: list[str]


def read_tree(text: str) -> Tree:
    """Reads one parse or template, with or without words. The result always hangs from `ROOT`.

    >>> write_tree(read_tree("(s (NP-SBJ (PRP It)) (vp))"))
    '(ROOT (S (NP (PRP It)) (VP)))'
    """
    outside = _OpenNode("", [], [])  # It collects the whole trees.
    current = outside
    ancestors: list[_OpenNode] = []
    for label, only_word, closing, word in _ITEM.findall(text.strip().removesuffix("EOP")):
        if closing:
            if current is outside:
                raise InputError("the tree has a ')' too many. Balance its brackets.")
            node = _closed(current)
            current = ancestors.pop()
            current.children.append(node)
        elif word:
            if current is outside:
                raise InputError(f"{word[:40]!r} stands outside the tree's brackets. A tree looks like {_EXAMPLE}")
            current.words.append(word)
        elif len(ancestors) > MAX_DEPTH:
            raise InputError(f"the tree is nested more than {MAX_DEPTH} deep. Use a shallower one.")
        elif not only_word:
            ancestors.append(current)
            current = _OpenNode(label, [], [])
        elif label in _TAGS:  # The commonest item, which needs none of the checks.
            current.children.append(Tree(label, (), (unescape(only_word),)))
        else:
            current.children.append(_closed(_OpenNode(label, [], [only_word])))

    if ancestors:
        raise InputError(f"the tree lacks {len(ancestors)} closing ')'. Balance its brackets.")
    trees = outside.children
    if len(trees) != 1:
        raise InputError(f"found {len(trees)} trees where one is needed. A tree looks like {_EXAMPLE}")
    return _rooted(trees[0])


def _closed(node: _OpenNode) -> Tree:
    """Returns a finished node. One that holds only traces counts as a trace, which its parent leaves out."""
    label = read_label(node.label)
    if label == _TRACE:
        return Tree(_TRACE)
    if node.words:
        if node.children or (label in _ABOVE_TAGS and _are_labels(node.words)):
            raise InputError(f"{node.words[0][:40]!r} under {label} needs brackets of its own, as in {_EXAMPLE}")
        return Tree(label, words=tuple(map(unescape, node.words)))

    children = []
    has_a_root = False
    for child in node.children:
        if child.label == ROOT:
            has_a_root = True
        if child.label != _TRACE:
            children.append(child)
    if node.children and not children:
        return Tree(_TRACE)
    if not has_a_root:
        return Tree(label, tuple(children))
    if label == ROOT and len(children) == 1:
        return children[0]
    raise InputError(f"a bracket under {label} is unlabelled or a second root. Give it a phrase label.")


def _are_labels(words: list[str]) -> bool:
    """Returns whether the words are really labels that lack their brackets, as in `(S NP, VP)`."""
    spellings = " ".join(words).upper().replace(",", " ").split()
    return _KNOWN.issuperset(spellings)


def _rooted(tree: Tree) -> Tree:
    if tree.label == _TRACE or (tree.label == ROOT and not tree.children):
        raise InputError(f"the tree has nothing under its root. A tree looks like {_EXAMPLE}")
    return tree if tree.label == ROOT else Tree(ROOT, (tree,))

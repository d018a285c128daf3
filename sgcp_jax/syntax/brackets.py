"""Reads and writes trees in bracket notation, in the spellings that treebanks, parsers and papers use."""

import functools
import re

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.labels import LABELS, PHRASES, ROOT, TAGS
from sgcp_jax.syntax.tree import Tree

MAX_DEPTH = 200

# An opening bracket with its label, a closing one, or a word. Most nodes hold just one word, and are one item.
_ITEM = re.compile(r"\(\s*([^\s()]*)(?:\s+([^\s()]+)\))?|(\))|([^\s()]+)")
_KNOWN = frozenset(LABELS)
_TAGS = frozenset(TAGS)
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
    """The Treebank's spelling of a word, in which brackets have names."""
    return word if word.isalnum() else word.translate(_ESCAPE_TABLE)


def unescape(word: str) -> str:
    return _ESCAPED.sub(lambda match: _UNESCAPES[match[0].upper()], word) if "-" in word else word


@functools.lru_cache(maxsize=1024)
def read_label(spelling: str) -> str:
    """The Treebank label that `spelling` stands for, less function tags and indices (`NP-SBJ-1`)."""
    upper = spelling.upper()
    for label in (upper, re.split(r"(?<=.)[-=|]", upper)[0]):
        if label in _KNOWN or label in _ALIASES:
            return _ALIASES.get(label, label)
    raise InputError(f"{spelling[:40]!r} is not a Penn Treebank label. Use labels such as S, NP, VP, PP or NN.")


def write_tree(tree: Tree) -> str:
    label, children, words = tree
    if len(words) == 1 and not children:
        return f"({label} {escape(words[0])})"
    parts = [label, *map(write_tree, children), *map(escape, words)]
    return f"({' '.join(parts)})"


def read_tree(text: str) -> Tree:
    """Reads one parse or template, with or without words. The result always hangs from `ROOT`."""
    open_nodes: list[tuple[str, list[Tree], list[str]]] = []
    trees: list[Tree] = []
    siblings = trees
    for label, only_word, closing, word in _ITEM.findall(text.strip().removesuffix("EOP")):
        if closing:
            if not open_nodes:
                raise InputError("the tree has a ')' too many. Balance its brackets.")
            node = _node(*open_nodes.pop())
            siblings = open_nodes[-1][1] if open_nodes else trees
            siblings.append(node)
        elif word:
            if not open_nodes:
                raise InputError(f"{word[:40]!r} stands outside the tree's brackets. A tree looks like {_EXAMPLE}")
            open_nodes[-1][2].append(word)
        elif len(open_nodes) > MAX_DEPTH:
            raise InputError(f"the tree is nested more than {MAX_DEPTH} deep. Use a shallower one.")
        elif only_word:
            is_plain = label in _TAGS
            siblings.append(Tree(label, (), (unescape(only_word),)) if is_plain else _node(label, [], [only_word]))
        else:
            siblings = []
            open_nodes.append((label, siblings, []))
    if open_nodes:
        raise InputError(f"the tree lacks {len(open_nodes)} closing ')'. Balance its brackets.")
    if len(trees) != 1:
        raise InputError(f"found {len(trees)} trees where one is needed. A tree looks like {_EXAMPLE}")
    return _rooted(trees[0])


def _node(spelling: str, children: list[Tree], words: list[str]) -> Tree:
    """A finished node. One that holds only traces counts as a trace, which its parent leaves out."""
    label = read_label(spelling)
    if label == _TRACE:
        return Tree(_TRACE)
    if words and (children or (label in (ROOT, *PHRASES) and _are_labels(words))):
        raise InputError(f"{words[0][:40]!r} under {label} needs brackets of its own, as in {_EXAMPLE}")
    labels = [child.label for child in children]
    kept = [child for child in children if child.label != _TRACE] if _TRACE in labels else children
    if children and not kept:
        return Tree(_TRACE)
    if ROOT in labels:
        if label == ROOT and len(kept) == 1:
            return kept[0]
        raise InputError(f"a bracket under {label} is unlabelled or a second root. Give it a phrase label.")
    return Tree(label, tuple(kept), tuple(map(unescape, words)) if words else ())


def _are_labels(words: list[str]) -> bool:
    return _KNOWN.issuperset(" ".join(words).upper().replace(",", " ").split())


def _rooted(tree: Tree) -> Tree:
    if tree.label == _TRACE or (tree.label == ROOT and not tree.children):
        raise InputError(f"the tree has nothing under its root. A tree looks like {_EXAMPLE}")
    return tree if tree.label == ROOT else Tree(ROOT, (tree,))

"""Reads the SGCP authors' `-corenlp-opti` parses: a JSON object that maps each node to its children."""

import json
import re
from typing import Any

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import MAX_DEPTH, read_label, unescape
from sgcp_jax.syntax.labels import ROOT, TAGS
from sgcp_jax.syntax.tree import Tree


def undo_bpe(text: str) -> str:
    """Undoes the authors' BPE.

    >>> undo_bpe("two ta@@ ps")
    'two taps'
    """
    return text.replace("@@ ", "")


def read_opti(line: str) -> Tree:
    """Reads the parse on one line of the authors' files.

    >>> read_opti('{"ROOT": ["NP-1"], "NP-1": ["NNS-1"], "NNS-1": ["ta@@ ps"]}').tokens()
    ('taps',)
    """
    if not line.strip():
        raise InputError("the parse is empty, which marks a failure of the parser.")
    try:
        nodes = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the parse is not JSON ({error}).") from None
    if not isinstance(nodes, dict):
        raise InputError("the parse is not a JSON object.")
    return _build(ROOT, nodes, depth=0)


def _build(name: str, nodes: dict[str, Any], depth: int) -> Tree:
    """Returns the tree at the node called `name`, such as "NP-2", and takes its nodes out of `nodes`."""
    if depth > MAX_DEPTH:
        raise InputError(f"the parse is nested more than {MAX_DEPTH} deep.")
    children = nodes.pop(name, None)  # Popped, so that a cycle or a shared node is an error.
    if not isinstance(children, list) or not children or not all(isinstance(child, str) for child in children):
        raise InputError(f"the parse does not list the children of {name[:40]!r}.")
    label = read_label(re.sub(r"-\d+$", "", name))
    if label in TAGS:
        return Tree(label, words=tuple(unescape(undo_bpe(word)) for word in children))
    return Tree(label, tuple(_build(child, nodes, depth + 1) for child in children))

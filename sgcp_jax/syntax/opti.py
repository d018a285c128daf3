"""Reads the SGCP authors' `-corenlp-opti` parses: a JSON object that maps each node to its children."""

import json
import re

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import MAX_DEPTH, read_label, unescape
from sgcp_jax.syntax.labels import ROOT, TAGS
from sgcp_jax.syntax.tree import Tree


def undo_bpe(text: str) -> str:
    """Undoes the authors' BPE: `ta@@ ps` is `taps`."""
    return text.replace("@@ ", "")


def read_opti(line: str) -> Tree:
    if not line.strip():
        raise InputError("the parse is empty, which marks a failure of the parser.")
    try:
        nodes = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the parse is not JSON ({error}).") from None
    if not isinstance(nodes, dict):
        raise InputError("the parse is not a JSON object.")

    def build(name: str, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise InputError(f"the parse is nested more than {MAX_DEPTH} deep.")
        children = nodes.pop(name, None)  # Popped, so that a cycle or a shared node is an error.
        if not isinstance(children, list) or not children or not all(isinstance(c, str) for c in children):
            raise InputError(f"the parse does not list the children of {name[:40]!r}.")
        label = read_label(re.sub(r"-\d+$", "", name))
        if label in TAGS:
            return Tree(label, words=tuple(unescape(undo_bpe(word)) for word in children))
        return Tree(label, tuple(build(child, depth + 1) for child in children))

    return build(ROOT, 0)

"""The ten templates of SCPN (Iyyer et al. 2018), by readable names."""

import difflib
import re
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree


class Named(NamedTuple):
    """A template in brackets, with a sentence that has its shape."""

    brackets: str
    example: str


NAMED = {
    "statement": Named("(S (NP) (VP) (.))", "The shop closes at six."),
    "command": Named("(S (VP) (.))", "Close the door."),
    "noun-phrase": Named("(NP (NP) (.))", "A fine day for a walk."),
    "fragment": Named("(FRAG (SBAR) (.))", "Because it was late."),
    "two-clauses": Named("(S (S) (,) (CC) (S) (.))", "It was late, so we left."),
    "list-item": Named("(S (LST) (VP) (.))", "1) Close the door."),
    "wh-question": Named("(SBARQ (WHADVP) (SQ) (.))", "How do I close the door?"),
    "phrase-first": Named("(S (PP) (,) (NP) (VP) (.))", "In the evening, the shop closes."),
    "adverb-first": Named("(S (ADVP) (NP) (VP) (.))", "Sometimes the shop closes early."),
    "clause-first": Named("(S (SBAR) (,) (NP) (VP) (.))", "Because it was late, we left."),
}


def read_template(text: str) -> Tree:
    """Reads a tree in brackets, or the name of one.

    >>> read_template("command") == read_template("(S (VP) (.))")
    True
    """
    name = text.strip().lower().replace("_", "-")
    if name in NAMED:
        return read_tree(NAMED[name].brackets)
    if re.fullmatch(r"[a-z-]{1,40}", name):
        similar = difflib.get_close_matches(name, NAMED, n=1)
        guess = f" Did you mean {similar[0]!r}?" if similar else ""
        raise InputError(f"there is no template called {name!r}.{guess} `sgcp templates` lists the names.")
    return read_tree(text)

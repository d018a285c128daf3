"""The ten templates of SCPN (Iyyer et al. 2018), by readable names."""

import difflib
import re
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree


class Named(NamedTuple):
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
    """A tree in brackets, or the name of one."""
    name = text.strip().lower().replace("_", "-")
    if name in NAMED:
        return read_tree(NAMED[name].brackets)
    if re.fullmatch(r"[a-z-]{1,40}", name):
        guess = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(name, NAMED, 1))
        raise InputError(f"there is no template called {name!r}.{guess} `sgcp templates` lists the names.")
    return read_tree(text)

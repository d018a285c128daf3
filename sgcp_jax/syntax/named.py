"""The shapes that have names: the ten templates of SCPN (Iyyer et al. 2018), and four rewrites that are no tree."""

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
# Each with a sentence that it has made.
REWRITES = {
    "passive": "The onions were chopped by the chef.",
    "active": "The chef chopped the onions.",
    "clause-last": "We left because it was late.",
    "split": "It was late. So we left.",
}
NAMES = (*NAMED, *REWRITES)


def as_a_name(text: str) -> str:
    """Returns a text as a name is spelt: in lower case, with hyphens between its words."""
    return "-".join(text.lower().replace("_", " ").split())


def read_name(text: str) -> str | None:
    """Returns the name that a text spells, in any case, or None if the text is more like a tree than a name.

    >>> read_name("Clause_last"), read_name("(S (VP) (.))")
    ('clause-last', None)
    """
    name = as_a_name(text)
    if name in NAMES:
        return name
    if not re.fullmatch(r"[a-z-]{1,40}", name):
        return None
    similar = difflib.get_close_matches(name, NAMES, n=1)
    guess = f" Did you mean {similar[0]!r}?" if similar else ""
    raise InputError(f"there is no template called {name!r}.{guess} `sgcp templates` lists the names.")


def read_template(text: str) -> Tree:
    """Reads a tree in brackets, or the name of one.

    >>> read_template("command") == read_template("(S (VP) (.))")
    True
    """
    name = read_name(text)
    if name in REWRITES:
        raise InputError(f"{name!r} is a rewrite by rule, and stands for no one tree. Give a tree in brackets.")
    return read_tree(NAMED[name].brackets if name else text)

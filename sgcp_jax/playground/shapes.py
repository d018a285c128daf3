"""Tells an exemplar from a name or a tree, which are typed into the same box."""

import difflib
import re

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.labels import PHRASES, ROOT
from sgcp_jax.syntax.named import NAMES, as_a_name

_LEAST_LIKENESS = 0.7  # Of a few words to a name, for them to count as that name misspelt.
_LABEL = "|".join([ROOT, *PHRASES])
# A bracket that opens on a label, or a label that opens the text and is followed by a bracket or another label.
_TREE = re.compile(rf"\(\s*(?:{_LABEL})\s*[()]|^\(\s*[^\s()]*\s*\(|^(?:{_LABEL})(?:\s*[()]|\s+(?:{_LABEL})\b)")


def shape_argument(typed: str) -> dict[str, str]:
    """Returns the keyword argument of `paraphrase` for what was typed.

    >>> shape_argument("S (NP) (VP))"), shape_argument("Why not?")
    ({'template': 'S (NP) (VP))'}, {'like': 'Why not?'})
    """
    typed = typed.strip()
    if not typed:
        return {}
    if _TREE.search(typed) or (typed.startswith("(") and typed.split()[0].isupper()):
        return {"template": typed}

    name = as_a_name(typed)
    if name in NAMES:
        return {"template": name}
    nearest = difflib.get_close_matches(name.removesuffix("-voice"), NAMES, n=1, cutoff=_LEAST_LIKENESS)
    if nearest and re.fullmatch(r"[a-z-]+", name):
        raise InputError(f"no shape is called {typed!r}. Did you mean {nearest[0]!r}? The list above has them all.")
    return {"like": typed}

"""Takes the inflection off verbs and plural nouns, and puts on the one that a Treebank tag asks for."""

import functools
import itertools
from collections.abc import Mapping, Sequence

from sgcp_jax.syntax.tree import Tree

_CLASSES = {**dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"], "VERB"), "NNS": "NOUN"}
_AUXILIARIES = frozenset(["be", "have", "do"])  # Their forms depend on more than the tag, so each is a word of its own.
_BEFORE_A_PARTICIPLE = frozenset(["be", "is", "are", "was", "were", "been", "being"])


def base_forms(parse: Tree) -> list[str]:
    """In lower case. A word that the dictionary lacks is its own."""
    return [_base_form(word.lower(), leaf.label) for leaf in parse.leaves() for word in leaf.words]


@functools.lru_cache(maxsize=200_000)
def _base_form(word: str, tag: str) -> str:
    import lemminflect  # Its tables are slow to load.

    if tag not in _CLASSES or not word.isalpha():
        return word
    base = lemminflect.getAllLemmas(word, _CLASSES[tag]).get(_CLASSES[tag], [word])[0]
    return word if base in _AUXILIARIES else base


def inflected(base: str, tag: str, seen: Mapping[str, str]) -> str:
    """`seen` has the forms that the word had in the source, by their tags. They are kept wherever they may fit."""
    if tag in seen:
        return seen[tag]
    if tag in _CLASSES and (form := _inflection(base, tag)):
        return form
    return seen.get("VBG", base) if tag == "NN" else next(iter(seen.values()), base)


def with_participles(words: Sequence[str], source: Sequence[str]) -> list[str]:
    """Mends "was gave" to "was given", unless the source has those words side by side."""
    mended, known = list(words), set(itertools.pairwise(source))
    for place, pair in enumerate(itertools.pairwise(words), 1):
        if pair[0] in _BEFORE_A_PARTICIPLE and pair not in known:
            base = _base_form(pair[1], "VBD")
            if pair[1] == _inflection(base, "VBD") and base not in ("get", pair[1]):  # "Got" may be a participle.
                mended[place] = _inflection(base, "VBN") or pair[1]
    return mended


@functools.lru_cache(maxsize=200_000)
def _inflection(base: str, tag: str) -> str | None:
    import lemminflect

    forms = lemminflect.getInflection(base, tag, inflect_oov=False) if base.isalpha() else ()
    return forms[0] if forms and base not in _AUXILIARIES and forms[0].isalpha() else None

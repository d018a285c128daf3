"""Takes the inflection off verbs and plural nouns, and puts on the one that a Treebank tag asks for."""

import functools
import itertools
from collections.abc import Mapping, Sequence

from sgcp_jax.syntax.tree import Tree

_CLASSES = {**dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"], "VERB"), "NNS": "NOUN"}
_AUXILIARIES = frozenset(["be", "have", "do"])  # Their forms depend on more than the tag, so each is a word of its own.
_BEFORE_A_PARTICIPLE = frozenset(["be", "is", "are", "was", "were", "been", "being"])


def base_forms(parse: Tree) -> list[str]:
    """Returns the base form of each word, in lower case. A word that the dictionary lacks stays as it is."""
    forms = []
    for leaf in parse.leaves():
        for word in leaf.words:
            forms.append(_base_form(word.lower(), leaf.label))
    return forms


def inflected(base: str, tag: str, seen: Mapping[str, str]) -> str:
    """Returns the form of `base` that a tag asks for.

    `seen` has the forms that the word had in the source, by their tags. They are kept wherever they may fit.

    >>> inflected("write", "NN", seen={"VBG": "writing"})
    'writing'
    """
    if tag in seen:
        return seen[tag]
    if tag in _CLASSES and (form := _inflection(base, tag)):
        return form
    if tag == "NN":
        return seen.get("VBG", base)
    return next(iter(seen.values()), base)


def with_participles(words: Sequence[str], source: Sequence[str]) -> list[str]:
    """Mends "was gave" to "was given", unless the source has those words side by side."""
    source_pairs = set(itertools.pairwise(source))
    mended = list(words)
    for place, (previous, word) in enumerate(itertools.pairwise(words), start=1):
        if previous in _BEFORE_A_PARTICIPLE and (previous, word) not in source_pairs:
            mended[place] = _as_participle(word)
    return mended


def _as_participle(word: str) -> str:
    """Returns the participle for a past tense, and any other word as it is."""
    base = _base_form(word, "VBD")
    is_past_tense = word == _inflection(base, "VBD") and word != base
    if is_past_tense and base != "get":  # "Got" may be a participle.
        return _inflection(base, "VBN") or word
    return word


@functools.lru_cache(maxsize=200_000)
def _base_form(word: str, tag: str) -> str:
    import lemminflect  # Its tables are slow to load.

    if tag not in _CLASSES or not word.isalpha():
        return word
    word_class = _CLASSES[tag]
    lemmas = lemminflect.getAllLemmas(word, word_class).get(word_class, [word])
    base = lemmas[0]
    return word if base in _AUXILIARIES else base


@functools.lru_cache(maxsize=200_000)
def _inflection(base: str, tag: str) -> str | None:
    import lemminflect

    if base in _AUXILIARIES or not base.isalpha():
        return None
    forms = lemminflect.getInflection(base, tag, inflect_oov=False)
    if forms and forms[0].isalpha():
        return forms[0]
    return None

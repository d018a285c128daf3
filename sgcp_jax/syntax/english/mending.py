"""Supplies the brackets that a parser has left out. The chart parser decides on each span alone, so it may."""

import itertools

from sgcp_jax.syntax.english.phrases import is_verb, labels, text
from sgcp_jax.syntax.tree import Tree

_TAKING_NOUNS = ("S", "SQ", "VP", "PP")
_DAYS = ("yesterday", "today", "tomorrow", "tonight")
_IN_A_NOUN_PHRASE = ("DT", "PRP$", "JJ", "CD", "NN", "NNS", "NNP", "NNPS")


def mended(node: Tree) -> Tree:
    """Returns a tree over the same words, in which nouns have their phrase and conjuncts are alike.

    >>> from sgcp_jax.syntax.brackets import read_tree, write_tree
    >>> write_tree(mended(read_tree("(VP (VBD saw) (PRP it) (CC and) (VP (VBD left)))").children[0]))
    '(VP (VP (VBD saw) (NP (PRP it))) (CC and) (VP (VBD left)))'
    """
    if not node.children:
        return node
    parts = list(map(mended, node.children))
    if node.label in _TAKING_NOUNS:
        parts = _with_noun_phrases(parts)
    if node.label == "VP":
        parts = _with_verb_phrases(parts)
    if node.label == "VP" and labels(parts[-2:]) == ["IN", "NP"] and text(parts[-2]) == "by":
        parts[-2:] = [Tree("PP", tuple(parts[-2:]))]
    if node.label == "S" and _opens_with_a_day(parts[0]):
        day, *subject = parts[0].children
        parts[:1] = [Tree("NP", (day,)), Tree("NP", tuple(subject))]
    is_unwrapped = labels(parts[-2:]) == ["NP", "VP"] and len(parts) > 2
    follows_a_clause = node.label == "S" and parts[0].label == "S" and "CC" in labels(parts)
    if is_unwrapped and (node.label == "SBAR" or follows_a_clause):
        parts[-2:] = [Tree("S", tuple(parts[-2:]))]
    return node._replace(children=tuple(parts))


def _opens_with_a_day(phrase: Tree) -> bool:
    """Tells whether a phrase is like "Yesterday Anna", and not like "yesterday's news" or "tomorrow night"."""
    if phrase.label != "NP" or len(phrase.children) < 2:
        return False
    day, following, *_ = phrase.children
    return text(day) in _DAYS and following.label in ("NNP", "PRP", "DT", "PRP$")


def _with_noun_phrases(parts: list[Tree]) -> list[Tree]:
    mended_parts = []
    for is_nominal, group in itertools.groupby(parts, key=lambda part: part.label in _IN_A_NOUN_PHRASE):
        run = list(group)
        if is_nominal and run[-1].label.startswith("NN") and len(run) > 1:
            mended_parts.append(Tree("NP", tuple(run)))
        else:
            mended_parts += [Tree("NP", (part,)) if part.label == "PRP" else part for part in run]
    return mended_parts


def _with_verb_phrases(parts: list[Tree]) -> list[Tree]:
    """Makes a phrase of the first verb of "sold jets and hired pilots", wherever the second one has been hung."""
    last = parts[-1]
    if last.label == "NP" and labels(last.children) == ["NP", "CC", "VP"]:
        parts = [*parts[:-1], *last.children]
    if is_verb(parts[0]) and labels(parts[-2:]) == ["CC", "VP"] and "VP" not in labels(parts[:-1]):
        return [Tree("VP", tuple(parts[:-2])), *parts[-2:]]
    return parts

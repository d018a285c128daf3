"""Exchanges "the castle's owner" and "the owner of the castle"."""

from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    labels,
    last_word,
    nodes,
    preposition_object,
    replaced,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.tree import Tree

# Nouns for a part or a property, or for one who stands in some relation. These go either way.
_RELATIONAL = word_set(
    """name owner author director manager founder leader capital population size weight height length width depth
    price cost value status address location title colour color history future origin safety security roof
    door entrance centre center surface edge cover screen battery ending result success failure popularity design
    temperature source budget website behaviour behavior condition content opening arrival decision"""
)
_DEFINITE = word_set("the my your our his her their this")
_LONGEST_OWNER = 3  # In words.


def possessive_shift(sentence: Sentence) -> Words:
    """Turns "The roof of the church leaks." into "The church's roof leaks.", and the other way round."""
    if any(text(leaf) == "'s" and leaf.label != "POS" for leaf in sentence.body.leaves()):
        raise NotApplicableError("a new 's would be taken for its verb")
    for phrase in nodes(sentence.body):
        if phrase.label == "NP" and (shifted := _with_owner_first(phrase) or _with_owner_last(phrase)):
            return sentence.ended(replaced(sentence.body, phrase, shifted))
    raise NotApplicableError("it names no owner that could move")


def _with_owner_first(phrase: Tree) -> Words:
    if labels(phrase.children) != ["NP", "PP"]:
        return []
    owned, of_owner = phrase.children
    owner = preposition_object(of_owner)
    if owner is None or first_word(of_owner) != "of" or first_word(owned) != "the" or not _is_relational(owned):
        return []
    is_definite = first_word(owner) in _DEFINITE or nouns.is_name(owner)
    is_one_thing = owner.leaves()[-1].label in ("NN", "NNP") and not last_word(owner).endswith(("s", "ing"))
    if not is_definite or not is_one_thing or len(owner.tokens()) > _LONGEST_OWNER:
        return []
    return words_of(owner, "'s", list(owned.tokens()[1:]))


def _with_owner_last(phrase: Tree) -> Words:
    """A bare name stays, since "the number of Tom" is not English."""
    if len(phrase.children) < 2 or has_clause(phrase):
        return []
    owner, *owned = phrase.children
    if owner.leaves()[-1].label != "POS" or first_word(owner) not in _DEFINITE or not _is_relational(owned[-1]):
        return []
    return words_of("the", owned, "of", list(owner.tokens()[:-1]))


def _is_relational(phrase: Tree) -> bool:
    return phrase.tokens()[-1].islower() and nouns.singular(last_word(phrase)) in _RELATIONAL

"""Changes the order of what follows a verb: two objects, or an object and a particle."""

import dataclasses

from sgcp_jax.models.rewrites import lexicon
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns, particles, times
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    labels,
    leaf,
    preposition_object,
    text,
    word_set,
)
from sgcp_jax.syntax.tree import Tree

_LONGEST_MOVED = 5  # In words. A longer phrase is at home at the end.
# What can be given to someone only in a manner of speaking: "give me a call".
_NOT_HANDED_OVER = word_set(
    """call ring hand lift ride break chance minute moment second headache hug kiss look try idea example hint clue
    update star point rating push shock bath time way truth favour favor lesson"""
)
_PLACES = word_set("online offline abroad overseas outside inside")  # The parser may take one for an object.


def dative_shift(sentence: Sentence) -> Words:
    """Turns "She gave Tom the keys." into "She gave the keys to Tom.", and the other way round."""
    clause = sentence.clause()
    verb = clause.verb.lemma
    if clause.is_passive or len(clause.rest) < 2 or verb not in lexicon.GIVING | lexicon.PROCURING:
        raise NotApplicableError("its verb has no two objects")
    first, second, *later = clause.rest
    if text(first) == "me" and clause.mood == "command" and verb in ("give", "show", "get", "find"):
        raise NotApplicableError("what it asks for may be no thing to hand over")
    if any(first_word(part) in ("by", "from", "for", "to", "of", "about", "back") for part in later):
        raise NotApplicableError("the phrase after its objects may belong to the second")
    preposition = "to" if verb in lexicon.GIVING else "for"

    if labels([first, second]) == ["NP", "NP"] and _may_shift(second, first) and verb != "tell":
        rest = (second, leaf("IN", preposition), first, *later)
    elif (receiver := preposition_object(second)) and first_word(second) == preposition and _may_shift(first, receiver):
        if first.label != "NP" or nouns.is_pronoun(first) or not _is_surely_a_person(receiver):
            raise NotApplicableError("its objects cannot change places")
        rest = (receiver, first, *later)
    else:
        raise NotApplicableError("its objects cannot change places")
    return sentence.ended(dataclasses.replace(clause, rest=rest).words())


def particle_shift(sentence: Sentence) -> Words:
    """Turns "Turn off the light." into "Turn the light off.", and the other way round."""
    clause = sentence.clause()
    if clause.is_passive or sorted(labels(clause.rest[:2])) != ["NP", "PRT"]:
        raise NotApplicableError("its verb has no object and particle")
    first, second, *later = clause.rest
    particle = first if first.label == "PRT" else second
    patient = second if first.label == "PRT" else first
    is_separable = (clause.verb.lemma, text(particle)) in particles.SEPARABLE
    is_light = nouns.is_pronoun(patient) or nouns.head(patient).label == "DT" or text(patient) in _PLACES
    if not is_separable or is_light or has_clause(*later) or not _is_short(patient) or times.is_time(patient):
        raise NotApplicableError("its particle cannot move")
    if later and (later[0].label == "NP" or first_word(later[0]) in ("of", "to", "from")):
        raise NotApplicableError("its particle cannot move")
    return sentence.ended(dataclasses.replace(clause, rest=(second, first, *later)).words())


def _may_shift(thing: Tree, receiver: Tree) -> bool:
    is_thing = nouns.singular(nouns.head_word(thing)) not in _NOT_HANDED_OVER and not times.is_time(thing)
    return is_thing and _is_short(thing) and _is_short(receiver) and nouns.is_person(receiver)


def _is_surely_a_person(phrase: Tree) -> bool:
    """A name will not do, since "sent it to Paris" is not "sent Paris it"."""
    return not nouns.is_name(phrase) or nouns.gendered_pronoun(phrase) is not None


def _is_short(phrase: Tree) -> bool:
    return len(phrase.tokens()) <= _LONGEST_MOVED and not has_clause(phrase) and "," not in phrase.tokens()

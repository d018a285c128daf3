"""Moves that each suit one kind of statement, and change what it opens with."""

import dataclasses

from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import Words, first_word, has_clause, lowered, text, word_set, words_of
from sgcp_jax.syntax.english.verbs import Form, spelt
from sgcp_jax.syntax.tree import Tree

_INDEFINITE = word_set("a an some several no something someone somebody nothing nobody many")
# After "is", these say where something is, or that it is there at all.
_OF_PRESENCE = word_set("in on at under behind missing wrong available left open stuck pending")
_DEFINITE = word_set("the my our your")
_POINTING_BACK = word_set("same his her its their")


def there_first(sentence: Sentence) -> Words:
    """Turns "Two pages are missing." into "There are two pages missing."."""
    clause, subject = _plain_statement(sentence)
    be, *later = [spelt(verb, clause.agreement) for verb in clause.verbs]
    predicate = words_of(later, clause.rest)
    is_counted = subject.leaves()[0].label == "CD" and nouns.agreement(subject) == Agreement.PLURAL
    is_indefinite = (first_word(subject) in _INDEFINITE or is_counted) and not has_clause(subject)
    is_under_way = len(later) == 1 and clause.verb.form == Form.GERUND
    is_present = is_under_way or not _OF_PRESENCE.isdisjoint(predicate[:1])
    if clause.verbs[0].lemma != "be" or clause.adverbs or not is_indefinite or not is_present:
        raise NotApplicableError("it does not say that something is there")
    return sentence.ended("there", be, subject, predicate)


def never_first(sentence: Sentence) -> Words:
    """Turns "I have never seen it." into "Never have I seen it."."""
    clause, subject = _plain_statement(sentence)
    is_an_experience = clause.verbs[0].form != Form.PRESENT or clause.verbs[0].lemma == "have"
    has_never = text(clause.adverbs) in ("never", "never once", "rarely", "seldom")
    if not has_never or not is_an_experience or not nouns.is_person(subject) or {",", "so"} & set(lowered(clause.rest)):
        raise NotApplicableError("it does not say what someone has never done")
    return sentence.ended(clause.adverbs, dataclasses.replace(clause, mood="question", adverbs=()).words())


def identity_reversed(sentence: Sentence) -> Words:
    """Turns "Lima is the capital of Peru." into "The capital of Peru is Lima."."""
    clause, subject = _plain_statement(sentence)
    if clause.verb.lemma != "be" or not clause.rest or any(part.label != "PP" for part in clause.rest[1:]):
        raise NotApplicableError("it does not say that two things are one")
    other = Tree("NP", clause.rest)
    is_named = first_word(subject) in _DEFINITE or nouns.is_name(subject) or subject.label in ("S", "SBAR")
    is_described = first_word(other) in _DEFINITE and nouns.head(other).label.startswith("NN")
    words = lowered(subject, other)
    if clause.rest[0].label != "NP" or not is_named or not is_described or {",", *_POINTING_BACK} & set(words):
        raise NotApplicableError("it does not say that two things are one")
    reversed_clause = dataclasses.replace(clause, subject=other, agreement=nouns.agreement(other), rest=(subject,))
    return sentence.ended(reversed_clause.words())


def _plain_statement(sentence: Sentence) -> tuple[Clause, Tree]:
    """Returns a statement that opens with its subject and has no "not", and that subject."""
    clause = sentence.clause()
    if (
        clause.subject is None
        or clause.mood != "statement"
        or clause.opening
        or clause.early_adverbs
        or clause.negation
    ):
        raise NotApplicableError("it is no plain statement")
    return clause, clause.subject

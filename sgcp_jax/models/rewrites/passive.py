"""Makes an active clause passive."""

import dataclasses
import itertools
from collections.abc import Sequence

from sgcp_jax.models.rewrites import lexicon
from sgcp_jax.models.rewrites.scope import check_reference, check_scope
from sgcp_jax.models.rewrites.sentence import Sentence, on_each_clause
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    labels,
    leaf,
    lowered,
    preposition_object,
    text,
    word_set,
)
from sgcp_jax.syntax.english.verbs import Form, Verb, read_verb
from sgcp_jax.syntax.tree import Tree

_NO_OBJECT = "its verb has no object that could become the subject"
_IDIOMS = word_set(
    """take_place take_part make_sense take_care take_time make_friends lose_weight shake_hands take_turns take_effect
    catch_fire lose_consciousness give_birth make_way keep_track change_hands take_off make_it"""
)
_NEGATIVE_FOR = {"any": "no", "anything": "nothing", "anyone": "no one", "anybody": "nobody"}
_MOST_NATURAL_VERBS = 2
_LONG_AGENT = 6  # In words. A longer one comes after all the other phrases.


def passive(sentence: Sentence) -> Words:
    """Turns "The chef chopped the onions." into "The onions were chopped by the chef."."""
    return on_each_clause(sentence, _made_passive)


def natural_passive(sentence: Sentence) -> Words:
    """Is `passive`, unless that would be strained, as "by me" is."""
    clause = sentence.clause()
    if clause.subject is None or nouns.is_pronoun(clause.subject) or clause.asks_for_subject:
        raise NotApplicableError("its passive would be strained")
    if clause.verb.lemma in lexicon.STRAINED_IN_THE_PASSIVE or len(clause.verbs) > _MOST_NATURAL_VERBS:
        raise NotApplicableError("its passive would be strained")
    patient, later = patient_and_rest(clause)
    is_short = len(later) <= 1 and all(len(part.tokens()) <= _LONG_AGENT for part in (clause.subject, patient, *later))
    is_simple = "," not in lowered(sentence.body) and not has_clause(clause.subject, *clause.rest)
    is_cut = bool(later) and first_word(later[0]) in ("of", "without", "while", "a")
    if not is_short or not is_simple or is_cut or text(clause.subject) in nouns.INDEFINITE_PRONOUNS:
        raise NotApplicableError("its passive would be strained")
    return passive(sentence)


def _made_passive(clause: Clause) -> Clause:
    """Returns the passive of a clause, with its subject after "by"."""
    if clause.is_passive:
        raise NotApplicableError("it is passive already")
    if clause.subject is None:
        raise NotApplicableError("a command has no passive")
    if text(clause.subject) == "there":
        raise NotApplicableError(_NO_OBJECT)
    patient, remaining = patient_and_rest(clause)
    clause, patient = _with_negation_in(patient, clause)
    assert clause.subject is not None
    check_reference(first=clause.subject, second=patient)
    check_scope(clause, first=clause.subject, second=patient)

    question_phrase = None if patient is clause.question_phrase else clause.question_phrase
    agent: tuple[Tree, ...] = (leaf("IN", "by"), nouns.in_object_case(clause.subject))
    if clause.asks_for_subject:
        question_phrase = clause.subject
        agent = agent[:1]
    subject = nouns.in_subject_case(patient)
    *auxiliaries, verb = clause.verbs
    return dataclasses.replace(
        clause,
        subject=subject,
        agreement=nouns.agreement(subject),
        question_phrase=question_phrase,
        verbs=(*auxiliaries, Verb("be", verb.form), verb.as_form(Form.PARTICIPLE)),
        rest=_with_agent(remaining, Tree("PP", agent)),
    )


def patient_and_rest(clause: Clause) -> tuple[Tree, list[Tree]]:
    """Returns the phrase that a passive would have as its subject, and what would stay behind the verb."""
    verb = clause.verb.lemma
    rest = list(clause.rest)
    if rest and (noun := preposition_object(rest[0])) and f"{verb} {first_word(rest[0])}" in lexicon.PREPOSITIONAL:
        return noun, [Tree("PRT", rest[0].children[:-1]), *rest[1:]]
    if verb in lexicon.NO_PASSIVE and not (rest and rest[0].label == "PRT" and verb in ("look", "think", "let")):
        raise NotApplicableError(f"the verb {verb!r} has no passive here")

    particles = [rest.pop(0)] if rest and rest[0].label == "PRT" else []
    if not rest or rest[0].label != "NP" or times.says_when(rest[0]):
        return _asked_object(clause), list(clause.rest)
    if _has_a_second_verb(verb, rest):
        raise NotApplicableError("its object goes with a second verb")
    rest[:1] = _with_receiver_apart(rest[0], verb)
    patient = rest.pop(0)
    if not _can_be_a_subject(patient, verb):
        raise NotApplicableError(_NO_OBJECT)
    if clause.question_phrase is not None and clause.question_phrase.label == "WHNP" and not _is_stranded(rest):
        raise NotApplicableError(_NO_OBJECT)

    has_second_object = bool(rest) and rest[0].label == "NP" and not times.is_time(rest[0])
    if has_second_object and verb not in lexicon.GIVING | lexicon.PROCURING | lexicon.NAMING:
        raise NotApplicableError("its object could not be made out")
    if has_second_object and verb in lexicon.PROCURING:
        return rest[0], [*particles, Tree("PP", (leaf("IN", "for"), patient)), *rest[1:]]
    return patient, [*particles, *rest]


def _has_a_second_verb(verb: str, rest: Sequence[Tree]) -> bool:
    """Finds the "run" of "made the team run", even if the parser took it for a noun, and "promised him to come"."""
    if verb == "promise":
        return has_clause(*rest[1:])
    leaves = [leaf for part in rest for leaf in part.leaves()]
    return verb in lexicon.WITH_A_BARE_INFINITIVE and any(
        _may_do_something(before) and read_verb(text(word), [Form.BASE]) and word.label.startswith(("VB", "NN"))
        for before, word in itertools.pairwise(leaves)
    )


def _may_do_something(word: Tree) -> bool:
    return word.label == "PRP" or (word.label.startswith("NN") and (nouns.is_person(word) or text(word) == "team"))


def _with_receiver_apart(patient: Tree, verb: str) -> Sequence[Tree]:
    """Takes "to the jury" off "the photographs", after a verb that calls for it."""
    is_mass = labels(patient.children) == ["NP", "PP"] and labels(patient.children[0].leaves()) in (["NN"], ["NNS"])
    if is_mass and first_word(patient.children[1]) in ("in", "on", "at"):  # "Grow lavender on these slopes".
        return patient.children
    has_receiver = labels(patient.children) == ["NP", "PP"] and first_word(patient.children[1]) in (
        "to",
        "into",
        "onto",
    )
    return patient.children if has_receiver and verb in lexicon.GIVING | lexicon.MOVING else [patient]


def _asked_object(clause: Clause) -> Tree:
    """Returns the "what" of "What did she cook?"."""
    asked = clause.question_phrase
    if asked is None or asked.label != "WHNP" or has_clause(*clause.rest) or _is_stranded(list(clause.rest)):
        raise NotApplicableError(_NO_OBJECT)
    if times.is_time(asked) or clause.verb.lemma == "do":
        raise NotApplicableError(_NO_OBJECT)
    return asked


def _is_stranded(rest: list[Tree]) -> bool:
    return any(part.label == "PP" and len(part.tokens()) == 1 for part in rest)


def _can_be_a_subject(patient: Tree, verb: str) -> bool:
    noun = nouns.singular(nouns.head_word(patient))
    is_measure = verb in lexicon.ALSO_WITH_A_MEASURE and (noun in lexicon.MEASURES or nouns.head(patient).label == "CD")
    is_period = times.is_time(patient) and verb not in ("spend", "set", "choose", "change", "extend", "miss", "waste")
    is_idiom = text(patient) == "home" or f"{verb} {text(nouns.core(patient))}" in _IDIOMS
    return not (is_measure or is_period or is_idiom)


def _with_negation_in(patient: Tree, clause: Clause) -> tuple[Clause, Tree]:
    """Turns "not ... any errors" into "no errors", since "any" cannot come before its negation."""
    first, *later = patient.tokens()
    if not clause.negation or first.lower() not in _NEGATIVE_FOR or clause.mood == "question":
        return clause, patient
    return dataclasses.replace(clause, negation=""), patient.with_words([_NEGATIVE_FOR[first.lower()], *later])


def _with_agent(rest: list[Tree], agent: Tree) -> tuple[Tree, ...]:
    """Puts the agent after the phrases that might otherwise seem to belong to it, and before times and clauses."""
    is_long = len(agent.tokens()) > _LONG_AGENT or has_clause(agent)

    def comes_first(part: Tree) -> bool:
        is_outer = times.says_when(part) or first_word(part) in ("because", "despite", "without", "due", "for")
        return part.label != "," and not has_clause(part) and (is_long or not is_outer)

    before = list(itertools.takewhile(comes_first, rest))
    return (*before, agent, *rest[len(before) :])

"""Makes a passive clause active."""

import dataclasses

from sgcp_jax.models.rewrites import lexicon
from sgcp_jax.models.rewrites.scope import check_reference, check_scope
from sgcp_jax.models.rewrites.sentence import Sentence, on_each_clause
from sgcp_jax.syntax.english import nouns, particles, times
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    first_words,
    has_clause,
    labels,
    last_words,
    lowered,
    preposition_object,
    right_edge,
    text,
    without_commas,
    word_set,
)
from sgcp_jax.syntax.tree import Tree

_ORDERING = ("sort", "order", "rank", "group", "list", "arrange", "classify", "filter", "measure", "pay")
_NO_AGENT = "it does not say by whom or by what"
_CHANGING_BY_AN_AMOUNT = word_set("raise cut reduce increase lower extend delay shorten multiply divide")
_WITH_A_MARGIN = word_set("beat defeat win lose elect pass approve reject outnumber sell buy")
_BODIES = word_set("council company team crew staff police army government bank firm committee family hotel")


def active(sentence: Sentence) -> Words:
    """Turns "He was chosen by the coach." into "The coach chose him."."""
    return on_each_clause(sentence, _made_active)


def _made_active(clause: Clause) -> Clause:
    if not clause.is_passive or clause.subject is None:
        raise NotApplicableError("it is not passive")
    agent, rest = _agent_and_rest(clause)
    if clause.verb.lemma in lexicon.WITH_A_BARE_INFINITIVE and rest and labels(rest[0].leaves()[:2]) == ["TO", "VB"]:
        rest[0] = last_words(rest[0], len(rest[0].tokens()) - 1)
    check_scope(clause, first=clause.subject, second=agent)
    if first_word(agent) not in ("his", "her", "their"):  # "Her uncle met Ann" is as clear as its passive.
        check_reference(first=clause.subject, second=agent)
    if text(clause.subject) == "it" and rest and rest[-1].label == "SBAR" and first_word(rest[-1]) == "that":
        patient = None  # "It was decided by the board that ...".
    else:
        patient = nouns.in_object_case(clause.subject)

    question_phrase = clause.question_phrase
    if agent.label == "WHNP":
        question_phrase = None
    if clause.asks_for_subject:
        question_phrase = clause.subject
        patient = None
    subject = nouns.in_subject_case(agent)
    *auxiliaries, be, participle = clause.verbs
    return dataclasses.replace(
        clause,
        subject=subject,
        agreement=nouns.agreement(subject),
        question_phrase=question_phrase,
        verbs=(*auxiliaries, participle.as_form(be.form)),
        rest=_with_object(participle.lemma, rest, patient),
    )


def _agent_and_rest(clause: Clause) -> tuple[Tree, list[Tree]]:
    """Returns the phrase after "by" that says who did it, and the other parts after the verb."""
    rest = [piece for part in clause.rest for piece in _with_agent_apart(part)]
    asked = clause.question_phrase
    if asked is not None and asked.label == "WHPP" and first_word(asked) == "by":
        return asked.children[-1], rest
    for place, part in enumerate(rest):
        if part.label == ",":
            break
        others = rest[:place] + rest[place + 1 :]
        if text(part) == "by" and asked is not None and asked.label == "WHNP":
            return asked, others
        agent = preposition_object(part)
        if agent is not None and first_word(part) == "by" and _can_act(agent, part, clause.verb.lemma):
            return agent, others
    raise NotApplicableError(_NO_AGENT)


def _with_agent_apart(part: Tree) -> list[Tree]:
    """Frees a phrase with "by" from the phrase on whose end a parser has hung it, and from a place that hangs on it."""
    agent = preposition_object(part) if first_word(part) == "by" else None
    later_labels = labels(agent.children) if agent else []
    if agent and (later_labels == ["NP", "S"] or (later_labels == ["NP", "PP"] and _is_occasion(agent.children[1]))):
        return [Tree("PP", (part.children[0], agent.children[0])), agent.children[1]]
    _whole, *edge = right_edge(part)
    for node in edge:
        if node.label == "SBAR" or "," in lowered(part):
            break
        if node.label == "PP" and first_word(node) == "by" and agent is None:
            return [first_words(part, len(part.tokens()) - len(node.tokens())), node]
    return [part]


def _is_occasion(phrase: Tree) -> bool:
    noun_phrase = preposition_object(phrase)
    is_placed = noun_phrase is not None and first_word(phrase) in ("in", "at", "on", "with")
    return noun_phrase is not None and is_placed and nouns.singular(nouns.head_word(noun_phrase)) in lexicon.OCCASIONS


def _can_act(agent: Tree, phrase: Tree, verb: str) -> bool:
    """Tells an agent from a time, a means, an amount and a place, which "by" also brings."""
    noun = nouns.singular(nouns.head_word(agent))
    leaves = nouns.core(agent).leaves()
    is_bare = not any(leaf.label in ("DT", "PRP$", "CD", "POS", "NNS") for leaf in leaves)
    is_amount = noun in lexicon.MEASURES or (nouns.head(agent).label == "CD" and len(agent.children) < 2)
    is_amount |= leaves[0].label == "$" or (verb in _CHANGING_BY_AN_AMOUNT and noun in ("third", "half", "quarter"))
    is_criterion = (verb in _ORDERING and is_bare) or (verb in ("know", "call") and noun in ("name", "nickname"))
    is_amount |= noun in lexicon.MARGINS and verb in _WITH_A_MARGIN
    is_place = verb in lexicon.PLACING and noun in lexicon.PLACES
    is_place |= verb in lexicon.LEAVING and first_word(agent) == "the" and not _may_be_people(agent)
    is_place |= verb in lexicon.HOLDING and noun in lexicon.HANDLES and first_word(agent) != "a"
    return not (times.says_when(phrase) or (is_bare and noun in lexicon.MEANS) or is_amount or is_criterion or is_place)


def _may_be_people(phrase: Tree) -> bool:
    return nouns.is_person(phrase) or nouns.head_word(phrase) in _BODIES


def _with_object(verb: str, rest: list[Tree], patient: Tree | None) -> tuple[Tree, ...]:
    """Puts the object after the verb. It follows the verb's own preposition, and a noun follows a particle."""
    if patient is None:
        return tuple(rest)
    patient = patient._replace(children=patient.children[:-1]) if patient.tokens()[-1] == "," else patient
    first = text(rest[0]) if rest else ""
    is_particle = bool(rest) and ((verb, first) in particles.SEPARABLE or rest[0].label == "PRT")
    is_preposition = f"{verb} {first}" in lexicon.PREPOSITIONAL or (
        bool(rest) and rest[0].label == "PP" and first.isalpha()
    )
    if is_preposition or (is_particle and not nouns.is_pronoun(patient)):
        return (rest[0], patient, *rest[1:])
    has_aside = len(without_commas(patient.children)) < len(patient.children) and has_clause(patient)
    return (patient, *([Tree(",", words=(",",))] if has_aside and rest else []), *rest)

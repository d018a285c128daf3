"""Moves a clause that is the subject to the end, with "it" in its place, and the other way round."""

import dataclasses

from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    is_verb,
    leaf,
    lowered,
    right_edge,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.verbs import Form, read_verb, spelt
from sgcp_jax.syntax.tree import Tree

# What may be said of doing something.
_JUDGEMENTS = word_set(
    """easy hard difficult impossible important essential dangerous safe fun expensive cheap illegal legal rude useful
    useless pointless risky wrong unwise wise tiring nice simple easier harder cheaper safer vital healthy tricky"""
)
_NO_SUBJECT_CLAUSE = "its subject is no clause, and stands for none"


def extraposition(sentence: Sentence) -> Words:
    """Turns "Learning French is hard." into "It is hard to learn French.", and the other way round."""
    clause = sentence.clause()
    if clause.subject is None or clause.question_phrase is not None or not clause.rest:
        raise NotApplicableError(_NO_SUBJECT_CLAUSE)
    moved = _with_clause_first(clause) if text(clause.subject) == "it" else _with_clause_last(clause, clause.subject)
    return sentence.ended(moved.words())


def _with_clause_last(clause: Clause, subject: Tree) -> Clause:
    it = Tree("NP", (leaf("PRP", "it"),))
    if has_clause(*clause.rest) or subject.label not in ("S", "SBAR"):
        raise NotApplicableError(_NO_SUBJECT_CLAUSE)
    if first_word(subject) not in ("that", "to", "whether"):
        gerund = read_verb(first_word(subject), [Form.GERUND])
        if gerund is None or text(clause.rest[-1].leaves()[-1]) not in _JUDGEMENTS:
            raise NotApplicableError(_NO_SUBJECT_CLAUSE)
        subject = _flat(["to", gerund.lemma, *subject.tokens()[1:]])
    return dataclasses.replace(clause, subject=it, agreement=Agreement.SINGULAR, rest=(*clause.rest, subject))


def _with_clause_first(clause: Clause) -> Clause:
    words = words_of(clause.rest)
    start = words.index("to") if "to" in words else 0
    if clause.verb.lemma != "be" or not start or words[start - 1].lower() not in _JUDGEMENTS or "too" in words[:start]:
        raise NotApplicableError(_NO_SUBJECT_CLAUSE)
    infinitive = next((node for node in right_edge(clause.rest[-1]) if len(node.tokens()) == len(words) - start), None)
    verb = read_verb(words[start + 1].lower(), [Form.BASE]) if infinitive and start + 1 < len(words) else None
    if infinitive is None or verb is None or _must_stay_last(infinitive):
        raise NotApplicableError(_NO_SUBJECT_CLAUSE)
    subject = _flat([spelt(verb.as_form(Form.GERUND), Agreement.SINGULAR), *words[start + 2 :]])
    return dataclasses.replace(clause, subject=subject, rest=(_flat(words[:start]),))


def _must_stay_last(infinitive: Tree) -> bool:
    """In "it is easy to use" the pronoun is its object. A second verb or a clause would make the subject too heavy."""
    _to, _verb, *later = infinitive.leaves()
    if not later or later[-1].label in ("IN", "TO", "RP") or "than" in lowered(later):
        return True
    return any(is_verb(word) or word.label == "CC" for word in later)


def _flat(words: Words) -> Tree:
    return Tree("X", tuple(leaf("XX", word) for word in words))

"""Says in another way how sure the speaker is, or that something is still to happen."""

import dataclasses
import re

from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import Words, has_clause, lowered, text, words_of
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import Form, Verb, spelt
from sgcp_jax.syntax.tree import Tree

_SEEMING = re.compile(r"it (?:(?:seems|appears)(?: that| like| as if| as though)?|looks (?:like|as if|as though))")
_MAYBE = re.compile(r"(?:maybe|perhaps)(?: ,)?")
_COMMENTING = re.compile(r"i (?:know|suppose|hear|assume|(?:am|'m) (?:pretty |quite )?(?:sure|afraid))(?: that)?")


def raised_subject(sentence: Sentence) -> Words:
    """Turns "It seems that he has left." into "He seems to have left."."""
    clause = _statement_after(_SEEMING, sentence)
    return sentence.ended(_behind(clause, Verb("seem", Form.PRESENT), Verb("to", Form.TO)).words())


def possibility(sentence: Sentence) -> Words:
    """Turns "Maybe she knows." into "She may know."."""
    clause = _statement_after(_MAYBE, sentence)
    return sentence.ended(_behind(clause, Verb("may", Form.MODAL)).words())


def comment_last(sentence: Sentence) -> Words:
    """Turns "I suppose we have no choice." into "We have no choice, I suppose."."""
    _statement_after(_COMMENTING, sentence)
    statement = words_of(sentence.phrases_after(_COMMENTING))
    comment = [word for word in words_of(sentence.body)[: -len(statement)] if word != "that"]
    return sentence.ended(statement, ",", comment)


def yet_to(sentence: Sentence) -> Words:
    """Turns "My card hasn't arrived yet." into "My card has yet to arrive."."""
    clause = sentence.clause()
    have, *later = clause.verbs
    is_perfect = have.lemma == "have" and bool(later) and later[0].form == Form.PARTICIPLE
    has_yet = lowered(clause.rest)[-1:] == ["yet"] or text(clause.early_adverbs, clause.adverbs) in ("yet", "still")
    if clause.mood != "statement" or not (is_perfect and clause.negation and has_yet) or has_clause(*clause.rest):
        raise NotApplicableError("it does not say what has not happened yet")
    verbs = [spelt(verb, clause.agreement) for verb in (later[0].as_form(Form.BASE), *later[1:])]
    rest = [word for word in words_of(clause.rest) if word != "yet"]
    return sentence.ended(clause.opening, clause.subject, spelt(have, clause.agreement), "yet", "to", verbs, rest)


def _statement_after(opening: re.Pattern[str], sentence: Sentence) -> Clause:
    parts = sentence.phrases_after(opening)
    while len(parts) == 1 and parts[0].label in ("S", "SBAR"):
        parts = list(parts[0].children)
    clause = read_clause(Tree("S", tuple(parts)))
    is_plain = clause.mood == "statement" and not clause.opening and "," not in lowered(parts)
    if not is_plain or sentence.stop == "?" or text(clause.subject).startswith(("wh", "how")):
        raise NotApplicableError("no plain statement follows its opening")
    return clause


def _behind(clause: Clause, *new_verbs: Verb) -> Clause:
    """Returns the clause with new verbs before its own. A past becomes a perfect, as in "may have left"."""
    first, *later = clause.verbs
    if first.form == Form.MODAL or clause.negation or clause.adverbs or clause.early_adverbs:
        raise NotApplicableError("its verb cannot follow another")
    own_verbs = [first.as_form(Form.BASE)]
    if first.form == Form.PAST:
        own_verbs = [Verb("have", Form.BASE), first.as_form(Form.PARTICIPLE)]
    return dataclasses.replace(clause, verbs=(*new_verbs, *own_verbs, *later))

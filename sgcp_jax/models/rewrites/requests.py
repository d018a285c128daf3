"""Says a command as a wish for its result."""

import re

from sgcp_jax.models.rewrites.openings import WANTING
from sgcp_jax.models.rewrites.passive import patient_and_rest
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    labels,
    last_word,
    lowered,
    nodes,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import Form, spelt
from sgcp_jax.syntax.tree import Tree

# What one asks to have done to a thing. Advice such as "enjoy your meal" is no such request.
_SERVICES = word_set(
    """add remove delete cancel change set reset update put move transfer send book reserve schedule turn switch close
    open lock unlock block unblock freeze activate deactivate replace refund renew print play rate pay order deliver
    fix repair clean wash rename save clear raise lower increase reduce stop start restart pause resume translate
    convert check confirm forward email mail ship pack wrap sign copy upload download install erase disable enable mute
    connect disconnect create include place list note read skip shuffle charge return share sort empty fill write
    reactivate unfreeze restore reverse verify identify track link"""
)
# What one may say that one wants to do, and yet leave to the hearer. "I want to read it" asks for nothing.
_ON_AN_ACCOUNT = word_set(
    """cancel change reset update transfer close freeze unfreeze block unblock activate reactivate deactivate renew
    replace refund delete remove verify link increase lower reverse restore"""
)
_ASKING_THE_HEARER = re.compile(rf"(?:can|could|would|will) you(?: please)?(?! play| read| write)|{WANTING} you to")
_WANTING_TO = re.compile(f"{WANTING} to")
_LONGEST_OBJECT = 7  # In words. After a longer one, the participle is hard to find.


def wish(sentence: Sentence) -> Words:
    """Turns "Add milk to my list." into "I'd like milk added to my list."."""
    clause = _command_in(sentence)
    verb = clause.verb.lemma
    is_plain = not clause.negation and not clause.adverbs and text(clause.opening) in ("", "please", "please ,")
    if clause.mood != "command" or not is_plain or len(clause.verbs) > 1 or verb not in _SERVICES:
        raise NotApplicableError("it does not ask for something to be done")
    patient, rest = patient_and_rest(clause)
    while rest and _describes_the_object(rest[0], verb):
        patient = Tree("NP", (patient, rest.pop(0)))

    is_about_hearer = not {"you", "your", "yourself"}.isdisjoint(lowered(clause.rest))
    is_heavy = len(patient.tokens()) > _LONGEST_OBJECT or has_clause(patient)
    holds_the_amount = verb in ("rate", "pay", "charge") and "CD" in labels(patient.leaves())
    is_light = last_word(patient) in ("me", "us", verb) or nouns.head(patient).label == "DT"
    may_cut_a_title = bool(rest) and patient.tokens()[-1].istitle() and any(map(str.istitle, words_of(rest)[:2]))
    is_misdivided = (bool(rest) and first_word(rest[0]) in ("of", ",")) or _has_a_target(patient, verb)
    if is_about_hearer or is_heavy or holds_the_amount or is_light or may_cut_a_title or is_misdivided:
        raise NotApplicableError("its object cannot come before the verb")
    participle = spelt(clause.verb.as_form(Form.PARTICIPLE), Agreement.SINGULAR)
    closing = [",", "please"] if clause.opening or sentence.closing else []
    return words_of("I", "'d", "like", patient, participle, rest, closing, "." if sentence.stop else None)


def _command_in(sentence: Sentence) -> Clause:
    """Returns the main clause, or what it asks for if it opens with "Can you", "I want to" or the like."""
    for opening, verbs in ((_ASKING_THE_HEARER, _SERVICES), (_WANTING_TO, _ON_AN_ACCOUNT)):
        if opening.match(text(sentence.body)):
            command = read_clause(Tree("S", tuple(sentence.phrases_after(opening))))
            if command.verb.lemma in verbs:
                return command
    return sentence.clause()


def _has_a_target(patient: Tree, verb: str) -> bool:
    """Tells whether the parser has put the "to 4" of "set the volume to 4", or a "for an hour", inside the object."""
    phrases = [node for node in nodes(patient) if node.label == "PP"]
    if verb == "play":  # A title may hold any phrase, but "on" mostly says where to play it.
        return "on" in map(first_word, phrases)
    return any(first_word(phrase) == "to" or times.is_time(phrase.children[-1]) for phrase in phrases)


def _describes_the_object(part: Tree, verb: str) -> bool:
    """In "play the song by Adele" the phrase says which song, and behind the participle it would say who plays."""
    preposition = first_word(part) if part.label == "PP" else ""
    if verb in ("cancel", "confirm", "check", "change"):
        return preposition in ("at", "for", "on", "with", "of")
    return preposition == "by" or (preposition == "from" and verb in ("play", "add"))

"""Makes a direct question of a request for information."""

import dataclasses
import re

from sgcp_jax.models.rewrites.openings import ASKING, POLITELY, WANTING
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import Words, first_word, labels, lowered, text, word_set, words_of
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import Form, Verb, spelt

_TELLING = re.compile(rf"{POLITELY}tell me|{WANTING} to know")
_ASKING_FOR_A_FACT = re.compile(rf"{ASKING.pattern}|{POLITELY}(?:(?:give|get) me|show(?: me)?|find)")
_ASKING_ABOUT = re.compile(rf"(?:please )?tell me(?= about)|{WANTING} to (?:know|learn|hear)(?= about)")
# What can be handed over in words: "give me the date", unlike "give me the hammer".
_FACTS = word_set(
    """date time name number address price cost balance rate status limit amount score definition meaning recipe
    forecast weather temperature location total value spelling distance population schedule timetable fee ingredient
    direction instruction step hour"""
)
_NO_QUESTION = "it asks no question that could be put in another way"


def direct_question(sentence: Sentence) -> Words:
    """Turns "Tell me where Anna left the keys." into "Where did Anna leave the keys?"."""
    words = lowered(sentence.body)
    asked, *later = sentence.phrases_after(ASKING)
    if later:
        raise NotApplicableError(_NO_QUESTION)
    if labels(asked.children) == ["SBARQ"]:
        [asked] = asked.children
    if asked.label in ("SBARQ", "SQ") and first_word(asked).startswith(("wh", "how")):
        return words_of(read_clause(asked).words(), "?")
    if asked.label != "SBAR" or len(asked.children) != 2 or asked.children[1].label != "S":
        raise NotApplicableError(_NO_QUESTION)
    opening, inner = asked.children
    if text(opening) in ("if", "whether") and "not" not in words[-1:]:
        if text(opening) == "if" and "let" in words[:3]:
            raise NotApplicableError("it may state a condition")
        return words_of(dataclasses.replace(read_clause(inner), mood="question").words(), "?")
    if not opening.label.startswith("WH"):
        raise NotApplicableError(_NO_QUESTION)

    if first_word(inner) == "to":  # "How to pay" is "how do I pay".
        auxiliary = "do" if text(opening) == "how" else "should"
        return words_of(opening, auxiliary, "I", list(inner.tokens()[1:]), "?")
    if "NP" not in labels(inner.children):
        return words_of(asked, "?")
    clause = read_clause(inner)
    if text(opening) == "when" and clause.verbs[0].form == Form.PRESENT and clause.verb.lemma != "be":
        raise NotApplicableError("it may ask to be told at that time")
    return words_of(dataclasses.replace(clause, mood="question", question_phrase=opening).words(), "?")


def what_question(sentence: Sentence) -> Words:
    """Turns "Tell me the capital of Peru." into "What is the capital of Peru?"."""
    fact, *later = sentence.phrases_after(_ASKING_FOR_A_FACT)
    is_definite = fact.label == "NP" and first_word(fact) in ("the", "my", "your", "our")
    if not is_definite or not all(part.label == "PP" or times.says_when(part) for part in later):
        raise NotApplicableError(_NO_QUESTION)
    [noun] = nouns.head(fact).tokens()
    is_to_be_told = _TELLING.match(text(sentence.body)) and noun not in ("truth", "story")
    if not noun.islower() or not (is_to_be_told or nouns.singular(noun) in _FACTS):
        raise NotApplicableError("it may ask for a thing, and not for an answer")
    return words_of("what", spelt(Verb("be", Form.PRESENT), nouns.agreement(fact)), fact, later, "?")


def open_question(sentence: Sentence) -> Words:
    """Turns "Tell me about Peru." into "What can you tell me about Peru?"."""
    return words_of("what", "can", "you", "tell", "me", sentence.phrases_after(_ASKING_ABOUT), "?")

"""Makes a direct question of a request for information."""

import dataclasses
import re

from sgcp_jax.models.rewrites.openings import ASKING, POLITELY, WANTING
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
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
_STATES = word_set("be have know like accept offer sell serve allow cost take charge contain include support exist")
_AWAITED = word_set("ready done finished over here back free minutes hours")
_NO_ENQUIRY = "it asks for no information"


def direct_question(sentence: Sentence) -> Words:
    """Turns "Tell me where Anna left the keys." into "Where did Anna leave the keys?"."""
    words = lowered(sentence.body)
    asked, *later = sentence.phrases_after(ASKING)
    if labels(asked.children) == ["SBARQ"]:
        [asked] = asked.children
    if not later and asked.label in ("SBARQ", "SQ") and first_word(asked).startswith(("wh", "how")):
        return words_of(read_clause(asked).words(), "?")
    if later or asked.label != "SBAR" or labels(asked.children)[1:] != ["S"]:
        raise NotApplicableError(_NO_ENQUIRY)
    opening, inner = asked.children
    asks_yes_or_no = text(opening) in ("if", "whether") and words[-1] != "not"
    if not asks_yes_or_no and not opening.label.startswith("WH"):
        raise NotApplicableError(_NO_ENQUIRY)

    if first_word(inner) == "to" and not asks_yes_or_no:  # "How to pay" is "how do I pay".
        if words[:3] == ["do", "you", "know"] and "my" not in words:
            raise NotApplicableError("it may ask what the hearer can do")
        auxiliary = "do" if text(opening) == "how" else "should"
        return words_of(opening, auxiliary, "I", list(inner.tokens()[1:]), "?")
    if "NP" not in labels(inner.children) and opening.label == "WHNP" and not text(opening).startswith("how long"):
        return words_of(asked, "?")
    clause = read_clause(inner)
    if clause.mood != "statement":
        raise NotApplicableError(_NO_ENQUIRY)
    if _waits_for_news(text(opening), clause, is_let_know="let" in words[: -len(asked.tokens())]):
        raise NotApplicableError("it may ask to be told later")
    question = dataclasses.replace(clause, mood="question", question_phrase=None if asks_yes_or_no else opening)
    return words_of(question.words(), "?")


def _waits_for_news(opening: str, clause: Clause, is_let_know: bool) -> bool:
    """Tells "Tell me if it arrives" and "Let me know what you decide" from requests for an answer now."""
    if is_let_know and opening == "if":
        return True
    if clause.verbs[0].form != Form.PRESENT:
        return False
    is_about_the_hearer = text(clause.subject) == "you"
    if opening == "when":
        return clause.verb.lemma != "be" or is_about_the_hearer or not _AWAITED.isdisjoint(lowered(clause.rest))
    is_an_event = len(clause.verbs) == 1 and clause.verb.lemma not in _STATES
    return is_an_event and (opening == "if" or (is_let_know and is_about_the_hearer))


def what_question(sentence: Sentence) -> Words:
    """Turns "Tell me the capital of Peru." into "What is the capital of Peru?"."""
    fact, *later = sentence.phrases_after(_ASKING_FOR_A_FACT)
    is_definite = fact.label == "NP" and first_word(fact) in ("the", "my", "your", "our")
    if not is_definite or not all(part.label == "PP" or times.says_when(part) for part in later):
        raise NotApplicableError(_NO_ENQUIRY)
    [noun] = nouns.head(fact).tokens()
    is_to_be_told = _TELLING.match(text(sentence.body)) and noun not in ("truth", "story")
    if not noun.islower() or not (is_to_be_told or nouns.singular(noun) in _FACTS):
        raise NotApplicableError("it may ask for a thing, and not for an answer")
    return words_of("what", spelt(Verb("be", Form.PRESENT), nouns.agreement(fact)), fact, later, "?")


def open_question(sentence: Sentence) -> Words:
    """Turns "Tell me about Peru." into "What can you tell me about Peru?"."""
    return words_of("what", "can", "you", "tell", "me", sentence.phrases_after(_ASKING_ABOUT), "?")

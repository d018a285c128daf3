"""Makes a direct question of an indirect one, and the other way round."""

import dataclasses
import re

from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    labels,
    last_word,
    lowered,
    right_edge,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.reading import UNCLEAR, read_clause
from sgcp_jax.syntax.english.verbs import Form
from sgcp_jax.syntax.tree import Tree

_ASKING = re.compile(
    r"(?:please )?(?:(?:can|could|would|will) you (?:please )?)?(?:tell me|let me know)"
    r"|do you know|i (?:want|need|would like|'d like) to know|i wonder"
)
# With "you" these ask for a deed, and with "I" for leave or a thing, and not for an answer.
_REQUESTING = word_set("can could will would may shall")
_QUESTION_WORDS = word_set("what which who why how when where")
_WISHING = word_set("have get please speak talk order ask see hear")
_NO_QUESTION = "it asks no question that could be put in another way"


def indirect_question(sentence: Sentence) -> Words:
    """Turns "Where did Anna leave the keys?" into "Tell me where Anna left the keys."."""
    clause = _real_question(sentence)
    asks_yes_or_no = clause.question_phrase is None and not clause.asks_for_subject
    if asks_yes_or_no and (clause.negation or not _QUESTION_WORDS.isdisjoint(lowered(clause.opening, clause.subject))):
        raise NotApplicableError("it expects a certain answer")
    is_identity = clause.verb.lemma == "be" and len(clause.verbs) == 1 and clause.subject is not None
    if is_identity and clause.subject and (has_clause(clause.subject) or "," in lowered(clause.subject)):
        raise NotApplicableError("its verb would come too late")
    if "," in lowered(clause.rest) and has_clause(*clause.rest):
        raise NotApplicableError("it asks more than one thing")

    if _asks_for_a_method(clause):
        verb = clause.verb.lemma
        asked = words_of(clause.question_phrase, "to", clause.adverbs, verb, clause.rest)
    else:
        statement = _with_be_last(dataclasses.replace(clause, mood="statement", opening=()))
        asked = words_of("whether" if asks_yes_or_no else None, statement.words())
    return words_of(clause.opening, "tell", "me", asked, sentence.closing, ".")


def _asks_for_a_method(clause: Clause) -> bool:
    """Tells "How do I pay?" and "What do I do?" from "How do I look?" and "What do I owe?"."""
    is_plain = len(clause.verbs) == 1 and clause.verb.form == Form.PRESENT and not clause.negation
    asked = text(clause.question_phrase)
    is_how = asked == "how" and clause.verb.lemma not in ("be", "look", "sound", "feel", "like", "know")
    return (
        is_plain
        and text(clause.subject) in ("i", "you")
        and (is_how or (asked, clause.verb.lemma, text(clause.subject)) == ("what", "do", "i"))
    )


def direct_question(sentence: Sentence) -> Words:
    """Turns "Tell me where Anna left the keys." into "Where did Anna leave the keys?"."""
    words = lowered(sentence.body)
    asking = _ASKING.match(" ".join(words))
    length = len(words) - len(asking.group().split()) if asking else 0
    asked = next((node for node in right_edge(sentence.body) if len(node.tokens()) == length), None)
    if asked is None or asked.label != "SBAR" or len(asked.children) != 2 or asked.children[1].label != "S":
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


def how_come(sentence: Sentence) -> Words:
    """Turns "Why is the sky blue?" into "How come the sky is blue?"."""
    clause = _real_question(sentence)
    is_about_a_fact = clause.verbs[0].lemma not in ("would", "should")
    if text(clause.question_phrase) != "why" or not is_about_a_fact:
        raise NotApplicableError("it does not ask why")
    statement = dataclasses.replace(clause, mood="statement", opening=(), question_phrase=None)
    return sentence.ended(clause.opening, "how", "come", statement.words())


def _real_question(sentence: Sentence) -> Clause:
    """Returns the clause of a question that asks for an answer, unlike a request, an offer or a suggestion."""
    clause = sentence.clause()
    if clause.mood != "question" or _ASKING.match(text(sentence.body)) or "please" in lowered(sentence.body):
        raise NotApplicableError(_NO_QUESTION)
    subject = text(clause.subject)
    first = clause.verbs[0]
    is_wish = first.lemma in ("may", "shall") or (subject in ("i", "we") and clause.verb.lemma in _WISHING)
    is_request = clause.question_phrase is None and first.lemma in _REQUESTING and (subject == "you" or is_wish)
    is_why_not = text(clause.question_phrase) == "why" and clause.negation and subject in ("you", "we")
    is_suggestion = is_why_not and first.form == Form.PRESENT and first.lemma != "be"
    if is_request or is_suggestion or clause.verb.lemma in ("mind", "dare"):
        raise NotApplicableError("it is a request or a suggestion")
    if _lacks_a_complement(clause):
        raise NotApplicableError(UNCLEAR)
    return clause


def _lacks_a_complement(clause: Clause) -> bool:
    """Tells whether a parser may have taken the "red" of "Why is the sky red at dusk?" for a part of the subject."""
    needs_one = len(clause.verbs) == 1 and clause.verb.lemma == "be" and text(clause.question_phrase) in ("", "why")
    if not needs_one or clause.subject is None or text(clause.subject) == "there":
        return False
    ends_in_an_adjective = len(clause.subject.tokens()) > 1 and nouns.may_be_an_adjective(last_word(clause.subject))
    return not clause.rest or (ends_in_an_adjective and clause.rest[0].label == "PP")


def _with_be_last(clause: Clause) -> Clause:
    """In "What is the fee for a transfer?" the phrase belongs to the subject, and so stays before the verb."""
    is_identity = clause.verbs[-1:] == clause.verbs[:1] and clause.verb.lemma == "be"
    asked = clause.question_phrase
    if not is_identity or asked is None or clause.subject is None or nouns.is_pronoun(clause.subject):
        return clause
    is_all_phrases = all(part.label == "PP" and len(part.tokens()) > 1 for part in clause.rest)
    if text(asked) not in ("what", "who") or not is_all_phrases:
        return clause
    return dataclasses.replace(clause, subject=Tree("NP", (clause.subject, *clause.rest)), rest=())

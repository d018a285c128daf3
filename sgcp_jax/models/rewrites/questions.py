"""Puts a direct question in another way."""

import dataclasses

from sgcp_jax.models.rewrites.openings import ASKING
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_words,
    has_clause,
    labels,
    last_word,
    lowered,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.reading import UNCLEAR, read_clause
from sgcp_jax.syntax.english.verbs import Form
from sgcp_jax.syntax.tree import Tree

# With "you" these ask for a deed, and with "I" for leave or a thing, and not for an answer.
_MODALS_OF_REQUEST = word_set("can could will would may shall")
_QUESTION_WORDS = word_set("what which who why how when where")
_WISHING = word_set("have get speak talk order ask see hear")
_OF_DOUBT = word_set("any anything anyone anybody ever yet either all why ,")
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
    if clause.asks_for_subject and clause.verb.lemma == "be" and labels(clause.rest[:1]) == ["NP"]:
        raise NotApplicableError(UNCLEAR)  # In "What are some good films?", the subject is the last phrase.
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


def tag_question(sentence: Sentence) -> Words:
    """Turns "Isn't it late?" into "It is late, isn't it?"."""
    clause = _real_question(sentence)
    subject = clause.subject
    is_open = clause.question_phrase is not None or clause.asks_for_subject or bool(clause.opening)
    shows_doubt = text(subject) == "you" or not _OF_DOUBT.isdisjoint(lowered(sentence.body))
    if subject is None or clause.negation != "n't" or is_open or shows_doubt:
        raise NotApplicableError("it does not expect a yes")
    negated_auxiliary = clause.words()[:2]
    statement = dataclasses.replace(clause, mood="statement", negation="")
    return words_of(statement.words(), ",", negated_auxiliary, _pronoun_for(subject), "?")


def _pronoun_for(subject: Tree) -> str:
    if nouns.is_pronoun(subject) or text(subject) == "there":
        return text(subject)
    if nouns.agreement(subject) == Agreement.PLURAL:
        return "they"
    pronoun = nouns.gendered_pronoun(subject) if nouns.is_person(subject) else "it"
    if pronoun is None:
        raise NotApplicableError("its subject's pronoun is not known")
    return pronoun


def negative_question(sentence: Sentence) -> Words:
    """Turns "It is late, isn't it?" into "Isn't it late?"."""
    words = lowered(sentence.body)
    has_tag = len(words) > 5 and words[-4] == "," and words[-2] == "n't" and sentence.stop == "?"
    if not has_tag:
        raise NotApplicableError("it ends in no tag")
    statement = first_words(sentence.body, len(words) - 4)
    clause = read_clause(statement.children[0] if labels(statement.children) == ["S"] else statement)
    if clause.mood != "statement" or clause.negation:
        raise NotApplicableError("it ends in no tag")
    return words_of(dataclasses.replace(clause, mood="question", negation="n't").words(), "?")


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
    if clause.mood != "question" or ASKING.match(text(sentence.body)) or "please" in lowered(sentence.body):
        raise NotApplicableError(_NO_QUESTION)
    subject = text(clause.subject)
    first = clause.verbs[0]
    is_wish = first.lemma in ("may", "shall") or (subject in ("i", "we") and clause.verb.lemma in _WISHING)
    is_request = clause.question_phrase is None and first.lemma in _MODALS_OF_REQUEST and (subject == "you" or is_wish)
    is_why_not = text(clause.question_phrase) == "why" and clause.negation and subject in ("you", "we")
    is_suggestion = is_why_not and first.form == Form.PRESENT and first.lemma != "be"
    if is_request or is_suggestion or clause.verb.lemma in ("mind", "dare"):
        raise NotApplicableError("it is a request or a suggestion")
    return _with_adjective_apart(clause) if _lacks_a_complement(clause) else clause


def _with_adjective_apart(clause: Clause) -> Clause:
    """Takes the "blue" of "Why is the sky blue?" out of the subject, where nothing else could be the complement."""
    leaves = clause.subject.leaves() if clause.subject else []
    if clause.rest or len(leaves) != 3 or leaves[0].label not in ("DT", "PRP$") or not leaves[1].label.startswith("NN"):
        raise NotApplicableError(UNCLEAR)
    *subject, adjective = leaves
    if not nouns.may_be_an_adjective(text(adjective)):
        raise NotApplicableError(UNCLEAR)
    return dataclasses.replace(clause, subject=Tree("NP", tuple(subject)), rest=(adjective,))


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

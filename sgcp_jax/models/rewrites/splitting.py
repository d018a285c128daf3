"""Makes two sentences of one that joins clauses or verbs, or that has an aside about a noun."""

import re
from collections.abc import Sequence

from sgcp_jax.models.rewrites.asides import aside_apart
from sgcp_jax.models.rewrites.pronouns import mentioned_again
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.models.rewrites.subordinate import conjunction
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    first_words,
    is_verb,
    labels,
    lowered,
    right_edge,
    text,
    without_commas,
    words_of,
)
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import Form, read_verb
from sgcp_jax.syntax.tree import Tree

# What each link leaves at the start of the second sentence.
_OPENINGS = {
    "": [],
    "and": [],
    "but": ["but"],
    "yet": ["yet"],
    "so": ["so"],
    "and so": ["so"],
    "then": ["then"],
    "and then": ["then"],
}
_HEDGED = re.compile(r"(?:maybe|perhaps|probably|hopefully|(?:i|we) (?:think|hope|believe|guess|suppose)) ")
_ALWAYS_FINITE = ("am", "are", "was", "were", "did")


def split(sentence: Sentence) -> Words:
    """Turns "The kettle boiled, and the toast popped up." into "The kettle boiled. The toast popped up."."""
    body = sentence.body
    if sentence.stop == "?":
        sentences = _question_apart(body)
    else:
        sentences = _clauses_apart(body) or aside_apart(body) or _verbs_apart(body) or _commands_apart(body)
    if not sentences:
        raise NotApplicableError("no two clauses or verbs, and no aside between commas, could be made out in it")
    *earlier, last = sentences
    return sentence.ended(*([*words, "."] for words in earlier), last)


def linked_clauses(body: Tree) -> tuple[Tree, str, Tree] | None:
    """Returns the two main clauses of a sentence, and the link between them, such as "but"."""
    count = len(body.tokens())
    _whole, *edge = right_edge(body)
    for node in edge:
        start = count - len(node.tokens())
        if node.label != "S" or "NP" not in labels(node.children) or "VP" not in labels(node.children):
            continue
        before = lowered(body)[:start]
        for length in (3, 2, 1):
            between = before[-length:]
            link = " ".join(word for word in between if word not in (",", ";"))
            is_marked = between[:1] in ([","], [";"]) or any(child is node for child in body.children)
            if link in _OPENINGS and (link or between == [";"]) and is_marked and start - length > 1:
                return first_words(body, start - length), link, node
    return None


def _clauses_apart(body: Tree) -> list[Words]:
    linked = linked_clauses(body)
    if linked is None:
        return []
    first, link, second = linked
    if not any(map(is_verb, first.leaves())):
        return []
    _check_opening(first.children[:1])
    if link == "and" and _HEDGED.match(text(first)):
        raise NotApplicableError("the words that open it may govern both halves")
    if first.leaves()[0].label == "VB" and link == "and":
        raise NotApplicableError("its first half is a condition of the second")
    return [words_of(first), words_of(_OPENINGS[link], second)]


def _check_opening(parts: Sequence[Tree]) -> None:
    if any(conjunction(part) in ("if", "unless", "when", "whenever") for part in parts):
        raise NotApplicableError("the clause that opens it governs both halves")


def _question_apart(body: Tree) -> list[Words]:
    """Splits "It is late, so can we go?" after the statement."""
    if len(body.children) < 2:
        raise NotApplicableError("a question is not split")
    statement, *between, question = body.children
    link = " ".join(word for word in lowered(between) if word not in (",", ";"))
    is_tag = not any(part.label == "VP" for part in question.children) and len(question.tokens()) <= 3
    if is_tag or statement.label != "S" or question.label not in ("SQ", "SBARQ") or link not in _OPENINGS:
        raise NotApplicableError("a question is not split")
    return [words_of(statement), words_of(_OPENINGS[link], question)]


def _commands_apart(body: Tree) -> list[Words]:
    """Splits "Scan the items, and pack them" at ", and", however the parser has joined the halves."""
    words = lowered(body)
    if body.leaves()[0].label != "VB" or words.count(",") != 1 or words[words.index(",") :][1:2] != ["and"]:
        return []
    comma = words.index(",")
    if comma + 3 >= len(words) or read_verb(words[comma + 2], [Form.BASE]) is None:
        return []
    return [words_of(body)[:comma], words_of(body)[comma + 2 :]]


def _verbs_apart(body: Tree) -> list[Words]:
    """Splits "We will weed and mow" at its verbs, and repeats the subject and the auxiliaries that they share."""
    auxiliaries: list[Tree] = []
    *before, predicate = body.children
    while (
        predicate.label == "VP" and labels(predicate.children).count("VP") == 1 and predicate.children[-1].label == "VP"
    ):
        auxiliaries += predicate.children[:-1]
        predicate = predicate.children[-1]
    conjuncts = _conjuncts(predicate.children) if predicate.label == "VP" else []
    if len(conjuncts) < 2:
        return []
    if {"not", "n't", "never"}.intersection(lowered(auxiliaries, before[-1:])):
        raise NotApplicableError("its negation covers both verbs")
    _check_opening(before)

    (_, first_verb), *later = conjuncts
    first = Tree("S", (*before, _under(auxiliaries, first_verb)))
    clause = read_clause(first)
    again = mentioned_again(clause.subject) if clause.subject else []
    shared = [part for part in auxiliaries if is_verb(part)]
    sentences = [words_of(first)]
    for link, verb_phrase in later:
        is_finite = verb_phrase.leaves()[0].label in ("VBZ", "MD") or first_word(verb_phrase) in _ALWAYS_FINITE
        if clause.is_passive and not shared and "NP" not in labels(verb_phrase.children) and not is_finite:
            raise NotApplicableError("it is not clear whether its second verb is passive too")
        sentences.append(words_of(_OPENINGS[link], again, None if is_finite else shared, verb_phrase))
    return sentences


def _conjuncts(parts: Sequence[Tree]) -> list[tuple[str, Tree]]:
    """Returns each verb phrase of a coordination with the link before it, or nothing for other parts."""
    conjuncts = []
    between: list[Tree] = []
    for part in parts:
        if part.label != "VP":
            between.append(part)
            continue
        link = text(without_commas(between))
        if link not in _OPENINGS:
            adverbs = [item for item in between if item.label == "ADVP"]
            link = text([item for item in without_commas(between) if item.label != "ADVP"])
            part = Tree("VP", (*adverbs, *part.children))
        if link not in _OPENINGS:
            return []
        conjuncts.append((link, part))
        between = []
    shares_an_object = any(len(phrase.tokens()) == 1 for _, phrase in conjuncts[:-1]) and "NP" in labels(
        parts[-1].children
    )
    return [] if between or shares_an_object or not conjuncts or not conjuncts[-1][0] else conjuncts


def _under(auxiliaries: list[Tree], verb_phrase: Tree) -> Tree:
    return Tree("VP", (*auxiliaries, verb_phrase)) if auxiliaries else verb_phrase

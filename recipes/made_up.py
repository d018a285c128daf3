"""Puts together requests, and pairs of short clauses joined. The corpora have few of either."""

import random
from collections.abc import Iterable, Iterator

from adjuncts import SUBORDINATORS
from clauses import variants, wishes
from grammar import phrase, shape, top, word
from rewrites import TreePair, forms, pair_among

from sgcp_jax.syntax.tree import Tree

_MOST_QUESTION_WORDS = 13
_MOST_CLAUSE_WORDS = 9
_STOP_SHARE = 0.7  # Of the requests.
_STATEMENT_SHARE = 0.65  # Of the main clauses. The others are requests.
# The common conjunctions are listed again, to be drawn more often.
_CONJUNCTIONS = [*SUBORDINATORS, *["because"] * 6, *["if", "although", "when"] * 2]


def actions_of(questions: Iterable[Tree]) -> Iterator[Tree]:
    """Yields the verb phrase of each short "how do i ...?", from which requests are made."""
    for question in questions:
        words = question.tokens()
        if shape(top(question)) != "WHADVP SQ ." or len(words) > _MOST_QUESTION_WORDS:
            continue
        question_word, _auxiliary, subject, *rest = words
        if question_word != "how" or subject != "i" or "i" in rest:
            continue
        _how, inverted_clause, _question_mark = top(question).children
        action = inverted_clause.children[-1]
        if list(action.tokens()) == rest[:-1] and shape(action).startswith("VB "):
            yield action


def short_clauses(statements: Iterable[Tree]) -> Iterator[Tree]:
    """Yields the short statements that are just a subject and a predicate, without their full stops."""
    for statement in statements:
        words = statement.tokens()
        if len(words) > _MOST_CLAUSE_WORDS or "?" in words:
            continue
        sentence = top(statement)
        if sentence.label == "S" and shape(sentence) in ("NP VP", "NP VP ."):
            subject, predicate = sentence.children[:2]
            yield phrase("S", subject, predicate)


def request(actions: list[Tree], rng: random.Random) -> TreePair | None:
    """Returns two ways to ask for, wish for or advise one of the actions."""
    choices = _request_forms(rng.choice(actions), rng)
    has_stop = rng.random() < _STOP_SHARE
    return pair_among(choices, rng, has_stop)


def joined(clauses: list[Tree], actions: list[Tree], rng: random.Random) -> TreePair | None:
    """Returns two ways to join one of the clauses to another, or to a request. The sentence need make no sense."""
    conjunction = rng.choice(_CONJUNCTIONS)
    opening = "(WHADVP (WRB when))" if conjunction == "when" else word("IN", conjunction)
    adjunct = phrase("SBAR", opening, rng.choice(clauses))
    if rng.random() < _STATEMENT_SHARE:
        main_clauses = variants(rng.choice(clauses))
    else:
        main_clauses = _request_forms(rng.choice(actions), rng)
    return pair_among(forms(main_clauses, adjunct, rng), rng)


def _request_forms(action: Tree, rng: random.Random) -> list[Tree]:
    """Returns the forms of a wish, of a piece of advice or, twice as often, of a command."""
    subject = rng.choice(["you", "we", "i", "they"])
    modal = rng.choice(["should", "must", "can", "will"])
    advice = phrase("S", phrase("NP", word("PRP", subject)), phrase("VP", word("MD", modal), action))
    commands = variants(phrase("S", action))
    return rng.choice([wishes(action), variants(advice), commands, commands])

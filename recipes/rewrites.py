"""Makes a pair from one parse: by rewrites that keep its meaning, or by shuffling its words."""

import random
from typing import NamedTuple

from adjuncts import placings, without_adjunct
from clauses import cleft, variants
from grammar import COMMA, QUESTION_MARK, STOP, child_labels, first_word, phrase, shape, text, top

from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree

_VERBS_OF_SAYING = ("said", "says", "added", "reported", "explained", "think", "believe", "guess", "hope", "thought")
_DISPENSABLE = ("a", "an", "the", "to", "of", "in", "on", "that", "'s", ",", ".")

_CLEFT_SHARE = 0.15  # Clefts are marked, and would otherwise outnumber the other rewrites.
# Mostly one change at a time, so that a template which asks for one gets no other.
_ONLY_ADJUNCT_MOVES_SHARE = 0.6
_ORIGINAL_CLAUSE_SHARE = 0.7  # Of the pairs in which only the adjunct moves.
_FIRST_FORM_SHARE = 0.5  # Of the sources.
_ADDED_STOP_SHARE = 0.7  # Of the targets whose source has no full stop.

_SHUFFLE_RATES = (0.4, 0.7, 1)  # The chance that a phrase's parts are shuffled. Each sentence draws one.
_DROP_SHARE = 0.15  # Of the dispensable words.
_SCRAMBLE_SHARE = 0.1  # Of the longer sentences, which then keep no phrase together.
_LEAST_SCRAMBLED_WORDS = 8


class TreePair(NamedTuple):
    """The parses of a source and of its paraphrase."""

    source: Tree
    target: Tree


def rewritten(parse: Tree, rng: random.Random) -> TreePair | None:
    """Returns two forms of a statement or command, if it has two."""
    sentence = top(parse)
    if sentence.label != "S" or "?" in sentence.tokens():
        return None
    has_stop = shape(sentence).endswith(".")
    parts = sentence.children[:-1] if has_stop else sentence.children
    clause = phrase("S", *parts)
    if reports := _reported_speech(clause):
        return pair_among(reports, rng, has_stop)
    clause, adjunct = without_adjunct(clause)
    return pair_among(forms(variants(clause), adjunct, rng), rng, has_stop)


def forms(clauses: list[Tree], adjunct: Tree | None, rng: random.Random) -> list[Tree]:
    """Returns forms to make a pair from, given a clause followed by its variants, and any adjunct."""
    original = clauses[0]
    if rng.random() < _CLEFT_SHARE and (focused := cleft(original)):
        clauses = [*clauses, focused]
    if adjunct is None:
        return clauses
    if rng.random() < _ONLY_ADJUNCT_MOVES_SHARE:
        chosen = original if rng.random() < _ORIGINAL_CLAUSE_SHARE else rng.choice(clauses)
        return placings(chosen, adjunct)
    return [form for clause in clauses for form in placings(clause, adjunct)]


def pair_among(choices: list[Tree], rng: random.Random, has_stop: bool = True) -> TreePair | None:
    """Returns two of the forms as whole sentences, if they differ in their words. The first is the likeliest source."""
    source = choices[0] if rng.random() < _FIRST_FORM_SHARE else rng.choice(choices)
    others = [form for form in choices if form.tokens() != source.tokens()]
    if not others:
        return None
    target = rng.choice(others)
    target_has_stop = has_stop or rng.random() < _ADDED_STOP_SHARE
    return TreePair(_sentence(source, has_stop), _sentence(target, target_has_stop))


def shuffled(parse: Tree, rng: random.Random) -> Tree:
    """Returns the words in another order, less a few function words. Mostly, phrases stay together."""
    rate = rng.choice(_SHUFFLE_RATES)
    leaves = _shuffled_leaves(parse, rate, rng) or parse.leaves()
    if len(leaves) >= _LEAST_SCRAMBLED_WORDS and rng.random() < _SCRAMBLE_SHARE:
        rng.shuffle(leaves)
    return phrase(ROOT, phrase("X", *leaves))


def _shuffled_leaves(node: Tree, rate: float, rng: random.Random) -> list[Tree]:
    if not node.children:
        is_dropped = text(node) in _DISPENSABLE and rng.random() < _DROP_SHARE
        return [] if is_dropped else [node]

    # An object never passes its verb: that could spell a sentence with the roles swapped, and teach swapping.
    fixed_count = 1 if node.label in ("VP", "PP", "SBAR") else 0
    fixed = node.children[:fixed_count]
    movable = list(node.children[fixed_count:])
    chance = rate / 3 if node.label == "NP" else rate
    if rng.random() < chance:
        rng.shuffle(movable)

    leaves = []
    for child in (*fixed, *movable):
        leaves += _shuffled_leaves(child, rate, rng)
    return leaves


def _sentence(form: Tree, has_stop: bool) -> Tree:
    parts = list(form.children)
    if has_stop:
        parts.append(QUESTION_MARK if form.label == "SQ" else STOP)
    return phrase(ROOT, phrase(form.label, *parts))


def _reported_speech(clause: Tree) -> list[Tree]:
    """Returns forms such as "she said that it works" and "it works, she said", or none if nothing is reported."""
    if shape(clause) == "`` S , '' NP VP":
        return _quotation_forms(clause)
    if shape(clause) == "S , NP VP":
        statement, _comma, speaker, predicate = clause.children
        if len(predicate.tokens()) == 1:
            return _report_forms(clause, speaker, predicate.leaves()[0], statement)
    if shape(clause) == "NP VP":
        speaker, predicate = clause.children
        if child_labels(predicate)[1:] == ["SBAR"]:
            verb, complement = predicate.children
            if _is_that_clause(complement):
                return _report_forms(clause, speaker, verb, statement=complement.children[-1])
    return []


def _is_that_clause(complement: Tree) -> bool:
    """Returns whether a subordinate clause begins with "that", or with no conjunction at all."""
    return shape(complement) == "S" or (shape(complement) == "IN S" and first_word(complement) == "that")


def _quotation_forms(clause: Tree) -> list[Tree]:
    """Returns the clause, whose quotation comes first, and the form in which the speaker does."""
    opening_quote, statement, _comma, closing_quote, speaker, predicate = clause.children
    if len(predicate.tokens()) != 1:
        return []
    verb = predicate.leaves()[0]
    return [clause, phrase("S", speaker, phrase("VP", verb, COMMA, opening_quote, statement, closing_quote))]


def _report_forms(clause: Tree, speaker: Tree, verb: Tree, statement: Tree) -> list[Tree]:
    if text(verb) not in _VERBS_OF_SAYING or text(speaker) in ("nobody", "no one"):
        return []
    return [
        clause,
        phrase("S", speaker, phrase("VP", verb, phrase("SBAR", "(IN that)", statement))),
        phrase("S", statement, COMMA, speaker, phrase("VP", verb)),
    ]

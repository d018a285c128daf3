"""Makes a pair from one parse: by rewrites that keep its meaning, or by shuffling its words."""

import random

from clauses import cleft, variants
from grammar import COMMA, QUESTION_MARK, STOP, lemma, phrase, shape, text, word

from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree

SUBORDINATORS = ("because", "if", "when", "although", "though", "after", "before", "while", "unless", "until", "once")

_PREPOSITIONS = ("in", "on", "at", "during", "after", "before", "despite", "near", "throughout")
_ADVERBS = """today yesterday tomorrow now later recently sometimes usually however eventually finally suddenly
    unfortunately currently often soon tonight""".split()  # noqa: SIM905
_NEED_THEIR_PLACE = ("be", "put", "place", "live", "depend", "rely", "focus", "look", "base", "believe", "result")
_SAYING = ("said", "says", "added", "reported", "explained", "think", "believe", "guess", "hope", "thought")
_DISPENSABLE = ("a", "an", "the", "to", "of", "in", "on", "that", "'s", ",", ".")
_CLEFT_SHARE = 0.15  # Clefts are marked, and would otherwise outnumber the other rewrites.


def rewritten(parse: Tree, rng: random.Random) -> tuple[Tree, Tree] | None:
    """Two forms of a statement or command, if it has two."""
    top = parse.children[0]
    if top.label != "S" or "?" in top.tokens():
        return None
    has_stop = shape(top).endswith(".")
    clause = phrase("S", *top.children[: -1 if has_stop else None])
    if reported := _reported(clause):
        return pair_among(reported, rng, has_stop)
    clause, adjunct = _without_adjunct(clause)
    return pair_among(forms(variants(clause), adjunct, rng), rng, has_stop)


def forms(clauses: list[Tree], adjunct: Tree | None, rng: random.Random) -> list[Tree]:
    if rng.random() < _CLEFT_SHARE and (focused := cleft(clauses[0])):
        clauses = [*clauses, focused]
    if adjunct is None:
        return clauses
    # Mostly one change at a time, so that a template which asks for one gets no other.
    if rng.random() < 0.6:
        clauses = [clauses[0] if rng.random() < 0.7 else rng.choice(clauses)]
    return [form for clause in clauses for form in _placings(clause, adjunct)]


def pair_among(choices: list[Tree], rng: random.Random, has_stop: bool = True) -> tuple[Tree, Tree] | None:
    """Half of the sources are the first form."""
    source = choices[0] if rng.random() < 0.5 else rng.choice(choices)
    others = [form for form in choices if form.tokens() != source.tokens()]
    if not others:
        return None
    return _sentence(source, has_stop), _sentence(rng.choice(others), has_stop or rng.random() < 0.7)


def shuffled(parse: Tree, rng: random.Random) -> Tree:
    """The words in another order, less a few function words. Mostly, phrases stay together."""
    rate = rng.choice([0.4, 0.7, 1])

    def mixed(node: Tree) -> list[Tree]:
        if not node.children:
            return [] if text(node) in _DISPENSABLE and rng.random() < 0.15 else [node]
        # An object never passes its verb: that could spell a sentence with the roles swapped, and teach swapping.
        held = int(node.label in ("VP", "PP", "SBAR"))
        free = list(node.children[held:])
        if rng.random() < (rate / 3 if node.label == "NP" else rate):
            rng.shuffle(free)
        return [leaf for child in (*node.children[:held], *free) for leaf in mixed(child)]

    leaves = mixed(parse) or parse.leaves()
    if len(leaves) > 7 and rng.random() < 0.1:
        rng.shuffle(leaves)
    return phrase(ROOT, phrase("X", *leaves))


def _sentence(form: Tree, has_stop: bool) -> Tree:
    end = [QUESTION_MARK if form.label == "SQ" else STOP] * has_stop
    return phrase(ROOT, phrase(form.label, *form.children, *end))


def _reported(clause: Tree) -> list[Tree]:
    """ "She said that it works", and "it works, she said"."""
    if shape(clause) in ("S , NP VP", "`` S , '' NP VP") and len(clause.children[-1].tokens()) == 1:
        said, speaker, verb = (
            next(part for part in clause.children if part.label == label) for label in ("S", "NP", "VP")
        )
        verb = verb.leaves()[0]
        if clause.children[0].label == "``":
            quoted = (clause.children[0], said, clause.children[3])
            return [clause, phrase("S", speaker, phrase("VP", verb, COMMA, *quoted))]
    elif shape(clause) == "NP VP" and shape(clause.children[1]).split()[1:] == ["SBAR"]:
        speaker, (verb, complement) = clause.children[0], clause.children[1].children
        if shape(complement) != "S" and (shape(complement) != "IN S" or complement.tokens()[0] != "that"):
            return []
        said = complement.children[-1]
    else:
        return []
    if text(verb) not in _SAYING or text(speaker) in ("nobody", "no one"):
        return []
    return [
        clause,
        phrase("S", speaker, phrase("VP", verb, phrase("SBAR", "(IN that)", said))),
        phrase("S", said, COMMA, speaker, phrase("VP", verb)),
    ]


def _without_adjunct(clause: Tree) -> tuple[Tree, Tree | None]:
    """Takes out a phrase that may stand at either end."""
    parts = [part for part in clause.children if part.label != ","]
    if [part.label for part in parts[1:]] in (["NP", "VP"], ["VP"]) and _may_move(parts[0], is_fronted=True):
        return phrase("S", *parts[1:]), parts[0]
    if shape(clause) == "NP ADVP VP" and _may_move(parts[1]):
        return phrase("S", parts[0], parts[2]), parts[1]
    if shape(clause) in ("NP VP", "VP"):
        predicate, adjunct = _without_last(parts[-1])
        return phrase("S", *parts[:-1], predicate), adjunct
    return clause, None


def _without_last(predicate: Tree) -> tuple[Tree, Tree | None]:
    if len(predicate.children) < 2 or "CC" in shape(predicate):
        return predicate, None
    *rest, last = predicate.children
    if last.label == "VP":
        last, adjunct = _without_last(last)
        return phrase("VP", *rest, last), adjunct
    is_free = last.label != "PP" or (lemma(rest[0]) not in _NEED_THEIR_PLACE and (rest[1:] or rest[0].label == "VBG"))
    is_complement = len(rest) == 1 and (last.tokens()[0] in ("if", "when") or lemma(rest[0]) == "be")
    if is_free and not is_complement and _may_move(last):
        return phrase("VP", *rest[: -1 if rest[-1].label == "," else None]), last
    return predicate, None


def _may_move(part: Tree, is_fronted: bool = False) -> bool:
    first = part.tokens()[0]
    if part.label == "SBAR":
        return first in SUBORDINATORS or (is_fronted and first in ("since", "as"))
    if part.label == "PP":
        return is_fronted or first in _PREPOSITIONS
    return part.label in ("ADVP", "NP") and text(part) in _ADVERBS


def _placings(clause: Tree, adjunct: Tree) -> list[Tree]:
    def at_end(adjunct: Tree) -> Tree:
        if clause.children[-1].label != "VP":
            return phrase(clause.label, *clause.children, COMMA, adjunct)
        return phrase(clause.label, *clause.children[:-1], _appended(clause.children[-1], adjunct))

    def in_front(adjunct: Tree) -> Tree:
        return phrase(clause.label, adjunct, COMMA, *clause.children)

    found, first = [in_front(adjunct), at_end(adjunct)], adjunct.tokens()[0]
    if shape(adjunct) == "IN S" and clause.label == "S":
        inner = adjunct.children[1]
        if first == "because":
            found += [in_front(phrase("SBAR", "(IN since)", inner)), phrase("S", inner, COMMA, "(CC so)", clause)]
        elif first in ("although", "though"):
            found += [phrase("S", inner, COMMA, word("CC", "but"), clause)]
    return found


def _appended(predicate: Tree, adjunct: Tree) -> Tree:
    """In the verb phrase of the main verb, where the Treebank puts it."""
    if shape(predicate).endswith(" VP") and "CC" not in shape(predicate):
        return phrase("VP", *predicate.children[:-1], _appended(predicate.children[-1], adjunct))
    return phrase("VP", *predicate.children, adjunct)

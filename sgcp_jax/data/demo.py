"""A small generated corpus that carries its own trees. It shows that the code works, and measures nothing.

The pairs depend on the order of the random draws, including those whose results go unused.
"""

import itertools
import random
from collections.abc import Iterator
from typing import NamedTuple

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.subwords import Subwords


class _Verb(NamedTuple):
    base: str
    past: str
    participle: str


class _Event(NamedTuple):
    """Who did what to whom. The agent and the patient are noun phrases in brackets."""

    agent: str
    verb: _Verb
    patient: str


_PAIR_COUNTS = {"train": 6000, "val": 200}
_MOST_PIECES = 1000
_ADJECTIVE_SHARE = 0.3

_NOUNS = ("dog", "cat", "farmer", "teacher", "doctor", "child", "pilot", "baker", "horse", "sailor", "singer", "nurse")
_ADJECTIVES = ("old", "young", "tall", "quiet", "clever", "hungry")
_PLACES = ("garden", "park", "kitchen", "harbour", "library", "village")
_VERBS = (
    _Verb("chase", "chased", "chased"),
    _Verb("follow", "followed", "followed"),
    _Verb("help", "helped", "helped"),
    _Verb("call", "called", "called"),
    _Verb("find", "found", "found"),
    _Verb("see", "saw", "seen"),
    _Verb("choose", "chose", "chosen"),
    _Verb("draw", "drew", "drawn"),
)


class DemoCorpus:
    """Offers the generated pairs as `PreparedData` offers a user's."""

    cased = False
    fingerprint = "demo"  # Change it with the pairs, which are cached under it.

    def __init__(self) -> None:
        pairs = _distinct_pairs(random.Random(0))
        self._splits = {split: list(itertools.islice(pairs, count)) for split, count in _PAIR_COUNTS.items()}
        sentences = []
        for pair in self._splits["train"]:
            sentences.append(pair.source.text.split())
            sentences.append(pair.target.text.split())
        self.subwords = Subwords.learn(sentences, _MOST_PIECES)

    def pairs(self, split: str) -> Iterator[Pair]:
        """Returns the pairs of a split. Only `train` and `val` have any."""
        return iter(self._splits.get(split, []))


def _distinct_pairs(rng: random.Random) -> Iterator[Pair]:
    """Yields pairs without end. None is an earlier one, or its reverse."""
    seen = set()
    while True:
        draw_forms = rng.choice([_statements, _statements, _questions, _how_questions])
        source, target = rng.sample(draw_forms(rng), 2)
        unordered = frozenset([source, target])
        if unordered not in seen:
            seen.add(unordered)
            yield Pair(_sentence(source), _sentence(target))


def _sentence(form: str) -> Sentence:
    parse = f"(ROOT {form})"
    return Sentence(" ".join(read_tree(parse).tokens()), parse)


def _event(rng: random.Random) -> _Event:
    agent_noun, patient_noun = rng.sample(_NOUNS, 2)
    agent = _noun_phrase(agent_noun, rng)
    patient = _noun_phrase(patient_noun, rng)
    return _Event(agent, rng.choice(_VERBS), patient)


def _noun_phrase(noun: str, rng: random.Random) -> str:
    if rng.random() < _ADJECTIVE_SHARE:
        return f"(NP (DT the) (JJ {rng.choice(_ADJECTIVES)}) (NN {noun}))"
    return f"(NP (DT the) (NN {noun}))"


def _place(rng: random.Random) -> str:
    preposition = rng.choice(["in", "near"])
    noun = rng.choice(_PLACES)
    return f"(PP (IN {preposition}) (NP (DT the) (NN {noun})))"


def _clause(rng: random.Random) -> str:
    conjunction = rng.choice(["because", "when", "although"])
    state = rng.choice(["late", "dark", "cold", "early"])
    return f"(SBAR (IN {conjunction}) (S (NP (PRP it)) (VP (VBD was) (ADJP (JJ {state})))))"


def _statements(rng: random.Random) -> list[str]:
    """Returns a statement in the active and the passive, or in one voice with its place or clause last and first.

    The two never differ in both ways: a leaf knows only its path from the root, so when a model writes the subject
    it cannot see the voice of the verb.
    """
    event = _event(rng)
    adjunct = rng.choice(["", _place(rng), _clause(rng)])
    active = _active(event, back=adjunct)
    passive = _passive(event, back=adjunct)
    choices = [[active, passive]]
    if adjunct:
        fronted_active = _active(event, front=f"{adjunct} (, ,)")
        fronted_passive = _passive(event, front=f"{adjunct} (, ,)")
        choices += [[fronted_active, fronted_passive], [active, fronted_active], [passive, fronted_passive]]
    return rng.choice(choices)


def _active(event: _Event, front: str = "", back: str = "") -> str:
    return f"(S {front} {event.agent} (VP (VBD {event.verb.past}) {event.patient} {back}) (. .))"


def _passive(event: _Event, front: str = "", back: str = "") -> str:
    verb_phrase = f"(VP (VBN {event.verb.participle}) (PP (IN by) {event.agent}) {back})"
    return f"(S {front} {event.patient} (VP (VBD was) {verb_phrase}) (. .))"


def _questions(rng: random.Random) -> list[str]:
    """Returns a question in the active and the passive, with or without a question word."""
    event = _event(rng)
    place = rng.choice(["", _place(rng)])
    clauses = [
        f"(VBD did) {event.agent} (VP (VB {event.verb.base}) {event.patient} {place})",
        f"(VBD was) {event.patient} (VP (VBN {event.verb.participle}) (PP (IN by) {event.agent}) {place})",
    ]
    question_word = rng.choice(["", "why", "when"])
    if question_word:
        return [f"(SBARQ (WHADVP (WRB {question_word})) (SQ {clause}) (. ?))" for clause in clauses]
    return [f"(SQ {clause} (. ?))" for clause in clauses]


def _how_questions(rng: random.Random) -> list[str]:
    """Returns three ways to ask how to do something."""
    event = _event(rng)
    place = rng.choice(["", _place(rng)])
    action = f"(VP (VB {event.verb.base}) {event.patient} {place})"
    purpose = f"(S (VP (TO to) {action}))"
    best_way = f"(NP (DT the) (JJS best) (NN way) {purpose})"
    return [
        f"(SBARQ (WHADVP (WRB how)) (SQ (MD can) (NP (PRP i)) {action}) (. ?))",
        f"(SBARQ (WHNP (WP what)) (SQ (VBZ is) {best_way}) (. ?))",
        f"(SQ (VBZ is) (NP (EX there)) (NP (DT a) (NN way) {purpose}) (. ?))",
    ]

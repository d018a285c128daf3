"""A small generated corpus that carries its own trees. It shows that the code works, and measures nothing."""

import itertools
import random
from collections.abc import Iterator

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.subwords import Subwords

_PAIRS = {"train": 6000, "val": 200}

_AGENTS = "dog cat farmer teacher doctor child pilot baker horse sailor singer nurse".split()  # noqa: SIM905
_ADJECTIVES = ("old", "young", "tall", "quiet", "clever", "hungry")
_PLACES = ("garden", "park", "kitchen", "harbour", "library", "village")
_VERBS = (
    ("chase", "chased", "chased"),
    ("follow", "followed", "followed"),
    ("help", "helped", "helped"),
    ("call", "called", "called"),
    ("find", "found", "found"),
    ("see", "saw", "seen"),
    ("choose", "chose", "chosen"),
    ("draw", "drew", "drawn"),
)


class DemoCorpus:
    """Offers what `PreparedData` does."""

    cased = False
    fingerprint = "demo"  # Change it with the pairs, which are cached under it.

    def __init__(self) -> None:
        pairs = _distinct_pairs(random.Random(0))
        self._splits = {split: list(itertools.islice(pairs, count)) for split, count in _PAIRS.items()}
        sentences = (sentence.text.split() for pair in self._splits["train"] for sentence in pair[:2])
        self.subwords = Subwords.learn(sentences, 1000)

    def pairs(self, split: str) -> Iterator[Pair]:
        return iter(self._splits.get(split, []))


def _distinct_pairs(rng: random.Random) -> Iterator[Pair]:
    seen = set()
    while True:
        forms = rng.choice([_statements, _statements, _questions, _ways])(rng)
        parses = [f"(ROOT {form})" for form in rng.sample(forms, 2)]
        if frozenset(parses) not in seen:
            seen.add(frozenset(parses))
            yield Pair(*(Sentence(" ".join(read_tree(parse).tokens()), parse) for parse in parses))


def _event(rng: random.Random) -> tuple[str, tuple[str, str, str], str]:
    """Who did what to whom."""
    agent, patient = (
        f"(NP (DT the) {f'(JJ {rng.choice(_ADJECTIVES)}) ' if rng.random() < 0.3 else ''}(NN {noun}))"
        for noun in rng.sample(_AGENTS, 2)
    )
    return agent, rng.choice(_VERBS), patient


def _place(rng: random.Random) -> str:
    return f"(PP (IN {rng.choice(['in', 'near'])}) (NP (DT the) (NN {rng.choice(_PLACES)})))"


def _clause(rng: random.Random) -> str:
    conjunction = rng.choice(["because", "when", "although"])
    state = rng.choice(["late", "dark", "cold", "early"])
    return f"(SBAR (IN {conjunction}) (S (NP (PRP it)) (VP (VBD was) (ADJP (JJ {state})))))"


def _statements(rng: random.Random) -> list[str]:
    """Active and passive, or one of them with its place or clause at the end and fronted.

    Never both changes at once: a leaf knows only its path from the root, so when the model writes the subject it
    cannot see the voice of the verb.
    """
    agent, (_, past, participle), patient = _event(rng)
    adjunct = rng.choice(["", _place(rng), _clause(rng)])
    placings = [("", adjunct), (f"{adjunct} (, ,)", "")] if adjunct else [("", "")]
    actives = [f"(S {front} {agent} (VP (VBD {past}) {patient} {back}) (. .))" for front, back in placings]
    passives = [
        f"(S {front} {patient} (VP (VBD was) (VP (VBN {participle}) (PP (IN by) {agent}) {back})) (. .))"
        for front, back in placings
    ]
    voices = [list(forms) for forms in zip(actives, passives, strict=True)]
    return rng.choice([*voices, actives, passives] if adjunct else voices)


def _questions(rng: random.Random) -> list[str]:
    """Active and passive, with or without a question word."""
    agent, (base, _, participle), patient = _event(rng)
    place = rng.choice(["", _place(rng)])
    clauses = [
        f"(VBD did) {agent} (VP (VB {base}) {patient} {place})",
        f"(VBD was) {patient} (VP (VBN {participle}) (PP (IN by) {agent}) {place})",
    ]
    word = rng.choice(["", "why", "when"])
    if word:
        return [f"(SBARQ (WHADVP (WRB {word})) (SQ {clause}) (. ?))" for clause in clauses]
    return [f"(SQ {clause} (. ?))" for clause in clauses]


def _ways(rng: random.Random) -> list[str]:
    """Three ways to ask how."""
    _, (base, _, _), patient = _event(rng)
    action = f"(VP (VB {base}) {patient} {rng.choice(['', _place(rng)])})"
    purpose = f"(S (VP (TO to) {action}))"
    best_way = f"(NP (DT the) (JJS best) (NN way) {purpose})"
    return [
        f"(SBARQ (WHADVP (WRB how)) (SQ (MD can) (NP (PRP i)) {action}) (. ?))",
        f"(SBARQ (WHNP (WP what)) (SQ (VBZ is) {best_way}) (. ?))",
        f"(SQ (VBZ is) (NP (EX there)) (NP (DT a) (NN way) {purpose}) (. ?))",
    ]

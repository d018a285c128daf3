"""Scores a draft, and says what is wrong with it. docs/paraphrasing.md explains the score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.models.judge import meaning
from sgcp_jax.models.judge.roles import are_swapped
from sgcp_jax.paraphraser.generator import Draft
from sgcp_jax.syntax.adherence import adherence
from sgcp_jax.syntax.tree import Tree

# Powers of the evidence, chosen on validation data. Likelihood best tells a sentence's outputs apart, but it varies too
# much between sentences to say whether one is poor.
_SCORE, _FIT = (1.5, 0.5, 0.25, 0.25, 0.5), (0.5, 1.0, 1.0, 0.5, 1.0)
_POOR_FIT = 0.4
_FAULT = 0.45  # The factor for each warning.
_NEW_ENOUGH, _CHANCE = 0.5, 0.4


class Evidence(NamedTuple):
    likelihood: float  # The geometric mean of the words' probabilities.
    kept: float
    founded: float
    linked: float
    adherence: float

    def joined(self, powers: Sequence[float]) -> float:
        return math.prod(map(pow, self, powers))


class Verdict(NamedTuple):
    score: float
    warnings: tuple[str, ...]


def evidence(source: Tree, template: Tree, draft: Draft, output: Tree) -> Evidence:
    likelihood = math.exp(min(0, draft.log_probability) / (len(draft.words) + 1))
    return Evidence(
        likelihood, *meaning.content(source, output), meaning.linked(source, output), adherence(output, template)
    )


def judge(source: Tree, template: Tree, draft: Draft, output: Tree, lost: Sequence[str]) -> Verdict:
    """`source` and `output` are parses; `lost` are the protected phrases that the output lacks."""
    found = evidence(source, template, draft, output)
    lost = [*lost, *meaning.lost_numbers(source, output)]
    moods = meaning.mood(source), meaning.mood(output)
    kinds = {meaning.asks_yes_or_no(parse) for parse in (source, output) if set(moods) == {"question"}}
    negations = meaning.negations(output) - meaning.negations(source)
    faults = {
        "the output reached the model's length limit and is cut short.": not draft.finished,
        f"the output lacks {', '.join(f'{phrase[:60]!r}' for phrase in lost)}.": bool(lost),
        f"a negation was {'lost' if negations < 0 else 'added'}.": negations != 0,
        "the roles seem swapped: check who does what to whom.": are_swapped(source, output),
        "the template fits poorly: it turns a {} into a {}.".format(*moods): set(moods) == {"question", "statement"},
        "the template fits poorly: only one of the two questions asks for yes or no.": kinds == {True, False},
        "the template fits poorly: the output may have lost meaning or grammar.": found.joined(_FIT) < _POOR_FIT,
    }
    warnings = tuple(warning for warning, is_found in faults.items() if is_found)
    return Verdict(found.joined(_SCORE) * _FAULT ** len(warnings), warnings)


def appeal(source: Sequence[str], words: Sequence[str], chance: float) -> float:
    """A further factor where we chose the template: how new the wording is, and how usual the template."""
    before, after = (set(zip(["", *sentence], sentence, strict=False)) for sentence in (source, words))
    novelty = 0.05 + 0.95 * min(1, len(after - before) / len(after) / _NEW_ENOUGH)
    # Saying a thing twice would otherwise count as new wording.
    repeats = any(words.count(word) > max(1, source.count(word)) for word in filter(meaning.is_content, words))
    return novelty * chance**_CHANCE * _FAULT ** (2 * repeats)

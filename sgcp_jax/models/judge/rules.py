"""The judge called `rules`, which has no weights. docs/judge.md explains its score."""

import itertools
import math
from collections.abc import Mapping, Sequence

from sgcp_jax.contracts import Attempt, Verdict
from sgcp_jax.models.judge import meaning
from sgcp_jax.models.judge.roles import are_swapped
from sgcp_jax.syntax.adherence import adherence
from sgcp_jax.text.tokens import is_copy

# The power of each piece of evidence, chosen on validation data. Likelihood best tells a sentence's outputs apart, but
# it varies too much between sentences to say whether one is poor.
RANKING_POWERS = {"likelihood": 1.5, "kept": 0.5, "founded": 0.25, "linked": 0.25, "adherence": 0.5}
FIT_POWERS = {"likelihood": 0.5, "kept": 1.0, "founded": 1.0, "linked": 0.5, "adherence": 1.0}

CUT_SHORT = "the output reached the model's length limit and is cut short."
UNCHANGED = "the output is the source, unchanged."

_POOR_FIT = 0.4
_FAULT_FACTOR = 0.45  # For each warning.
_NEW_ENOUGH = 0.5  # The share of new word pairs from which an output counts as wholly new.
_CHANCE_POWER = 0.4


def load() -> "RulesJudge":
    """Returns the judge."""
    return RulesJudge()


class RulesJudge:
    """A `Judge` that compares the parses of a source and an output."""

    is_calibrated = False
    identity = "rules"

    def verdicts(self, attempts: Sequence[Attempt]) -> list[Verdict]:
        """Returns the score and the warnings of each attempt."""
        return [_verdict(attempt) for attempt in attempts]


def lacking(phrases: Sequence[str]) -> str:
    """Returns the warning for an output that has lost some phrases."""
    quoted = ", ".join(repr(phrase[:60]) for phrase in phrases)
    return f"the output lacks {quoted}."


def _verdict(attempt: Attempt) -> Verdict:
    evidence = _evidence(attempt)
    warnings = _faults(attempt)
    if _combined(evidence, FIT_POWERS) < _POOR_FIT:
        warnings.append(_blaming_the_template(attempt, "the output may have lost meaning or grammar."))
    score = _combined(evidence, RANKING_POWERS) * _FAULT_FACTOR ** len(warnings)
    if attempt.template_chance is not None:
        score *= _appeal(attempt.source_parse.tokens(), attempt.output_parse.tokens(), attempt.template_chance)
    return Verdict(score, tuple(warnings))


def _evidence(attempt: Attempt) -> dict[str, float]:
    """Returns measures from 0 to 1, each higher for a better output."""
    content = meaning.content(attempt.source_parse, attempt.output_parse)
    return {
        "likelihood": attempt.draft.likelihood if attempt.draft else 1.0,
        "kept": content.kept,
        "founded": content.founded,
        "linked": meaning.linked(attempt.source_parse, attempt.output_parse),
        "adherence": adherence(attempt.output_parse, attempt.template) if attempt.template else 1.0,
    }


def _combined(evidence: Mapping[str, float], powers: Mapping[str, float]) -> float:
    return math.prod(evidence[name] ** power for name, power in powers.items())


def _faults(attempt: Attempt) -> list[str]:
    """Returns a warning for each definite fault."""
    source = attempt.source_parse
    output = attempt.output_parse
    warnings = []
    if attempt.draft and not attempt.draft.finished:
        warnings.append(CUT_SHORT)

    if lost := [*attempt.lost_phrases, *meaning.lost_numbers(source, output)]:
        warnings.append(lacking(lost))

    if added_negations := meaning.negations(output) - meaning.negations(source):
        warnings.append(f"a negation was {'lost' if added_negations < 0 else 'added'}.")

    if are_swapped(source, output):
        warnings.append("the roles seem swapped: check who does what to whom.")

    if change := meaning.change_of_mood(source, output):
        warnings.append(_blaming_the_template(attempt, f"{change}."))

    if attempt.template is None and is_copy(attempt.source, attempt.output):
        warnings.append(UNCHANGED)
    return warnings


def _blaming_the_template(attempt: Attempt, fault: str) -> str:
    return f"the template fits poorly: {fault}" if attempt.template else fault


def _appeal(source: Sequence[str], output: Sequence[str], template_chance: float) -> float:
    """Returns a further factor for a template that the user did not give: how new the wording is, and how usual it."""
    source_pairs = set(itertools.pairwise(["", *source]))
    output_pairs = set(itertools.pairwise(["", *output]))
    new_share = len(output_pairs - source_pairs) / len(output_pairs)
    novelty = 0.05 + 0.95 * min(1, new_share / _NEW_ENOUGH)
    appeal = novelty * template_chance**_CHANCE_POWER

    # Saying a thing twice would otherwise count as new wording.
    content_words = filter(meaning.is_content, output)
    repeats_itself = any(output.count(word) > max(1, source.count(word)) for word in content_words)
    return appeal * _FAULT_FACTOR**2 if repeats_itself else appeal

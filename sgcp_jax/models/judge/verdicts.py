"""From the evidence to a verdict, for both kinds of trained judge. docs/judge.md explains it."""

import functools
from collections.abc import Sequence

from sgcp_jax.contracts import Attempt, Verdict
from sgcp_jax.models.judge import inputs
from sgcp_jax.models.judge.comparison import Evidence, Examiner
from sgcp_jax.models.judge.findings import replaced_numbers
from sgcp_jax.models.judge.order import fault_of_order
from sgcp_jax.models.judge.rules import CUT_SHORT, UNCHANGED, lacking
from sgcp_jax.models.judge.spec import Head, with_origin
from sgcp_jax.models.judge.spelling import dangling_word, is_left_tokenised
from sgcp_jax.syntax.adherence import adherence
from sgcp_jax.text.tokens import is_copy

_UNGRAMMATICAL = "the output may not be grammatical."
_SURE_FAULT_FACTOR = 0.05  # On the probability of an output with a fault that needs no model to see.
_LEAST_ADHERENCE = 0.6
_MOST_FINDINGS = 2


class TrainedJudge:
    """A `Judge` whose score is the probability that an output is grammatical and means what its source does."""

    is_calibrated = True

    def __init__(self, examiner: Examiner, head: Head, identity: str) -> None:
        self.examiner = examiner
        self.identity = identity
        self._head = head

    def verdicts(self, attempts: Sequence[Attempt]) -> list[Verdict]:
        """Returns the score and the warnings of each attempt."""
        ordinary = functools.cache(inputs.ordinary)  # A source comes once for each of its outputs.
        pairs = [(ordinary(attempt.source), ordinary(attempt.output)) for attempt in attempts]
        distinct = [pair for pair in dict.fromkeys(pairs) if all(map(self.examiner.fits, pair))]
        evidence = dict(zip(distinct, self.examiner.evidence(distinct), strict=True))
        too_long = Verdict(0.0, (f"the source or the output is over the judge's limit of {self.examiner.limit}.",))
        return [
            self._verdict(attempt, evidence[pair]) if pair in evidence else too_long
            for attempt, pair in zip(attempts, pairs, strict=True)
        ]

    def _verdict(self, attempt: Attempt, evidence: Evidence) -> Verdict:
        head = self._head
        score = head.probability(with_origin(evidence.numbers, attempt.is_by_rule, attempt.is_by_name))
        warnings = _sure_faults(attempt, evidence)
        if score >= head.threshold and not attempt.is_by_rule:
            warnings += filter(None, (evidence.findings[name] for name in head.vetoes))
        if warnings:
            score *= _SURE_FAULT_FACTOR
        elif score < head.threshold:
            warnings = _likely_faults(evidence)
        return Verdict(score, (*warnings, *_faults_of_shape(attempt)))


def _sure_faults(attempt: Attempt, evidence: Evidence) -> list[str]:
    warnings = []
    if attempt.draft and not attempt.draft.finished:
        warnings.append(CUT_SHORT)
    if attempt.lost_phrases:
        warnings.append(lacking(attempt.lost_phrases))
    elif replaced := replaced_numbers(attempt.source, attempt.output):
        warnings.append(replaced)
    warnings += [f"{word[:40]!r} does not seem to be a word." for word in evidence.garbled_words]
    if misorder := fault_of_order(attempt.source, attempt.output):
        warnings.append(misorder)
    if dangling := dangling_word(attempt.source, attempt.output):
        warnings.append(f"the output breaks off at {dangling!r}.")
    if not attempt.is_tokenized and is_left_tokenised(attempt.source, attempt.output):
        warnings.append("the output is split into tokens, and the source is not.")
    return warnings


def _likely_faults(evidence: Evidence) -> list[str]:
    """Says why an output was rejected: by the greater of the network's two doubts, and by the other if it is grave."""
    numbers = evidence.numbers
    warnings = []
    if numbers["grammar"] < max(0, numbers["same_meaning"]):
        warnings.append(_UNGRAMMATICAL)
    if numbers["same_meaning"] < 0 or not warnings:
        warnings += _changes_of_meaning(evidence)
    return warnings


def _changes_of_meaning(evidence: Evidence) -> list[str]:
    if seen := list(filter(None, evidence.findings.values())):
        return seen[:_MOST_FINDINGS]
    forward = evidence.numbers.get("forward", 0)  # Only an entailment model tells the two directions apart.
    backward = evidence.numbers.get("backward", 0)
    if forward > 0 > backward:
        return ["the output may leave out something that the source says."]
    if backward > 0 > forward:
        return ["the output may say something that the source does not."]
    return ["the output may not mean the same."]


def _faults_of_shape(attempt: Attempt) -> list[str]:
    """Returns what is wrong with an output that may well be grammatical and mean the same."""
    if is_copy(attempt.source, attempt.output):
        return [UNCHANGED]
    template = attempt.template
    if template and attempt.is_shape_given and adherence(attempt.output_parse, template) < _LEAST_ADHERENCE:
        return ["the output does not seem to follow the template."]
    return []

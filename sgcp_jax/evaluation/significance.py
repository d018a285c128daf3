"""Pitman's permutation test and bootstrap intervals, for two systems on the same rows."""

from typing import NamedTuple

import numpy as np

from sgcp_jax.evaluation.metrics import Measure

_INTERVAL = (2.5, 97.5)
_ROUNDING = 1e-9  # A difference that equals the observed one but for this is as extreme.


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    a: Estimate
    b: Estimate
    difference: Estimate  # A less B.
    p_value: float  # Two-sided.


def compare(a: Measure, b: Measure, samples: int, seed: int) -> Comparison:
    rows, score = len(a.counts), a.from_sums
    random, observed = np.random.default_rng(seed), a.score - b.score

    drawn = np.empty((samples, 2))
    for scores in drawn:
        weights = np.bincount(random.integers(rows, size=rows), minlength=rows).astype(float)  # The same for both.
        scores[:] = [score((weights @ system.counts).tolist()) for system in (a, b)]
    values = zip((a.score, b.score, observed), (*drawn.T, drawn[:, 0] - drawn[:, 1]), strict=True)
    estimates = [Estimate(value, *np.percentile(spread, _INTERVAL).tolist()) for value, spread in values]

    # If the systems were alike, either could have written each of a row's two outputs.
    sums_a, sums_b, change, extreme = a.counts.sum(axis=0), b.counts.sum(axis=0), b.counts - a.counts, 0
    for _ in range(samples):
        moved = random.integers(2, size=rows).astype(float) @ change
        difference = score((sums_a + moved).tolist()) - score((sums_b - moved).tolist())
        extreme += abs(difference) >= abs(observed) - _ROUNDING
    return Comparison(estimates[0], estimates[1], estimates[2], (extreme + 1) / (samples + 1))

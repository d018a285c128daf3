"""Pitman's permutation test and bootstrap intervals, for two systems on the same rows."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from sgcp_jax.evaluation.metrics import Measure

_INTERVAL_PERCENTILES = (2.5, 97.5)
_ROUNDING = 1e-9  # A difference that equals the observed one but for this is as extreme.


class Estimate(NamedTuple):
    """A value with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def formatted(self, decimals: int) -> str:
        """Returns the estimate as a cell of a table.

        >>> Estimate(42.73, 41.58, 43.9).formatted(decimals=1)
        '42.7 [41.6, 43.9]'
        """
        return f"{self.value:.{decimals}f} [{self.low:.{decimals}f}, {self.high:.{decimals}f}]"


class Comparison(NamedTuple):
    """Two systems' scores by one metric, and how likely chance is to make them differ so much."""

    a: Estimate
    b: Estimate
    difference: Estimate  # A less B.
    p_value: float  # Two-sided.


def compare(a: Measure, b: Measure, samples: int, seed: int) -> Comparison:
    """Compares two systems' measures of the same rows, with `samples` draws for each of the two methods."""
    rng = generator(seed)
    resampled_a, resampled_b = _bootstrap(a, b, samples, rng)
    return Comparison(
        a=_estimate(a.score, resampled_a),
        b=_estimate(b.score, resampled_b),
        difference=_estimate(a.score - b.score, resampled_a - resampled_b),
        p_value=permutation_test(a, b, samples, rng),
    )


def generator(seed: int) -> np.random.Generator:
    """Returns the random numbers of any seed. NumPy refuses a negative one."""
    return np.random.default_rng(seed % 2**64)


def _bootstrap(
    a: Measure, b: Measure, samples: int, rng: np.random.Generator
) -> tuple[Float[np.ndarray, " sample"], Float[np.ndarray, " sample"]]:
    """Returns each system's scores on rows drawn with replacement. Both are scored on the same draws."""
    row_count = len(a.counts)
    scores_a = np.empty(samples)
    scores_b = np.empty(samples)
    for sample in range(samples):
        drawn_rows = rng.integers(row_count, size=row_count)
        times_drawn = np.bincount(drawn_rows, minlength=row_count).astype(float)
        scores_a[sample] = a.from_sums((times_drawn @ a.counts).tolist())
        scores_b[sample] = b.from_sums((times_drawn @ b.counts).tolist())
    return scores_a, scores_b


def _estimate(value: float, resampled: Float[np.ndarray, " sample"]) -> Estimate:
    low, high = np.percentile(resampled, _INTERVAL_PERCENTILES).tolist()
    return Estimate(value, low, high)


def permutation_test(a: Measure, b: Measure, samples: int, rng: np.random.Generator) -> float:
    """Returns the p-value: how often the scores differ as much when the systems swap outputs at random.

    If the systems were alike, either could have written each of a row's two outputs.
    """
    observed = abs(a.score - b.score)
    sums_a = a.counts.sum(axis=0)
    sums_b = b.counts.sum(axis=0)
    change_if_swapped = b.counts - a.counts  # To A's sums, for each row.

    extreme_count = 0
    for _ in range(samples):
        swaps = rng.integers(2, size=len(a.counts)).astype(float)
        change = swaps @ change_if_swapped
        difference = a.from_sums((sums_a + change).tolist()) - b.from_sums((sums_b - change).tolist())
        if abs(difference) >= observed - _ROUNDING:
            extreme_count += 1
    return (extreme_count + 1) / (samples + 1)  # The observed assignment is one more sample.

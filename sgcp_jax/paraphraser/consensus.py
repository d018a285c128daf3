"""Ranks loose outputs by minimum Bayes risk, with a linear stand-in for BLEU (Tromble et al. 2008)."""

import math
from collections.abc import Sequence

from sgcp_jax.text.bleu import bleu_counts

# Chosen on QQP-Pos's validation pairs. A longer n-gram is worth more, since it is matched less often.
_WORTH_BY_ORDER = (1.0, 1.5, 2.0, 2.7)
_WORD_COST = 1.0


def gains(outputs: Sequence[str], log_probabilities: Sequence[float], source: str, copying_cost: float) -> list[float]:
    """Returns what each tokenised output can expect to share with a reference, less its costs.

    The outputs themselves, by their probabilities, stand in for the reference. So one that agrees with the others can
    beat the likeliest:

    >>> first, second, third = gains(["x y z", "a b c", "a b d"], [-1.0, -1.1, -1.2], source="p q", copying_cost=0.5)
    >>> second > third > first
    True
    """
    greatest = max(log_probabilities, default=0)
    odds = [math.exp(log_probability - greatest) for log_probability in log_probabilities]

    def gain(output: str) -> float:
        expected = sum(weight * _shared(output, other) for weight, other in zip(odds, outputs, strict=True)) / sum(odds)
        return expected - copying_cost * _shared(output, source) - _WORD_COST * len(output.split())

    return list(map(gain, outputs))


def _shared(output: str, other: str) -> float:
    _length, _other_length, *counts = bleu_counts(output, [other])
    return sum(worth * matched for worth, matched in zip(_WORTH_BY_ORDER, counts, strict=False))

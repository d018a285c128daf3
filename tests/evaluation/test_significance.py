import numpy as np
import pytest
import scipy.stats

from sgcp_jax.evaluation.metrics import _mean
from sgcp_jax.evaluation.significance import compare


def compared(a, b, seed=0):
    return compare(_mean(a, ""), _mean(b, ""), 4000, seed)


def test_the_p_value_is_that_of_all_permutations():
    a, b = np.random.default_rng(0).integers(5, size=(2, 10)) + np.array([[1], [0]])
    exact = scipy.stats.permutation_test((a, b), lambda x, y: (x - y).mean(), permutation_type="samples").pvalue
    assert 0.02 < exact < 0.9
    assert compared(a, b).p_value == pytest.approx(exact, abs=0.025)
    assert compared(a, b) == compared(a, b) != compared(a, b, seed=1)


def test_intervals_are_paired_and_as_wide_as_the_normal_approximation():
    random = np.random.default_rng(0)
    a = random.normal(0, 10, 400)
    b = a - random.normal(1, 1, 400)
    comparison = compared(a, b)
    for estimate, values in zip((comparison.a, comparison.b, comparison.difference), (a, b, a - b), strict=True):
        half = 1.96 * values.std() / 20
        assert estimate == pytest.approx((values.mean(), values.mean() - half, values.mean() + half), abs=half / 10)
    assert comparison.p_value == 1 / 4001

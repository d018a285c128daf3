"""The von Mises-Fisher sampler and divergence against SciPy's."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import special, stats

from sgcp_jax.models.cgen.sphere import VonMisesFisher

pytestmark = pytest.mark.parity

DRAWS = 4000
CONCENTRATIONS = [1.0, 10.0, 200.0, 1e4, 1e5]


def direction(size):
    vector = np.random.default_rng(size).normal(size=size)
    return vector / np.linalg.norm(vector)


def scipy_divergence(size, concentration):
    uniform_entropy = np.log(2) + size / 2 * np.log(np.pi) - special.gammaln(size / 2)
    return uniform_entropy - stats.vonmises_fisher(direction(size), concentration).entropy()


@jax.jit
def draw(mean, concentration):
    distribution = VonMisesFisher(jnp.tile(mean[None], (DRAWS, 1)), jnp.full(DRAWS, concentration, mean.dtype))
    return distribution.sample(jax.random.split(jax.random.key(0), DRAWS))


@pytest.mark.parametrize("size", [4, 5, 50, 151])
def test_the_divergence_is_scipys_in_float32(size):
    means = np.tile(direction(size).astype(np.float32), (len(CONCENTRATIONS), 1))
    found = jax.jit(VonMisesFisher.divergence)(VonMisesFisher(means, np.array(CONCENTRATIONS, np.float32)))
    np.testing.assert_allclose(found, [scipy_divergence(size, kappa) for kappa in CONCENTRATIONS], 2e-3, atol=1e-5)


@pytest.mark.parametrize("size", [3, 50])
@pytest.mark.parametrize("concentration", CONCENTRATIONS)
def test_the_draws_are_distributed_as_scipys(size, concentration):
    mean = direction(size)
    ours = np.asarray(draw(mean.astype(np.float32), concentration), np.float64)
    theirs = stats.vonmises_fisher(mean, concentration).rvs(DRAWS, random_state=0)
    np.testing.assert_allclose(np.linalg.norm(ours, axis=1), 1, atol=1e-5)

    def distances(points):
        return np.linalg.norm(points - mean, axis=1)

    other_axis = np.eye(size)[0]
    assert stats.ks_2samp(distances(ours), distances(theirs)).pvalue > 1e-3
    assert stats.ks_2samp(ours @ other_axis, theirs @ other_axis).pvalue > 1e-3


def test_the_comparison_would_notice_a_wrong_concentration():
    mean = direction(50)
    theirs = stats.vonmises_fisher(mean, 200).rvs(DRAWS, random_state=0)
    assert stats.ks_2samp(np.asarray(draw(mean.astype(np.float32), 210.0)) @ mean, theirs @ mean).pvalue < 1e-6


def test_the_gradient_of_the_mean_cosine_is_that_of_the_bessel_ratio():
    mean = direction(50).astype(np.float32)
    found = jax.grad(lambda concentration: (draw(mean, concentration) @ mean).mean())(200.0)
    ratio = special.ive(25, 200) / special.ive(24, 200)
    assert found == pytest.approx(1 - ratio**2 - 49 / 200 * ratio, rel=0.05)

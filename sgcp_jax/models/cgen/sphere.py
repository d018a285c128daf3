"""The von Mises-Fisher distribution, whose density on the unit sphere is in proportion to exp(kappa * cosine)."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Key

_ANGLES = 2048  # Enough for a concentration of 100,000, and for any size from 4.
_PROPOSALS = 24  # Over half are accepted, so that all of them fail less than once in ten million draws.


class VonMisesFisher(NamedTuple):
    """One distribution for each row."""

    mean: Float[Array, "batch size"]  # Of length 1.
    concentration: Float[Array, " batch"]  # Kappa.

    def sample(self, keys: Key[Array, " batch"]) -> Float[Array, "batch size"]:
        """Draws each row with its own key. Gradients flow through the accepted proposal, and not through its choice."""
        return jax.vmap(_sample)(keys, self.mean, self.concentration)

    def divergence(self) -> Float[Array, " batch"]:
        """Returns the Kullback-Leibler divergence from the uniform distribution.

        Both densities depend only on the angle from the mean, so it is the divergence of that angle's distributions.
        Summing over a grid of angles needs no Bessel function, which JAX lacks and which overflows.
        """
        size = self.mean.shape[-1]
        angles = (np.arange(_ANGLES) + 0.5) * np.pi / _ANGLES
        log_area = jnp.asarray((size - 2) * np.log(np.sin(angles)), self.mean.dtype)[None]  # [1, angle]
        cosine_less_one = jnp.asarray(np.cos(angles) - 1, self.mean.dtype)[None]  # [1, angle]

        log_probs = nn.log_softmax(log_area + self.concentration[:, None] * cosine_less_one)  # [batch, angle]
        return (jnp.exp(log_probs) * (log_probs - nn.log_softmax(log_area))).sum(axis=-1)


def unit(vectors: Float[Array, "*batch size"]) -> Float[Array, "*batch size"]:
    """Scales vectors to length 1. A zero vector stays zero, and has a finite gradient."""
    return vectors * jax.lax.rsqrt(jnp.square(vectors).sum(axis=-1, keepdims=True) + 1e-20)


def _sample(key: Array, mean: Array, concentration: Array) -> Array:
    """Draws the cosine to the mean, and then a direction at right angles to it."""
    cosine_key, direction_key = jax.random.split(key)
    gap = _one_less_cosine(cosine_key, concentration, len(mean))
    direction = jax.random.normal(direction_key, mean.shape, mean.dtype)
    direction = unit(direction - (direction * mean).sum() * mean)
    return (1 - gap) * mean + jnp.sqrt(gap * (2 - gap)) * direction


def _one_less_cosine(key: Array, concentration: Array, size: int) -> Array:
    """Samples by rejection (Wood 1994), in terms of distances from 1, which stay exact at a great concentration."""
    proposal_key, acceptance_key = jax.random.split(key)
    freedom = size - 1
    # One coordinate of a uniform point of the sphere gives Beta(freedom / 2, freedom / 2), with no loop to draw it.
    points = unit(jax.random.normal(proposal_key, (_PROPOSALS, size), concentration.dtype))
    betas = (1 + points[:, 0]) / 2  # [proposal]

    b = freedom / (2 * concentration + jnp.sqrt(4 * concentration**2 + freedom**2))
    gaps = 2 * b * betas / (1 - (1 - b) * betas)  # [proposal]
    peak_gap = 2 * b / (1 + b)  # Where the envelope touches the density.
    log_acceptance = concentration * (peak_gap - gaps) + freedom * jnp.log(
        (peak_gap + gaps - peak_gap * gaps) / (peak_gap * (2 - peak_gap))
    )
    is_accepted = jnp.log(jax.random.uniform(acceptance_key, (_PROPOSALS,), concentration.dtype)) <= log_acceptance
    return gaps[is_accepted.argmax()]

"""A latent variable with a diagonal Gaussian distribution."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Key


class Gaussian(NamedTuple):
    """One distribution for each row."""

    mean: Float[Array, "batch size"]
    log_variance: Float[Array, "batch size"]

    def sample(self, keys: Key[Array, " batch"]) -> Float[Array, "batch size"]:
        """Draws each row with its own key, in such a way that gradients reach the mean and the variance."""
        noise = jax.vmap(lambda key: jax.random.normal(key, self.mean.shape[1:], self.mean.dtype))(keys)
        return self.mean + jnp.exp(self.log_variance / 2) * noise

    def divergence(self) -> Float[Array, " batch"]:
        """Returns the Kullback-Leibler divergence from the standard normal distribution."""
        return (jnp.square(self.mean) + jnp.exp(self.log_variance) - self.log_variance - 1).sum(axis=-1) / 2

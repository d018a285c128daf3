"""A decoder layer that reads the attention context, so that its state knows what has been said of the source."""

import math

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from sgcp_jax.models.sgcp.readout import Memory
from sgcp_jax.nn.attention import attend
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.gru import GRU

_MOST_HEADS = 4


class ContextLayer(nn.Module):
    """Its attention is asked by the layer below, not by its own state, and so stays outside the scan in training."""

    hidden_size: int

    def setup(self) -> None:
        size = self.hidden_size
        self.query, self.key, self.gru = Dense(size), Dense(size, use_bias=False), GRU(size)
        self.norm, self.widen, self.narrow = nn.LayerNorm(), Dense(2 * size), Dense(size)

    def __call__(
        self, memory: Memory, start: Float[Array, "batch hidden"], below: Float[Array, "batch time hidden"]
    ) -> Float[Array, "batch time hidden"]:
        context = self._context(memory, below)
        states = self.gru(start, jnp.concatenate([below, context], axis=-1).swapaxes(0, 1)).swapaxes(0, 1)
        return self._output(below + context + states)

    def step(
        self, memory: Memory, state: Float[Array, "batch beam hidden"], below: Float[Array, "batch beam hidden"]
    ) -> tuple[Float[Array, "batch beam hidden"], Float[Array, "batch beam hidden"]]:
        """The new state, and the output."""
        context = self._context(memory, below)
        state = self.gru.step(state, jnp.concatenate([below, context], axis=-1))
        return state, self._output(below + context + state)

    def _context(self, memory: Memory, below: Array) -> Array:
        heads = math.gcd(self.hidden_size, _MOST_HEADS)
        return attend(self.query(below), memory.context_keys, memory.states, memory.source_mask, heads)

    def _output(self, total: Array) -> Array:
        with jax.numpy_dtype_promotion("standard"):  # Flax promotes its input to at least float32.
            normalised = self.norm(total)
        return total + self.narrow(nn.relu(self.widen(normalised)))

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
    """Attention over the source, a GRU that reads its result, and a feed-forward network.

    The attention is asked by the layer below, not by this layer's state, and so stays outside the scan in training.
    """

    hidden_size: int

    def setup(self) -> None:
        size = self.hidden_size
        self.query = Dense(size)
        self.key = Dense(size, use_bias=False)
        self.gru = GRU(size)
        self.norm = nn.LayerNorm()
        self.widen = Dense(2 * size)
        self.narrow = Dense(size)

    def __call__(
        self, memory: Memory, start: Float[Array, "batch hidden"], below: Float[Array, "batch time hidden"]
    ) -> Float[Array, "batch time hidden"]:
        """Returns the output of every step, given those of the layer below."""
        context = self._context(memory, below)  # [batch, time, hidden]
        inputs = jnp.concatenate([below, context], axis=-1)  # [batch, time, 2 * hidden]
        states = self.gru(start, inputs.swapaxes(0, 1)).swapaxes(0, 1)  # [batch, time, hidden]
        return self._feed_forward(below + context + states)

    def step(
        self, memory: Memory, state: Float[Array, "batch beam hidden"], below: Float[Array, "batch beam hidden"]
    ) -> tuple[Float[Array, "batch beam hidden"], Float[Array, "batch beam hidden"]]:
        """Returns the new state and the output of one step."""
        context = self._context(memory, below)  # [batch, beam, hidden]
        inputs = jnp.concatenate([below, context], axis=-1)  # [batch, beam, 2 * hidden]
        state = self.gru.step(state, inputs)
        return state, self._feed_forward(below + context + state)

    def _context(self, memory: Memory, below: Array) -> Array:
        heads = math.gcd(self.hidden_size, _MOST_HEADS)  # The heads must divide the hidden size.
        return attend(self.query(below), memory.context_keys, memory.states, memory.source_mask, heads)

    def _feed_forward(self, total: Array) -> Array:
        with jax.numpy_dtype_promotion("standard"):  # Flax promotes its input to at least float32.
            normalised = self.norm(total)
        wide = nn.relu(self.widen(normalised))
        return total + self.narrow(wide)

"""The semantic encoder of the source."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from sgcp_jax.nn.gru import GRU


class SentenceEncoder(nn.Module):
    """A stack of bidirectional GRUs (eq. 1). The top layer's two directions are summed."""

    hidden_size: int
    layers: int

    @nn.compact
    def __call__(
        self, embedded: Float[Array, "batch source embedding"], mask: Bool[Array, "batch source"]
    ) -> Float[Array, "batch source hidden"]:
        """Returns the state of each piece of the source."""
        start = jnp.zeros((embedded.shape[0], self.hidden_size), embedded.dtype)
        below = embedded.swapaxes(0, 1)  # [source, batch, embedding]
        for layer in range(self.layers):
            # Only the backward GRU meets the padding before the sentence, so only it needs the mask.
            forward = GRU(self.hidden_size, name=f"forward_{layer}")(start, below)
            backward = GRU(self.hidden_size, name=f"backward_{layer}")(start, below, mask.T, reverse=True)
            below = jnp.concatenate([forward, backward], axis=-1)  # [source, batch, 2 * hidden]
        return (forward + backward).swapaxes(0, 1)

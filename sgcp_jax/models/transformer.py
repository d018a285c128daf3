"""The Transformer's encoder layer (Vaswani et al. 2017), normalised after each sum."""

import flax.linen as nn
from jaxtyping import Array, Bool, Float, Key

from sgcp_jax.models.attention import attend
from sgcp_jax.models.dense import Dense
from sgcp_jax.models.dropout import dropout


class EncoderLayer(nn.Module):
    heads: int
    wide_size: int
    epsilon: float
    dropout_rate: float = 0.0

    @nn.compact
    def __call__(
        self,
        asking: Float[Array, "batch query hidden"],  # The positions whose new states are wanted.
        states: Float[Array, "batch time hidden"],
        mask: Bool[Array, "batch time"],
        keys: Key[Array, " batch"] | None = None,
        site: int = 0,  # For dropout. The layer uses this one and the next.
    ) -> Float[Array, "batch query hidden"]:
        size = states.shape[-1]
        key, value = Dense(size, name="key")(states), Dense(size, name="value")(states)
        attended = Dense(size, name="merge")(attend(Dense(size, name="query")(asking), key, value, mask, self.heads))
        middle = asking + dropout(attended, self.dropout_rate, keys, site)
        middle = nn.LayerNorm(self.epsilon, name="attention_norm")(middle)
        wide = nn.gelu(Dense(self.wide_size, name="widen")(middle), approximate=False)
        output = middle + dropout(Dense(size, name="narrow")(wide), self.dropout_rate, keys, site + 1)
        return nn.LayerNorm(self.epsilon, name="output_norm")(output)

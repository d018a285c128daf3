"""The encoder of DeBERTa V3 (He et al. 2023), whose attention sees the distances between tokens and no positions."""

import dataclasses

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.nn.attention import attend, length_mask, split_heads
from sgcp_jax.nn.bert import Tokens
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.transformer import ENCODER_SITES, SelfAttendingLayer

_SCORE_TERMS = 3  # Content with content, content with distance, and distance with content.


@dataclasses.dataclass(frozen=True)
class DebertaConfig:
    """The sizes of the encoder."""

    vocab_size: int
    buckets: int  # The distances in one direction share this many embeddings.
    greatest_distance: int  # The one that falls in the last bucket.
    hidden_size: int
    wide_size: int
    heads: int
    layers: int
    epsilon: float


class Deberta(nn.Module):
    """The embeddings and the stack of layers, without a head for any task. It has no use for segments."""

    config: DebertaConfig
    dropout_rate: float = 0.0

    @nn.compact
    def __call__(self, tokens: Tokens, keys: Keys = None, wanted: int | None = None) -> Float[Array, "batch _ hidden"]:
        """Returns the last layer's states at the first `wanted` positions, or at all of them."""
        config = self.config
        ids = jnp.asarray(tokens.ids)
        time = ids.shape[1]
        mask = length_mask(jnp.asarray(tokens.length), time)  # [batch, time]

        states = nn.Embed(config.vocab_size, config.hidden_size, name="words")(ids)
        states = nn.LayerNorm(config.epsilon, name="norm")(states)  # [batch, time, hidden]
        states = dropout(states, self.dropout_rate, keys, site=0)

        rows = config.buckets + bucket_of(np.arange(1 - time, time), config.buckets, config.greatest_distance)
        distances = nn.Embed(2 * config.buckets, config.hidden_size, name="distances")(jnp.asarray(rows[None]))
        distances = nn.LayerNorm(config.epsilon, name="distance_norm")(distances)  # [1, 2 * time - 1, hidden]

        for number in range(1, config.layers + 1):
            layer = _Layer(config.heads, config.wide_size, config.epsilon, self.dropout_rate, name=f"layer_{number}")
            # No layer reads the last one's states, so those that are not wanted need not be computed.
            asking = states[:, :wanted] if number == config.layers else states
            states = layer(asking, states, distances, mask, keys, ENCODER_SITES * number)
        return states


def bucket_of(distances: Int[np.ndarray, " n"], buckets: int, greatest: int) -> Int[np.ndarray, " n"]:
    """Gives each short distance a bucket of its own, and spreads the others over the rest by their logarithm.

    >>> bucket_of(np.array([-30, -4, 0, 3, 5, 9, 15, 99]), buckets=8, greatest=16).tolist()
    [-8, -4, 0, 3, 5, 6, 7, 7]
    """
    exact = buckets // 2
    lengths = np.abs(distances)
    share = np.log(np.maximum(lengths, exact) / exact) / np.log((greatest - 1) / exact)
    far = exact + np.ceil(share * (exact - 1)).astype(int)
    return np.clip(np.sign(distances) * np.where(lengths <= exact, lengths, far), -buckets, buckets - 1)


class _Layer(SelfAttendingLayer):
    """A layer whose projections for queries and keys serve the distances too."""

    @nn.compact
    def __call__(
        self,
        asking: Float[Array, "batch query hidden"],
        states: Float[Array, "batch time hidden"],
        distances: Float[Array, "1 distance hidden"],
        mask: Bool[Array, "batch time"],
        keys: Keys,
        site: int,
    ) -> Float[Array, "batch query hidden"]:
        """`asking` is the first of `states`. `distances` has a query's place less a key's, from the least upwards."""
        size = states.shape[-1]
        to_query = Dense(size, name="query")
        to_key = Dense(size, name="key")
        scale = (_SCORE_TERMS * size / self.heads) ** -0.5
        query = to_query(asking) * scale
        key = to_key(states)
        value = Dense(size, name="value")(states)

        time = states.shape[1]
        to_distance = self._by_offset(query, to_key(distances[:, ::-1]), time)  # [batch, heads, query, time]
        from_distance = self._by_offset(key, to_query(distances) * scale, time).swapaxes(2, 3)
        bias = to_distance + from_distance[:, :, : asking.shape[1]]
        return self.finish(asking, attend(query, key, value, mask, self.heads, bias, scaled=False), keys, site)

    @nn.nowrap
    def _by_offset(
        self, vectors: Float[Array, "batch rows hidden"], offsets: Float[Array, "1 offset hidden"], time: int
    ) -> Float[Array, "batch heads rows time"]:
        """Returns at [row, column] each head's product of `vectors[row]` and `offsets[column - row + time - 1]`."""
        head_vectors = split_heads(vectors, self.heads)
        [head_offsets] = split_heads(offsets, self.heads)
        products = jnp.einsum("bhrs,hos->bhro", head_vectors, head_offsets)  # [batch, heads, rows, 2 * time - 1]
        batch, heads, rows, width = products.shape
        # Read as rows that are one shorter, each starts one place earlier. A gather's gradient would be a scatter.
        flat = jnp.pad(products.reshape(batch, heads, -1), [(0, 0), (0, 0), (0, time)])
        shifted = flat[..., time - 1 :][..., : rows * (width - 1)].reshape(batch, heads, rows, width - 1)
        return shifted[..., :time]

"""The encoder of BERT and RoBERTa, which differ only in their weights and tokens."""

import dataclasses
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from sgcp_jax.nn.attention import length_mask
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.transformer import ENCODER_SITES, EncoderLayer


@dataclasses.dataclass(frozen=True)
class BertConfig:
    """The sizes of the encoder."""

    vocab_size: int
    positions: int
    segments: int
    hidden_size: int
    wide_size: int
    heads: int
    layers: int
    epsilon: float


class Tokens(NamedTuple):
    """A padded batch of texts, or of pairs of texts."""

    ids: Int[ArrayLike, "batch time"]
    segments: Int[ArrayLike, "batch time"]  # Which text of a pair each token belongs to.
    length: Int[ArrayLike, " batch"]


class Bert(nn.Module):
    """The embeddings and the stack of layers, without a head for any task."""

    config: BertConfig
    dropout_rate: float = 0.0
    frozen_layers: int = 0  # No gradient reaches this many of the lowest layers, nor then the embeddings.

    @nn.compact
    def __call__(self, tokens: Tokens, keys: Keys = None, wanted: int | None = None) -> Float[Array, "batch _ hidden"]:
        """Returns the last layer's states at the first `wanted` positions, or at all of them."""
        config = self.config
        ids, segments, length = map(jnp.asarray, tokens)
        time = ids.shape[1]
        positions = jnp.arange(time, dtype=jnp.int32)[None]  # [1, time]
        mask = length_mask(length, time)  # [batch, time]

        states = (
            nn.Embed(config.vocab_size, config.hidden_size, name="words")(ids)
            + nn.Embed(config.segments, config.hidden_size, name="segments")(segments)
            + nn.Embed(config.positions, config.hidden_size, name="positions")(positions)
        )
        states = nn.LayerNorm(config.epsilon, name="norm")(states)  # [batch, time, hidden]
        states = dropout(states, self.dropout_rate, keys, site=0)

        for number in range(1, config.layers + 1):
            layer = EncoderLayer(
                config.heads, config.wide_size, config.epsilon, self.dropout_rate, name=f"layer_{number}"
            )
            # No layer reads the last one's states, so those that are not wanted need not be computed.
            asking = states[:, :wanted] if number == config.layers else states
            states = layer(asking, states, mask, keys, ENCODER_SITES * number)
            if number <= self.frozen_layers:
                states = jax.lax.stop_gradient(states)
        return states

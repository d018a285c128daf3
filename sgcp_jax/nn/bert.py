"""The encoder of BERT and RoBERTa, which differ only in their weights and tokens."""

import dataclasses
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float, Int

from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.transformer import EncoderLayer


@dataclasses.dataclass(frozen=True)
class BertConfig:
    vocab_size: int
    positions: int
    segments: int
    hidden_size: int
    wide_size: int
    heads: int
    layers: int
    epsilon: float


class Tokens(NamedTuple):
    ids: Int[ArrayLike, "batch time"]
    segments: Int[ArrayLike, "batch time"]
    length: Int[ArrayLike, " batch"]


class Bert(nn.Module):
    config: BertConfig
    dropout_rate: float = 0.0
    frozen_layers: int = 0  # No gradient reaches this many of the lowest layers, nor then the embeddings.

    @nn.compact
    def __call__(self, tokens: Tokens, keys: Keys = None, wanted: int | None = None) -> Float[Array, "batch _ hidden"]:
        """The last layer's states at the first `wanted` positions, or at all of them."""
        config, (ids, segments, length) = self.config, map(jnp.asarray, tokens)
        positions = jnp.arange(ids.shape[1], dtype=jnp.int32)[None]
        states = (
            nn.Embed(config.vocab_size, config.hidden_size, name="words")(ids)
            + nn.Embed(config.segments, config.hidden_size, name="segments")(segments)
            + nn.Embed(config.positions, config.hidden_size, name="positions")(positions)
        )
        states = dropout(nn.LayerNorm(config.epsilon, name="norm")(states), self.dropout_rate, keys, 0)
        for number in range(1, config.layers + 1):
            layer = EncoderLayer(
                config.heads, config.wide_size, config.epsilon, self.dropout_rate, name=f"layer_{number}"
            )
            asking = states[:, :wanted] if number == config.layers else states
            states = layer(asking, states, positions < length[:, None], keys, 2 * number)
            if number <= self.frozen_layers:
                states = jax.lax.stop_gradient(states)
        return states

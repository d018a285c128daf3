"""The encoder of T5 (Raffel et al. 2020), in its first form and with the gated layers of version 1.1 and Flan."""

import dataclasses
import functools

import flax.linen as nn
import numpy as np
from jaxtyping import Array, Float, Int

from sgcp_jax.nn.attention import attend, length_mask
from sgcp_jax.nn.dense import Dense

_Linear = functools.partial(Dense, use_bias=False)


@dataclasses.dataclass(frozen=True)
class T5Config:
    """The sizes and the form of the encoder."""

    vocab_size: int
    hidden_size: int
    head_size: int
    wide_size: int
    heads: int
    layers: int
    buckets: int  # How many kinds of distance between two tokens attention tells apart.
    greatest_distance: int  # All from this one on are of the same kind.
    epsilon: float
    gated: bool


class T5Encoder(nn.Module):
    """The embeddings and the stack of layers."""

    config: T5Config

    @nn.compact
    def __call__(
        self, ids: Int[Array, "batch time"], length: Int[Array, " batch"]
    ) -> Float[Array, "batch time hidden"]:
        """Returns the last layer's state of each token."""
        config = self.config
        time = ids.shape[1]
        states = nn.Embed(config.vocab_size, config.hidden_size, name="words")(ids)  # [batch, time, hidden]

        # T5 embeds no positions. Each head adds a learned bias for the distance, the same in all layers.
        bias = nn.Embed(config.buckets, config.heads, name="distances")(_buckets(config, time))  # [time, time, heads]
        bias = bias.transpose(2, 0, 1)[None]  # [1, heads, time, time]
        mask = length_mask(length, time)  # [batch, time]
        for number in range(1, config.layers + 1):
            states = _Layer(config, name=f"layer_{number}")(states, mask, bias)
        return nn.RMSNorm(config.epsilon, name="norm")(states)


class _Layer(nn.Module):
    """Self-attention and a feed-forward network, each with its input normalised."""

    config: T5Config

    @nn.compact
    def __call__(self, states: Array, mask: Array, bias: Array) -> Array:
        config = self.config
        attention_size = config.heads * config.head_size
        normalised = nn.RMSNorm(config.epsilon, name="attention_norm")(states)
        query = _Linear(attention_size, name="q")(normalised)
        key = _Linear(attention_size, name="k")(normalised)
        value = _Linear(attention_size, name="v")(normalised)
        attended = attend(query, key, value, mask, config.heads, bias, scaled=False)
        states += _Linear(config.hidden_size, name="o")(attended)

        normalised = nn.RMSNorm(config.epsilon, name="output_norm")(states)
        if config.gated:
            gate = _Linear(config.wide_size, name="wi_0")(normalised)
            wide = nn.gelu(gate) * _Linear(config.wide_size, name="wi_1")(normalised)
        else:
            wide = nn.relu(_Linear(config.wide_size, name="wi")(normalised))
        return states + _Linear(config.hidden_size, name="wo")(wide)


def _buckets(config: T5Config, time: int) -> Int[np.ndarray, "time time"]:
    """Returns the bucket of the distance from each query to each key.

    Half of the buckets are for each direction. Near distances have one each, and far ones share on a logarithmic scale.
    """
    per_direction = config.buckets // 2
    near_count = per_direction // 2
    far_count = per_direction - near_count

    positions = np.arange(time)
    offsets = positions[None] - positions[:, None]  # [query, key]
    distances = np.abs(offsets)

    # This runs from 0 at the least far distance to 1 at the greatest.
    farness = np.log(np.maximum(distances, 1) / near_count) / np.log(config.greatest_distance / near_count)
    far_buckets = near_count + (farness * far_count + 1e-6).astype(int)  # Rounding must not lower a whole number.
    far_buckets = np.minimum(far_buckets, per_direction - 1)

    buckets = np.where(distances < near_count, distances, far_buckets)
    return np.where(offsets > 0, buckets + per_direction, buckets).astype(np.int32)

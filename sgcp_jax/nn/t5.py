"""The encoder of T5 (Raffel et al. 2020), in its first form and with the gated layers of version 1.1 and Flan."""

import dataclasses
import functools

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from sgcp_jax.nn.attention import attend
from sgcp_jax.nn.dense import Dense

_Linear = functools.partial(Dense, use_bias=False)


@dataclasses.dataclass(frozen=True)
class T5Config:
    vocab_size: int
    hidden_size: int
    head_size: int
    wide_size: int
    heads: int
    layers: int
    buckets: int
    greatest_distance: int
    epsilon: float
    gated: bool


class T5Encoder(nn.Module):
    config: T5Config

    @nn.compact
    def __call__(
        self, ids: Int[Array, "batch time"], length: Int[Array, " batch"]
    ) -> Float[Array, "batch time hidden"]:
        config, time = self.config, ids.shape[1]
        states = nn.Embed(config.vocab_size, config.hidden_size, name="words")(ids)
        bias = nn.Embed(config.buckets, config.heads, name="distances")(_buckets(config, time)).transpose(2, 0, 1)[None]
        mask = jnp.arange(time, dtype=jnp.int32)[None] < length[:, None]
        for number in range(1, config.layers + 1):
            states = _Layer(config, name=f"layer_{number}")(states, mask, bias)
        return nn.RMSNorm(config.epsilon, name="norm")(states)


class _Layer(nn.Module):
    config: T5Config

    @nn.compact
    def __call__(self, states: Array, mask: Array, bias: Array) -> Array:
        config = self.config
        normal = nn.RMSNorm(config.epsilon, name="attention_norm")(states)
        query, key, value = (_Linear(config.heads * config.head_size, name=name)(normal) for name in "qkv")
        states += _Linear(config.hidden_size, name="o")(attend(query, key, value, mask, config.heads, bias, False))
        normal = nn.RMSNorm(config.epsilon, name="output_norm")(states)
        if config.gated:
            gate, wide = (_Linear(config.wide_size, name=name)(normal) for name in ("wi_0", "wi_1"))
            wide = nn.gelu(gate) * wide
        else:
            wide = nn.relu(_Linear(config.wide_size, name="wi")(normal))
        return states + _Linear(config.hidden_size, name="wo")(wide)


def _buckets(config: T5Config, time: int) -> Int[np.ndarray, "time time"]:
    """Half of them are for each direction. Near distances have one each, and far ones share on a logarithmic scale."""
    offsets, half = np.arange(time)[None] - np.arange(time)[:, None], config.buckets // 2
    distances, near = np.abs(offsets), half // 2
    share = np.log(np.maximum(distances, 1) / near) / np.log(config.greatest_distance / near)
    far = np.minimum(near + (share * (half - near) + 1e-6).astype(int), half - 1)
    return (np.where(distances < near, distances, far) + half * (offsets > 0)).astype(np.int32)

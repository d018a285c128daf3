"""The Transformer's layers (Vaswani et al. 2017), normalised after each sum."""

from collections.abc import Callable
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, Key

from sgcp_jax.nn.attention import EXCLUDED, attend
from sgcp_jax.nn.dense import Dense, exact_gelu
from sgcp_jax.nn.dropout import dropout

SITES = 3  # The most dropout sites that a layer uses, from the one that it is given.


class KeysAndValues(NamedTuple):
    keys: Float[Array, "*batch time hidden"]
    values: Float[Array, "*batch time hidden"]


def sinusoids(places: Int[Array, "batch time"], size: int) -> Float[Array, "batch time size"]:
    """The encoding of each place. A place below 0 has none."""
    rates = 1000.0 ** -jnp.linspace(0, 1, size // 2, dtype=jnp.float32)[None, None]
    angles = places[..., None].astype(jnp.float32) * rates
    return jnp.where(places[..., None] < 0, 0, jnp.concatenate([jnp.sin(angles), jnp.cos(angles)], axis=-1))


class EncoderLayer(nn.Module):
    heads: int
    wide_size: int
    epsilon: float
    dropout_rate: float = 0.0
    activation: Callable[[Array], Array] = exact_gelu

    @nn.compact
    def __call__(
        self,
        asking: Float[Array, "batch query hidden"],  # The positions whose new states are wanted.
        states: Float[Array, "batch time hidden"],
        mask: Bool[Array, "batch time"],
        keys: Key[Array, " batch"] | None = None,
        site: int = 0,
        bias: Float[Array, "batch heads query time"] | None = None,
    ) -> Float[Array, "batch query hidden"]:
        size = states.shape[-1]
        key, value = Dense(size, name="key")(states), Dense(size, name="value")(states)
        attended = attend(Dense(size, name="query")(asking), key, value, mask, self.heads, bias)
        middle = asking + dropout(Dense(size, name="merge")(attended), self.dropout_rate, keys, site)
        middle = nn.LayerNorm(self.epsilon, name="attention_norm")(middle)
        wide = self.activation(Dense(self.wide_size, name="widen")(middle))
        output = middle + dropout(Dense(size, name="narrow")(wide), self.dropout_rate, keys, site + 1)
        return nn.LayerNorm(self.epsilon, name="output_norm")(output)


class DecoderLayer(nn.Module):
    heads: int
    size: int
    wide_size: int
    epsilon: float
    dropout_rate: float = 0.0

    def setup(self) -> None:
        self.query, self.key, self.value, self.merge = (Dense(self.size) for _ in range(4))
        self.cross_query, self.cross_key, self.cross_value, self.cross_merge = (Dense(self.size) for _ in range(4))
        self.widen, self.narrow = Dense(self.wide_size), Dense(self.size)
        self.norms = [nn.LayerNorm(self.epsilon) for _ in range(SITES)]

    def remember(self, encoded: Float[Array, "batch memory hidden"]) -> KeysAndValues:
        return KeysAndValues(self.cross_key(encoded), self.cross_value(encoded))

    def __call__(
        self,
        states: Float[Array, "batch query hidden"],
        memory: KeysAndValues,
        mask: Bool[Array, "batch memory"],
        bias: Float[Array, "batch heads query memory"] | None,
        cache: tuple[KeysAndValues, Int[Array, ""]] | None = None,
        keys: Key[Array, " batch"] | None = None,
        site: int = 0,
    ) -> tuple[Float[Array, "batch query hidden"], KeysAndValues]:
        """The queries are all the steps of a sequence; or with a cache and a time, each beam's step at that time."""

        def add(before: Array, change: Array, number: int) -> Array:
            return self.norms[number](before + dropout(change, self.dropout_rate, keys, site + number))

        query, own = self.query(states), KeysAndValues(self.key(states), self.value(states))
        if cache is None:
            steps = states.shape[1]
            causal = jnp.triu(jnp.full((1, 1, steps, steps), EXCLUDED, states.dtype), 1)
            attended = attend(query, *own, jnp.ones((1, steps), bool), self.heads, causal)
        else:
            past, time = cache
            own = jax.tree.map(lambda old, new: jax.lax.dynamic_update_index_in_dim(old, new, time, 2), past, own)
            key, value = (array.reshape(-1, *array.shape[2:]) for array in own)  # Each beam has its own past.
            is_written = jnp.arange(key.shape[1], dtype=jnp.int32)[None] <= time
            attended = attend(query.reshape(-1, 1, self.size), key, value, is_written, self.heads).reshape(query.shape)
        states = add(states, self.merge(attended), 0)
        states = add(states, self.cross_merge(attend(self.cross_query(states), *memory, mask, self.heads, bias)), 1)
        return add(states, self.narrow(nn.relu(self.widen(states))), 2), own

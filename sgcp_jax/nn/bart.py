"""BART (Lewis et al. 2020): a Transformer whose encoder, decoder and output share one table of embeddings."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.nn.attention import length_mask
from sgcp_jax.nn.dense import exact_gelu
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.rounding import matmul, transposed
from sgcp_jax.nn.transformer import SITES, Cache, DecoderLayer, EncoderLayer, KeysAndValues

_EPSILON = 1e-5


@dataclasses.dataclass(frozen=True)
class BartConfig:
    """The sizes of the network, and the ids that mark a text. The decoder starts from the end's id."""

    vocab_size: int
    positions: int
    hidden_size: int
    wide_size: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    start_id: int
    end_id: int


class Memory(NamedTuple):
    """What the decoder reads of a batch of sources."""

    layers: list[KeysAndValues]
    mask: Bool[Array, "batch source"]


@dataclasses.dataclass(frozen=True)
class Projection:
    """The output layer. A search makes it once for all its steps, since that may copy the embeddings."""

    kernel: Float[Array, "hidden vocab"]
    bias: Float[Array, " vocab"]

    def logits(self, states: Float[Array, "*batch hidden"]) -> Float[Array, "*batch vocab"]:
        """Returns the logit of each piece."""
        logits = matmul(states.reshape(-1, states.shape[-1]), self.kernel) + self.bias[None]
        return logits.reshape(*states.shape[:-1], -1)


class Bart(nn.Module):
    """The encoder and the decoder. The decoder runs over whole sequences, or a step at a time from a cache."""

    config: BartConfig
    dropout_rate: float = 0.0

    def setup(self) -> None:
        config = self.config
        self.words = nn.Embed(config.vocab_size, config.hidden_size)
        self.encoder_positions = nn.Embed(config.positions, config.hidden_size)
        self.encoder_norm = nn.LayerNorm(_EPSILON)
        self.encoder = [
            EncoderLayer(config.heads, config.wide_size, _EPSILON, self.dropout_rate)
            for _ in range(config.encoder_layers)
        ]
        self.decoder_positions = nn.Embed(config.positions, config.hidden_size)
        self.decoder_norm = nn.LayerNorm(_EPSILON)
        self.decoder = [
            DecoderLayer(config.heads, config.hidden_size, config.wide_size, _EPSILON, self.dropout_rate, exact_gelu)
            for _ in range(config.decoder_layers)
        ]
        self.logits_bias = self.param("logits_bias", nn.initializers.zeros, (config.vocab_size,))

    def encode(self, ids: Int[Array, "batch source"], length: Int[Array, " batch"], keys: Keys = None) -> Memory:
        """Returns the encoder's states, as each decoder layer projects them."""
        size = ids.shape[1]
        mask = length_mask(length, size)
        positions = jnp.arange(size, dtype=jnp.int32)[None]
        states = self.encoder_norm(self.words(ids) + self.encoder_positions(positions))  # [batch, source, hidden]
        for number, layer in enumerate(self.encoder):
            states = layer(states, states, mask, keys, site=SITES * number)
        return Memory([layer.remember(states) for layer in self.decoder], mask)

    def decode(
        self,
        memory: Memory,
        ids: Int[Array, "batch query"],
        additions: Mapping[int, Float[Array, "batch query hidden"]],
        caches: list[Cache] | None = None,
        keys: Keys = None,
    ) -> tuple[Float[Array, "batch query hidden"], list[KeysAndValues]]:
        """Returns the decoder's last states, and each layer's keys and values of all steps so far.

        The queries are all the steps of a sequence; or with a cache for each layer, each beam's step at the caches'
        time. `additions` are added to the inputs of the layers with those numbers, counting from 0.
        """
        steps = jnp.arange(ids.shape[1], dtype=jnp.int32) if caches is None else caches[0].time[None]
        states = self.decoder_norm(self.words(ids) + self.decoder_positions(steps[None]))  # [batch, query, hidden]
        first_site = SITES * self.config.encoder_layers
        states = dropout(states, self.dropout_rate, keys, first_site)

        pasts = []
        for number, layer in enumerate(self.decoder):
            if number in additions:
                states += additions[number]
            cache = None if caches is None else caches[number]
            site = first_site + SITES * (number + 1)
            states, past = layer(states, memory.layers[number], memory.mask, None, cache, keys, site)
            pasts.append(past)
        return states, pasts

    def projection(self) -> Projection:
        """Returns the output layer."""
        return Projection(transposed(self.words.embedding), self.logits_bias)


def empty_pasts(config: BartConfig, batch: int, beams: int, steps: int) -> list[KeysAndValues]:
    """Returns room for the keys and values of each decoder layer in a search."""
    zeros = jnp.zeros((batch, beams, steps, config.hidden_size), jnp.float32)
    return [KeysAndValues(zeros, zeros)] * config.decoder_layers

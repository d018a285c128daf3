"""An encoder for each side, and a decoder that attends to them all and may copy from the first (Huang et al. 2022)."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.nn.attention import EXCLUDED
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.seq2seq import hints
from sgcp_jax.nn.seq2seq.arrays import NEXT, START, UNKNOWN, Side
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.hints import HINTS, LINKS, Trail
from sgcp_jax.nn.transformer import SITES, DecoderLayer, EncoderLayer, KeysAndValues, sinusoids

_EPSILON = 1e-5
_EMBEDDING = nn.initializers.normal(0.05)
_GAIN = 6.0  # Of embeddings and of the hints' weights, which an optimiser would otherwise move too slowly.
_SITES_OF_A_STACK = 1000


class Memory(NamedTuple):
    encoded: tuple[Float[Array, "batch _ hidden"], ...]  # Of each side.
    layers: list[KeysAndValues]  # Of all sides, joined, for each decoder layer.
    mask: Bool[Array, "batch memory"]
    pointer_keys: Float[Array, "batch position hidden"]  # This and the rest are of the first side.
    tokens: Int[Array, "batch position"]  # -1 for what cannot be copied.
    ranks: Int[Array, "batch position"]
    links: Float[Array, "batch link position position"]


class State(NamedTuple):
    time: Int[Array, "batch beam"]
    place: Int[Array, "batch beam"]  # In the shape.
    trail: Trail
    caches: list[KeysAndValues]


class Encoder(nn.Module):
    config: Seq2SeqConfig
    layers: int
    dropout_rate: float

    @nn.compact
    def __call__(
        self, side: Side, embedded: Float[Array, "batch position hidden"], mask: Array, keys: Keys, site: int
    ) -> Float[Array, "batch position hidden"]:
        config, frozen = self.config, jnp.asarray(side.states, jnp.float32)
        states = embedded + 0.5 * sinusoids(jnp.asarray(side.places), config.hidden_size)
        if frozen.shape[-1]:
            states += 0.5 * Dense(config.hidden_size, name="project")(nn.RMSNorm(use_scale=False)(frozen))
        states = dropout(states, self.dropout_rate, keys, site)
        linked = hints.links(jnp.asarray(side.parents), jnp.asarray(side.places))
        for number in range(1, self.layers + 1):
            bias = None
            if config.hints:  # Each head starts out following one kind of link.
                weights = self.param(f"links_{number}", lambda _: 0.5 * jnp.eye(config.heads, LINKS))
                bias = _weighted(_GAIN * weights[None], linked)
            layer = EncoderLayer(config.heads, config.wide_size, _EPSILON, self.dropout_rate, nn.relu)
            states = layer(states, states, mask, keys, site + SITES * number, bias)
        return states


class Seq2Seq(nn.Module):
    """Its logits are those of the tokens that it knows, and then those of copying each position of the first side."""

    config: Seq2SeqConfig
    dropout_rate: float = 0.0

    def setup(self) -> None:
        config, size = self.config, self.config.hidden_size
        self.features = nn.Embed(config.feature_count, size, embedding_init=_EMBEDDING)
        self.tokens = nn.Embed(config.token_count, size, embedding_init=_EMBEDDING)
        self.encoders = [Encoder(config, layers, self.dropout_rate) for layers in config.encoder_layers]
        self.decoders = [
            DecoderLayer(config.heads, size, config.wide_size, _EPSILON, self.dropout_rate)
            for _ in range(config.decoder_layers)
        ]
        self.vocabulary = nn.Embed(config.token_count, size, embedding_init=_EMBEDDING)
        self.pointer_key, self.pointer_query = Dense(size), Dense(size)
        if config.hints:
            self.read_back, self.pointer_hints = Dense(size), Dense(HINTS, kernel_init=nn.initializers.zeros)
            first = jnp.eye(config.heads, HINTS, 1).at[:, 0].set(-1) / 3
            self.attention_hints = [self.param(f"hints_{i}", lambda _: first) for i in range(config.decoder_layers)]

    def encode(
        self, sides: tuple[Side, ...], hidden: Bool[Array, "batch _"] | None = None, keys: Keys = None
    ) -> Memory:
        """No attention reaches the `hidden` positions of the first side."""
        masks = [jnp.arange(side.tokens.shape[1], dtype=jnp.int32)[None] < side.length[:, None] for side in sides]
        masks[0] = masks[0] if hidden is None else masks[0] & ~hidden
        encoded = []
        for number, (encoder, side, mask) in enumerate(zip(self.encoders, sides, masks, strict=True), 1):
            features = jnp.asarray(side.features)
            embedded = jnp.where(features[..., None] > 0, self.features(features), 0).sum(axis=2)
            encoded.append(encoder(side, _GAIN * embedded, mask, keys, _SITES_OF_A_STACK * number))
        joined, tokens = jnp.concatenate(encoded, axis=1), jnp.where(masks[0], sides[0].tokens, -1)
        return Memory(
            tuple(encoded),
            [layer.remember(joined) for layer in self.decoders],
            jnp.concatenate(masks, axis=1),
            self.pointer_key(encoded[0]),
            tokens,
            hints.ranks(tokens),
            hints.links(jnp.asarray(sides[0].parents), jnp.asarray(sides[0].places)),
        )

    def __call__(
        self, memory: Memory, previous: Int[Array, "batch time"], keys: Keys = None
    ) -> Float[Array, "batch time choice"]:
        """Every step at once, each given the true token before it."""

        def follow(trail: Trail, matches: Array) -> tuple[Trail, Trail]:
            return trail.after(matches), trail.after(matches)

        matches = previous.T[..., None] == memory.tokens[None]
        trails = jax.lax.scan(follow, _no_trail(memory.tokens.shape), matches)[1]
        trail = jax.tree.map(lambda array: array.swapaxes(0, 1), trails)
        times = jnp.broadcast_to(jnp.arange(previous.shape[1], dtype=jnp.int32), previous.shape)
        return self._decode(memory, previous, State(times, self._moves(previous).cumsum(axis=1), trail, []), keys)[0]

    def start(self, memory: Memory, beams: int, steps: int) -> State:
        batch, positions = memory.tokens.shape
        zeros, empty = jnp.zeros((batch, beams), jnp.int32), jnp.zeros((batch, beams, steps, self.config.hidden_size))
        caches = [KeysAndValues(empty, empty)] * self.config.decoder_layers
        return State(zeros, zeros, _no_trail((batch, beams, positions)), caches)

    def step(
        self, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam choice"], State]:
        trail = state.trail.after(previous[..., None] == memory.tokens[:, None])
        state = state._replace(place=state.place + self._moves(previous), trail=trail)
        logits, caches = self._decode(memory, previous, state, None)
        return logits, state._replace(time=state.time + 1, caches=caches)

    def _moves(self, previous: Array) -> Array:
        return (previous == NEXT if self.config.advance == "next" else previous != START).astype(jnp.int32)

    def _decode(self, memory: Memory, previous: Array, state: State, keys: Keys) -> tuple[Array, list[KeysAndValues]]:
        config = self.config
        states = _GAIN * self.tokens(jnp.where(previous < config.token_count, previous, UNKNOWN))
        states += 0.5 * sinusoids(state.time, config.hidden_size)
        if config.advance:
            states += nn.one_hot(state.place, memory.encoded[1].shape[1]) @ memory.encoded[1]
        if config.hints:
            hinted = hints.hints(state.trail, memory.ranks, memory.links)
            focus = hinted[:, 1] / jnp.maximum(1, hinted[:, 1].sum(axis=-1, keepdims=True))
            states += 0.5 * self.read_back(focus @ memory.encoded[0])
        states, caches = dropout(states, self.dropout_rate, keys, 0), []
        for number, layer in enumerate(self.decoders):
            bias = None
            if config.hints:
                bias = _weighted(_GAIN * self.attention_hints[number][None], hinted)
                bias = jnp.pad(bias, [(0, 0)] * 3 + [(0, memory.mask.shape[1] - bias.shape[3])])
            cache = (state.caches[number], state.time[0, 0]) if state.caches else None
            states, own = layer(states, memory.layers[number], memory.mask, bias, cache, keys, 1 + SITES * number)
            caches.append(own)

        copies = self.pointer_query(states) @ memory.pointer_keys.swapaxes(1, 2) * config.hidden_size**-0.5
        if config.hints:
            copies += (self.pointer_hints(states).swapaxes(1, 2)[..., None] * hinted).sum(axis=1)
        copies = jnp.where(memory.tokens[:, None] >= 0, copies, EXCLUDED)
        known = self.vocabulary.attend(states.reshape(-1, config.hidden_size)).reshape(*previous.shape, -1)
        return jnp.concatenate([known, copies], axis=-1), caches


def _weighted(
    weights: Float[Array, "1 heads kind"], flags: Float[Array, "batch kind query key"]
) -> Float[Array, "batch heads query key"]:
    return (weights @ flags.reshape(*flags.shape[:2], -1)).reshape(flags.shape[0], -1, *flags.shape[2:])


def _no_trail(shape: tuple[int, ...]) -> Trail:
    return Trail(jnp.zeros(shape, jnp.int32), jnp.zeros(shape, bool))

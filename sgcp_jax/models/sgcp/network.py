"""The whole model: both encoders, and the decoder that walks the queue of leaves."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.config import SGCPConfig
from sgcp_jax.models.sgcp.context import ContextLayer
from sgcp_jax.models.sgcp.encoders import SentenceEncoder, TreeEncoder
from sgcp_jax.models.sgcp.readout import Attention, Heads, Memory, Prediction
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.gru import GRU

_SOURCE_SITE, _TARGET_SITE, _STATE_SITE = range(3)


class DecoderState(NamedTuple):
    layers: Float[Array, "batch beam layers hidden"]
    place: Int[Array, "batch beam"]  # The leaf in the queue that guides the next token.


class SGCP(nn.Module):
    config: SGCPConfig
    dropout_rate: float = 0.0

    def setup(self) -> None:
        config, hidden = self.config, self.config.hidden_size
        self.words = nn.Embed(config.vocab_size, config.embedding_size)
        if not config.released:
            self.labels = nn.Embed(len(config.label_rows), config.embedding_size)
        self.sentence_encoder = SentenceEncoder(hidden, config.encoder_layers)
        self.tree_encoder = TreeEncoder(hidden)
        self.decoder = [GRU(hidden) for _ in range(config.decoder_layers)]
        if config.look_ahead:
            self.look_ahead = GRU(hidden)
        if config.context_layer:
            self.context_layer = ContextLayer(hidden)
        self.attention = Attention(hidden)
        self.heads = Heads(config)

    def encode(self, inputs: Inputs, keys: Keys = None) -> Memory:
        source, source_length, unknown_count, labels, parents, leaves, leaf_count = map(jnp.asarray, inputs)
        mask = jnp.arange(source.shape[1], dtype=jnp.int32)[None] < source_length[:, None]
        states = self.sentence_encoder(dropout(self._embed(source), self.dropout_rate, keys, _SOURCE_SITE), mask)
        pooled = jnp.where(mask[..., None], states, -jnp.inf).max(axis=1)

        released = self.config.released
        label_embeddings = self._look_up(self.words if released else self.labels, jnp.array(self.config.label_rows))
        above_root = pooled if released else jnp.zeros_like(pooled)
        nodes = self.tree_encoder(label_embeddings, labels, parents, above_root)
        queue = _take(nodes.reshape(nodes.shape[0], -1, nodes.shape[-1]), leaves)
        if self.config.look_ahead:
            is_leaf = jnp.arange(queue.shape[1], dtype=jnp.int32)[:, None] < leaf_count[None]
            queue += self.look_ahead(jnp.zeros_like(pooled), queue.swapaxes(0, 1), is_leaf, reverse=True).swapaxes(0, 1)
        attention_keys = self.attention.key(states)
        context_keys = self.context_layer.key(states) if self.config.context_layer else attention_keys
        return Memory(source, mask, unknown_count, states, attention_keys, pooled, queue, leaf_count, context_keys)

    def start(self, memory: Memory, beams: int) -> DecoderState:
        batch, hidden = memory.pooled.shape
        count = len(self.decoder) + self.config.context_layer
        layers = jnp.broadcast_to(memory.pooled[:, None, None], (batch, beams, count, hidden))
        return DecoderState(layers, jnp.zeros((batch, beams), jnp.int32))

    def step(
        self,
        memory: Memory,
        state: DecoderState,
        previous: Int[Array, "batch beam"],
        pop: Bool[Array, "batch beam"] | None = None,  # The true signal, if known, in place of the gate's.
    ) -> tuple[Prediction, DecoderState]:
        """Predicts one token of every beam, and moves each beam along its own queue."""
        leaf, embedded = _take(memory.queue, state.place), self._embed(previous)
        below, layers = jnp.concatenate([leaf, embedded], axis=-1), []
        for index, gru in enumerate(self.decoder):
            below = gru.step(state.layers[:, :, index], below)
            layers.append(below)
        outputs = layers
        if self.config.context_layer:
            top, output = self.context_layer.step(memory, state.layers[:, :, -1], below)
            layers, outputs = [*layers, top], [*layers, output]
        prediction = self._predict(memory, leaf, embedded, jnp.stack(outputs, axis=2), state.layers)

        pop = prediction.gate_logit >= 0 if pop is None else pop  # Eq. 7: p_t is at least one half.
        place = jnp.minimum(state.place + pop.astype(jnp.int32), memory.leaf_count[:, None] - 1)
        return prediction, DecoderState(jnp.stack(layers, axis=2), place)

    def decode(
        self,
        memory: Memory,
        previous: Int[Array, "batch time"],
        phrase_starts: Bool[Array, "batch time"],
        keys: Keys = None,
    ) -> Prediction:
        """The same as a scan of `step` with known tokens and signal, which leaves only the GRUs sequential."""
        leaf = _take(memory.queue, jnp.cumsum(phrase_starts, axis=1, dtype=jnp.int32) - 1)
        embedded = dropout(self._embed(previous), self.dropout_rate, keys, _TARGET_SITE)
        below, layers = jnp.concatenate([leaf, embedded], axis=-1), []
        for index, gru in enumerate(self.decoder):
            below = gru(memory.pooled, below.swapaxes(0, 1)).swapaxes(0, 1)
            below = dropout(below, self.dropout_rate, keys, _STATE_SITE + index)
            layers.append(below)
        if self.config.context_layer:
            output = self.context_layer(memory, memory.pooled, below)
            layers.append(dropout(output, self.dropout_rate, keys, _STATE_SITE + len(layers)))
        states = jnp.stack(layers, axis=2)
        previous_states = jnp.concatenate([self.start(memory, 1).layers, states[:, :-1]], axis=1)
        return self._predict(memory, leaf, embedded, states, previous_states)

    def gate_logits(
        self, prediction: Prediction, tokens: Int[Array, "batch query ids"]
    ) -> Float[Array, "batch query ids"]:
        """Of p_t, given that this step writes one of `tokens`. The paper's gate is the same for all of them."""
        logits = jnp.broadcast_to(prediction.gate_logit[..., None], tokens.shape)
        if prediction.gate_query is None:
            return logits
        products = (prediction.gate_query[:, :, None] * self._embed(tokens)).sum(axis=-1)
        return logits + products * self.config.embedding_size**-0.5

    def __call__(self, inputs: Inputs) -> Prediction:
        """Predicts the first token, which uses every weight."""
        memory = self.encode(inputs)
        previous = jnp.full((len(memory.pooled), 1), self.config.start_id)
        return self.step(memory, self.start(memory, 1), previous)[0]

    def _predict(
        self, memory: Memory, leaf: Array, embedded: Array, states: Array, previous_states: Array
    ) -> Prediction:
        attention, context = self.attention(memory, states[:, :, -1])
        return self.heads(context, leaf, embedded, states, previous_states, self.words.embedding, attention)

    def _embed(self, tokens: Array) -> Array:
        config = self.config
        embedded = self._look_up(self.words, jnp.where(tokens < config.vocab_size, tokens, config.unknown_id))
        if not config.placeholders:
            return embedded
        # Waves of different whole frequencies are nearly orthogonal, and need no weights. Known pieces get zeros.
        ranks = jnp.maximum(0, tokens + 1 - config.vocab_size).astype(embedded.dtype)
        return embedded + jnp.sin(jnp.tensordot(ranks, jnp.arange(config.embedding_size, dtype=embedded.dtype), 0))

    def _look_up(self, table: nn.Embed, rows: Array) -> Array:
        # Rows start at unit length, which suits a tied output layer; the GRUs want unit variance.
        return table(rows) * (1 if self.config.released else self.config.embedding_size**0.5)


def _take(
    rows: Float[Array, "batch rows hidden"], indices: Int[Array, "batch query"]
) -> Float[Array, "batch query hidden"]:
    return jnp.take_along_axis(rows, indices[..., None], axis=1, mode="clip")

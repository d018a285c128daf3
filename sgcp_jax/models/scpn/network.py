"""SCPN's network. Arrays have a `query` axis: the time steps in training, and the beams in a search."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.nn.attention import EXCLUDED
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import Keys, dropout
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.lstm import LSTM, BiLSTM, State, last_states

_LEAST_COPIED = 1e-10  # The probability of copying a piece that the source lacks, which must have a logarithm.


class Memory(NamedTuple):
    """All that the decoder knows of a source and a parse."""

    source: Int[Array, "batch source"]
    source_mask: Bool[Array, "batch source"]
    source_states: Float[Array, "batch source hidden"]
    parse_mask: Bool[Array, "batch parse"]
    parse_states: Float[Array, "batch parse parse_hidden"]


class Layers(NamedTuple):
    """The decoder's state."""

    lower: State
    upper: State


class Prediction(NamedTuple):
    """What the decoder makes of one step."""

    vocab_logits: Float[Array, "batch query vocab"]
    attention: Float[Array, "batch query source"]
    copy_logit: Float[Array, "batch query"]


class SCPN(nn.Module):
    """The two encoders and the decoder. `config.py` explains the fields."""

    vocab_size: int
    tree_vocab_size: int
    embedding_size: int
    hidden_size: int
    parse_embedding_size: int
    parse_hidden_size: int
    mixing: str

    def setup(self) -> None:
        self.words = nn.Embed(self.vocab_size, self.embedding_size, embedding_init=nn.initializers.normal(1))
        self.source_encoder = BiLSTM(self.hidden_size)
        self.source_projection = Dense(self.hidden_size)
        self.labels = nn.Embed(
            self.tree_vocab_size, self.parse_embedding_size, embedding_init=nn.initializers.normal(1)
        )
        self.parse_encoder = LSTM(self.parse_hidden_size)
        self.parse_projection = Dense(self.hidden_size)

        self.parse_query = Dense(self.parse_hidden_size, use_bias=False)
        self.lower = LSTM(self.hidden_size)
        self.upper = LSTM(self.hidden_size)
        self.source_query = Dense(self.hidden_size, use_bias=False)
        self.combine = Dense(self.embedding_size)
        self.vocab = Dense(self.vocab_size)
        self.copy_gate = Dense(1)

    def __call__(self, source: Sequences, parse: Sequences) -> Array:
        """Uses every weight once."""
        log_probs, _ = self.step(*self.begin(source, parse), source.previous[:, :1])
        return log_probs

    def begin(
        self, source: Sequences, parse: Sequences, dropout_rate: float = 0.0, keys: Keys = None
    ) -> tuple[Memory, Layers]:
        """Encodes both inputs. Both of the decoder's layers start from the source's projected last states."""
        source_ids = jnp.asarray(source.ids)
        embedded = dropout(self.words(source_ids), dropout_rate, keys, site=0)
        both_ways = self.source_encoder(embedded, source.mask)  # [batch, source, 2 * hidden]
        parse_states = self.parse_encoder(self.labels(jnp.asarray(parse.ids)), parse.mask)
        memory = Memory(source_ids, source.mask, self.source_projection(both_ways), parse.mask, parse_states)

        hidden = self.source_projection(last_states(both_ways, source.mask))[:, None]  # [batch, 1, hidden]
        first = State(hidden, jnp.zeros_like(hidden))
        return memory, Layers(first, first)

    def embed(self, previous: Int[Array, "batch query"]) -> Float[Array, "batch query embedding"]:
        """Looks up the pieces that the decoder reads back."""
        return self.words(previous)

    def advance(
        self, memory: Memory, layers: Layers, embedded: Float[Array, "batch query embedding"]
    ) -> tuple[Layers, Float[Array, "batch query input"]]:
        """Returns the state after one step, and that step's input: the last piece and what it attends to of the parse.

        Projecting the narrow parse states after their mean is taken gives what projecting each of them first would.
        """
        query = self.parse_query(layers.upper.hidden)
        _, attended = _bilinear_attention(query, memory.parse_states, memory.parse_mask)
        inputs = jnp.concatenate([embedded, self.parse_projection(attended)], axis=-1)
        lower = self.lower.step(layers.lower, inputs)
        return Layers(lower, self.upper.step(layers.upper, lower.hidden)), inputs

    def predict(
        self, memory: Memory, hidden: Float[Array, "batch query hidden"], inputs: Float[Array, "batch query input"]
    ) -> Prediction:
        """Attends to the source with the upper layer's new state, and scores the vocabulary and the gate."""
        attention, context = _bilinear_attention(self.source_query(hidden), memory.source_states, memory.source_mask)
        vocab_logits = self.vocab(self.combine(jnp.concatenate([hidden, context], axis=-1)))
        copy_logit = self.copy_gate(jnp.concatenate([inputs, context, hidden], axis=-1))[..., 0]
        return Prediction(vocab_logits, attention, copy_logit)

    def step(
        self, memory: Memory, layers: Layers, previous: Int[Array, "batch query"]
    ) -> tuple[Float[Array, "batch query vocab"], Layers]:
        """Returns the log-probability of each next piece, and the new state."""
        layers, inputs = self.advance(memory, layers, self.embed(previous))
        prediction = self.predict(memory, layers.upper.hidden, inputs)

        def spread(source: Array, attention: Array) -> Array:
            return jnp.zeros((len(attention), self.vocab_size), attention.dtype).at[:, source].add(attention)

        copied = jax.vmap(spread)(memory.source, prediction.attention)  # [batch, query, vocab]
        log_generated = nn.log_softmax(prediction.vocab_logits)
        return mixed(self.mixing, prediction.copy_logit[..., None], log_generated, copied), layers


def mixed(mixing: str, copy_logit: Array, log_generated: Array, copied: Array) -> Array:
    """Returns the log-probability of pieces, given that of generating them and the attention that they have."""
    log_copied = jnp.log(copied + _LEAST_COPIED)
    if mixing == "logarithms":
        return nn.sigmoid(copy_logit) * log_copied + nn.sigmoid(-copy_logit) * log_generated
    return jnp.logaddexp(nn.log_sigmoid(copy_logit) + log_copied, nn.log_sigmoid(-copy_logit) + log_generated)


def _bilinear_attention(
    queries: Float[Array, "batch query size"], states: Float[Array, "batch time size"], mask: Bool[Array, "batch time"]
) -> tuple[Float[Array, "batch query time"], Float[Array, "batch query size"]]:
    """Returns the weights and the weighted mean of the states. The queries have been through the bilinear matrix."""
    scores = queries @ states.swapaxes(1, 2)
    weights = nn.softmax(jnp.where(mask[:, None], scores, EXCLUDED))
    return weights, weights @ states

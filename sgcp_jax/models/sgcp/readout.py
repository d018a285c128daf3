"""From a decoder state to the next token's distribution and the begin-of-phrase gate (eqs. 4 to 9).

Arrays have a `query` axis: the time steps in training, and the beams in a search.
"""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.models.sgcp.config import SGCPConfig

_RELEASED_SMOOTHING = 1e-5
_LEAST_PROBABILITY = 1e-30  # Keeps the loss finite where float32 underflows.


class Memory(NamedTuple):
    """All that the decoder knows of a source and template. The beams of one example share it."""

    source: Int[Array, "batch source"]
    source_mask: Bool[Array, "batch source"]
    unknown_count: Int[Array, " batch"]
    states: Float[Array, "batch source hidden"]  # h^X
    keys: Float[Array, "batch source hidden"]  # W_h h^X + b_attn
    pooled: Float[Array, "batch hidden"]
    queue: Float[Array, "batch leaves hidden"]  # L^Y
    leaf_count: Int[Array, " batch"]


class Prediction(NamedTuple):
    vocab_logits: Float[Array, "batch query vocab"]
    attention: Float[Array, "batch query source"]
    generate_logit: Float[Array, "batch query"]  # Of p_gen.
    gate_logit: Float[Array, "batch query"]  # Of p_t: that the token after this step's starts a phrase.


class Attention(nn.Module):
    """Additive attention over the source (eqs. 4 and 5)."""

    hidden_size: int

    def setup(self) -> None:
        self.key = nn.Dense(self.hidden_size)
        self.query = nn.Dense(self.hidden_size, use_bias=False)
        self.score = nn.Dense(1, use_bias=False)

    def __call__(
        self, memory: Memory, state: Float[Array, "batch query hidden"]
    ) -> tuple[Float[Array, "batch query source"], Float[Array, "batch query hidden"]]:
        scores = self.score(jnp.tanh(memory.keys[:, None] + self.query(state)[:, :, None]))[..., 0]
        weights = nn.softmax(jnp.where(memory.source_mask[:, None], scores, -jnp.inf))
        return weights, weights @ memory.states


class Heads(nn.Module):
    """The vocabulary logits (eq. 8), and the logits of p_gen (eq. 9) and of the gate (eq. 6)."""

    config: SGCPConfig

    @nn.compact
    def __call__(
        self,
        context: Float[Array, "batch query hidden"],
        leaf: Float[Array, "batch query hidden"],
        embedded: Float[Array, "batch query embedding"],
        states: Float[Array, "batch query layers hidden"],
        previous_states: Float[Array, "batch query layers hidden"],
        word_table: Float[Array, "vocab embedding"],
    ) -> tuple[Float[Array, "batch query vocab"], Float[Array, "batch query"], Float[Array, "batch query"]]:
        config = self.config
        gate, generate = nn.Dense(1, name="gate"), nn.Dense(1, name="generate")
        top = states[:, :, -1]
        if config.released:
            layers, previous_layers = (s.reshape(*top.shape[:2], -1) for s in (states, previous_states))
            features = _gelu(nn.Dense(config.hidden_size, name="combine")(_join(top, context)))
            generate_logit = _gelu(generate(_join(previous_layers, context, leaf, embedded)))
            gate_logit = gate(layers)
        else:
            features = _join(context, leaf, top, embedded)
            generate_logit = generate(_join(context, top, embedded))
            gate_logit = gate(features)

        if config.tie_embeddings:  # W of eq. 8 is the word table times a small matrix.
            bias = self.param("vocab_bias", nn.initializers.zeros, (config.vocab_size,))
            narrowed = nn.Dense(config.embedding_size, use_bias=False, name="narrow")(features)
            vocab_logits = narrowed @ word_table.T + bias[None, None]
        else:
            vocab_logits = nn.Dense(config.vocab_size, name="vocab")(features)
        return vocab_logits, generate_logit[..., 0], gate_logit[..., 0]


def extended_log_probs(
    config: SGCPConfig, memory: Memory, prediction: Prediction
) -> Float[Array, "batch query extended"]:
    """Eq. 9 over the vocabulary and one further id for each source position. Unused ids have probability 0."""
    batch, queries, source = prediction.attention.shape
    generated = nn.sigmoid(prediction.generate_logit)[..., None] * nn.softmax(prediction.vocab_logits)
    copied = nn.sigmoid(-prediction.generate_logit)[..., None] * prediction.attention
    places = (jnp.arange(batch)[:, None, None], jnp.arange(queries)[None, :, None], memory.source[:, None])
    probs = jnp.pad(generated, [(0, 0), (0, 0), (0, source)]).at[places].add(copied)
    exists = (
        jnp.arange(probs.shape[-1], dtype=jnp.int32)[None, None]
        < config.vocab_size + memory.unknown_count[:, None, None]
    )
    return jnp.where(exists, _log(config, memory, probs), -jnp.inf)


def token_log_probs(
    config: SGCPConfig, memory: Memory, prediction: Prediction, tokens: Int[Array, "batch query"]
) -> Float[Array, "batch query"]:
    """Eq. 9 for `tokens` alone, which needs no array over the extended vocabulary."""
    logits = prediction.vocab_logits
    in_vocab = tokens < config.vocab_size
    logit = jnp.take_along_axis(logits, jnp.where(in_vocab, tokens, 0)[..., None], axis=-1)[..., 0]
    generated = jnp.where(in_vocab, jnp.exp(logit - nn.logsumexp(logits, axis=-1)), 0)
    copied = jnp.where(memory.source[:, None] == tokens[..., None], prediction.attention, 0).sum(axis=-1)
    probs = nn.sigmoid(prediction.generate_logit) * generated + nn.sigmoid(-prediction.generate_logit) * copied
    return _log(config, memory, probs[..., None])[..., 0]


def _log(config: SGCPConfig, memory: Memory, probs: Float[Array, "batch query ids"]) -> Array:
    if not config.released:
        return jnp.log(jnp.maximum(probs, _LEAST_PROBABILITY))
    # The authors smooth over as many ids as the batch needs; here each example has its own number.
    ids = (config.vocab_size + memory.unknown_count).astype(probs.dtype)[:, None, None]
    return jnp.log((probs + _RELEASED_SMOOTHING) / (1 + _RELEASED_SMOOTHING * ids))


def _join(*parts: Array) -> Array:
    return jnp.concatenate(parts, axis=-1)


def _gelu(values: Array) -> Array:
    return nn.gelu(values, approximate=False)

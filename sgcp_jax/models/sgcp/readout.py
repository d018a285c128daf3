"""From a decoder state to the next token's distribution and the begin-of-phrase gate (eqs. 4 to 9).

Arrays have a `query` axis: the time steps in training, and the beams in a search.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.models.sgcp.config import SGCPConfig
from sgcp_jax.nn.dense import Dense, exact_gelu, product
from sgcp_jax.nn.top_k import top_indices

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
    context_keys: Float[Array, "batch source hidden"]  # For the context layer, if there is one.


class Prediction(NamedTuple):
    vocab_logits: Float[Array, "batch query vocab"]
    attention: Float[Array, "batch query source"]
    generate_logit: Float[Array, "batch query"]  # Of p_gen.
    gate_logit: Float[Array, "batch query"]  # Of p_t: that the token after this step's starts a phrase.
    gate_query: Float[Array, "batch query embedding"] | None = None  # A joint gate adds its product with the token.


class Attention(nn.Module):
    """Additive attention over the source (eqs. 4 and 5)."""

    hidden_size: int

    def setup(self) -> None:
        self.key = Dense(self.hidden_size)
        self.query = Dense(self.hidden_size, use_bias=False)
        self.score = Dense(1, use_bias=False)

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
        attention: Float[Array, "batch query source"],
    ) -> Prediction:
        config = self.config
        gate, generate = Dense(1, name="gate"), Dense(1, name="generate")
        top = states[:, :, -1]
        if config.released:
            layers, previous_layers = (s.reshape(*top.shape[:2], -1) for s in (states, previous_states))
            features = exact_gelu(Dense(config.hidden_size, name="combine")(_join(top, context)))
            generate_logit = exact_gelu(generate(_join(previous_layers, context, leaf, embedded)))
            gate_logit = gate(layers)
        else:
            features = _join(context, leaf, top, embedded)
            generate_logit = generate(_join(context, top, embedded))
            gate_logit = gate(features)

        if config.tie_embeddings:  # W of eq. 8 is the word table times a small matrix.
            bias = self.param("vocab_bias", nn.initializers.zeros, (config.vocab_size,))
            narrowed = Dense(config.embedding_size, use_bias=False, name="narrow")(features)
            vocab_logits = product(narrowed, word_table.T) + bias[None, None]
        else:
            vocab_logits = Dense(config.vocab_size, name="vocab")(features)
        gate_query = Dense(config.embedding_size, name="gate_query")(top) if config.joint_gate else None
        return Prediction(vocab_logits, attention, generate_logit[..., 0], gate_logit[..., 0], gate_query)


def likely_tokens(
    config: SGCPConfig, memory: Memory, prediction: Prediction, count: int, allowed: Bool[Array, " vocab"] | None = None
) -> tuple[Int[Array, "batch query ids"], Float[Array, "batch query ids"]]:
    """Ids among which are the `count` likeliest by eq. 9, and their log-probabilities; a repeat has -inf.

    They are the source's tokens and the best of the `allowed` vocabulary: no other id can beat all of those.
    """
    logits, source = prediction.vocab_logits, memory.source
    ranked = logits if allowed is None else jnp.where(allowed[None, None], logits, -jnp.inf)
    best = top_indices(ranked, min(count, config.vocab_size))
    ids = jnp.concatenate([best, jnp.broadcast_to(source[:, None], prediction.attention.shape).astype(best.dtype)], -1)

    chosen = jnp.take_along_axis(logits, ids, axis=-1, mode="clip")
    generated = jnp.where(ids < config.vocab_size, jnp.exp(chosen - nn.logsumexp(logits, axis=-1, keepdims=True)), 0)
    log_probs = _copy_or_generate(config, memory, prediction, ids, generated)

    in_source = ((best[..., None] == source[:, None, None]) & memory.source_mask[:, None, None]).any(axis=-1)
    is_new = ~in_source if allowed is None else ~in_source & allowed[best]
    is_first = memory.source_mask & ~jnp.tril(source[:, :, None] == source[:, None], -1).any(axis=-1)
    counts = jnp.concatenate([is_new, jnp.broadcast_to(is_first[:, None], prediction.attention.shape)], axis=-1)
    return ids, jnp.where(counts, log_probs, -jnp.inf)


def token_log_probs(
    config: SGCPConfig, memory: Memory, prediction: Prediction, tokens: Int[Array, "batch query"]
) -> Float[Array, "batch query"]:
    """Eq. 9 for `tokens` alone, which needs no array over the extended vocabulary."""
    in_vocab = tokens < config.vocab_size
    generated = jnp.where(in_vocab, _softmax_at(prediction.vocab_logits, jnp.where(in_vocab, tokens, 0)), 0)
    return _copy_or_generate(config, memory, prediction, tokens[..., None], generated[..., None])[..., 0]


@jax.custom_vjp
def _softmax_at(logits: Array, tokens: Array) -> Array:
    """One entry of each softmax. Its gradient takes a single pass over the logits, where JAX's own takes four."""
    return _softmax_at_forward(logits, tokens)[0]


def _softmax_at_forward(logits: Array, tokens: Array) -> tuple[Array, tuple[Array, ...]]:
    log_total = nn.logsumexp(logits, axis=-1)
    chosen = jnp.exp(jnp.take_along_axis(logits, tokens[..., None], axis=-1)[..., 0] - log_total)
    return chosen, (logits, tokens, log_total, chosen)


def _softmax_at_backward(saved: tuple[Array, ...], d_chosen: Array) -> tuple[Array, None]:
    logits, tokens, log_total, chosen = saved
    direction = nn.one_hot(tokens, logits.shape[-1], dtype=logits.dtype) - jnp.exp(logits - log_total[..., None])
    return (d_chosen * chosen)[..., None] * direction, None


_softmax_at.defvjp(_softmax_at_forward, _softmax_at_backward)


def _copy_or_generate(
    config: SGCPConfig,
    memory: Memory,
    prediction: Prediction,
    ids: Int[Array, "batch query ids"],
    generated: Float[Array, "batch query ids"],  # Their probabilities by eq. 8.
) -> Float[Array, "batch query ids"]:
    """The logarithm of eq. 9."""
    copied = jnp.where(memory.source[:, None, None] == ids[..., None], prediction.attention[:, :, None], 0).sum(axis=-1)
    logit = prediction.generate_logit[..., None]
    probs = nn.sigmoid(logit) * generated + nn.sigmoid(-logit) * copied
    if not config.released:
        return jnp.log(jnp.maximum(probs, _LEAST_PROBABILITY))
    # The authors smooth over as many ids as the batch needs; here each example has its own number.
    size = (config.vocab_size + memory.unknown_count).astype(probs.dtype)[:, None, None]
    return jnp.log((probs + _RELEASED_SMOOTHING) / (1 + _RELEASED_SMOOTHING * size))


def _join(*parts: Array) -> Array:
    return jnp.concatenate(parts, axis=-1)

"""The cross-entropy of rebuilding a sequence, with node masking and word dropout."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.nn.attention import EXCLUDED, length_mask
from sgcp_jax.nn.dropout import Keys
from sgcp_jax.nn.seq2seq.arrays import NO_FEATURE, NODE, START, UNKNOWN, WORD, Noise, Side, Targets
from sgcp_jax.nn.seq2seq.network import Seq2Seq

# Where the noise is drawn. These sites are above those of the model's dropout, which uses the same keys.
_FEATURES_SITE = 1 << 20
_PREVIOUS_SITE = _FEATURES_SITE + 1
_POSITIONS_SITE = _FEATURES_SITE + 2


def losses(
    model: Seq2Seq, params: Any, sides: tuple[Side, ...], targets: Targets, noise: Noise, keys: Keys
) -> dict[str, Array]:
    """Returns each example's `loss`, the mean over its tokens. Without keys nothing is hidden."""
    source, *other_sides = sides
    tokens = jnp.asarray(targets.tokens)  # [batch, time]

    drops_feature = _uniform(keys, _FEATURES_SITE, source.features.shape) < noise.features
    source = source._replace(features=jnp.where(drops_feature, NO_FEATURE, source.features))
    hidden = _hidden_positions(source, noise, keys)  # [batch, position]
    previous = _decoder_inputs(tokens, noise, keys)  # [batch, time]

    run: Any = functools.partial(model.apply, {"params": params})
    memory = run((source, *other_sides), hidden, keys, method=Seq2Seq.encode)
    logits = run(memory, previous, keys)  # [batch, time, choice]

    costs = _cross_entropy(logits, tokens, memory.tokens, model.config.token_count)  # [batch, time]
    return {"loss": costs.mean(axis=1, where=length_mask(targets.length, tokens.shape[1]))}


def _hidden_positions(source: Side, noise: Noise, keys: Keys) -> Bool[Array, "batch position"]:
    """Draws the positions to hide, each at the rate of its kind."""
    rates = jnp.where(source.kinds == WORD, noise.words, 0.0)
    rates = jnp.where(source.kinds == NODE, noise.nodes, rates)
    return _uniform(keys, _POSITIONS_SITE, rates.shape) < rates


def _decoder_inputs(tokens: Int[Array, "batch time"], noise: Noise, keys: Keys) -> Int[Array, "batch time"]:
    """Returns the token before each step's, with some made unknown."""
    drops_token = _uniform(keys, _PREVIOUS_SITE, tokens.shape) < noise.previous
    noisy = jnp.where(drops_token, UNKNOWN, tokens)
    return jnp.pad(noisy[:, :-1], [(0, 0), (1, 0)], constant_values=START)


def _uniform(keys: Keys, site: int, shape: tuple[int, ...]) -> Array:
    """Draws numbers from 0 to 1, each row from its own key. Without keys they are 1, which is below no rate."""
    if keys is None:
        return jnp.ones(shape)

    def draw_row(key: Array) -> Array:
        return jax.random.uniform(jax.random.fold_in(key, site), shape[1:])

    return jax.vmap(draw_row)(keys)


def _cross_entropy(
    logits: Float[Array, "batch time choice"],
    tokens: Int[Array, "batch time"],
    source_tokens: Int[Array, "batch position"],
    token_count: int,
) -> Float[Array, "batch time"]:
    """Returns minus the log-probability of all the choices that give each token.

    A token may be written, or copied from any position that has it. One that can be neither counts as unknown.
    """
    has_token = tokens[..., None] == source_tokens[:, None]  # [batch, time, position]

    written_ids = jnp.where(tokens < token_count, tokens, UNKNOWN)  # [batch, time]
    write_logit = jnp.take_along_axis(logits, written_ids[..., None], axis=-1)  # [batch, time, 1]
    must_be_copied = (tokens >= token_count)[..., None] & has_token.any(axis=-1, keepdims=True)
    write_logit = jnp.where(must_be_copied, EXCLUDED, write_logit)

    copy_logits = jnp.where(has_token, logits[..., token_count:], EXCLUDED)  # [batch, time, position]
    right_logits = jnp.concatenate([write_logit, copy_logits], axis=-1)  # [batch, time, 1 + position]
    return jax.nn.logsumexp(logits, axis=-1) - jax.nn.logsumexp(right_logits, axis=-1)

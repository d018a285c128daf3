"""The cross-entropy of rebuilding a sequence, with node masking and word dropout."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array

from sgcp_jax.nn.attention import EXCLUDED
from sgcp_jax.nn.dropout import Keys
from sgcp_jax.nn.seq2seq.arrays import NODE, START, UNKNOWN, WORD, Noise, Side, Targets
from sgcp_jax.nn.seq2seq.network import Seq2Seq

_FIRST_SITE = 1 << 20  # Above those of the model's dropout.


def losses(
    model: Seq2Seq, params: Any, sides: tuple[Side, ...], targets: Targets, noise: Noise, keys: Keys
) -> dict[str, Array]:
    """Each example's mean over its tokens. Without keys nothing is hidden."""

    def drawn(shape: tuple[int, ...], site: int) -> Array:
        if keys is None:
            return jnp.ones(shape)
        return jax.vmap(lambda key: jax.random.uniform(jax.random.fold_in(key, _FIRST_SITE + site), shape[1:]))(keys)

    first, tokens, known = sides[0], jnp.asarray(targets.tokens), model.config.token_count
    rates = jnp.where(first.kinds == NODE, noise.nodes, jnp.where(first.kinds == WORD, noise.words, 0.0))
    first = first._replace(features=jnp.where(drawn(first.features.shape, 0) < noise.features, 0, first.features))
    previous = jnp.where(drawn(tokens.shape, 1) < noise.previous, UNKNOWN, tokens)
    previous = jnp.pad(previous[:, :-1], [(0, 0), (1, 0)], constant_values=START)

    run: Any = functools.partial(model.apply, {"params": params})
    memory = run((first, *sides[1:]), drawn(rates.shape, 2) < rates, keys, method=Seq2Seq.encode)
    logits = run(memory, previous, keys)

    # A token may be written or copied from any position that has it. One that can be neither counts as unknown.
    is_copy = tokens[..., None] == memory.tokens[:, None]
    own = jnp.take_along_axis(logits, jnp.where(tokens < known, tokens, UNKNOWN)[..., None], axis=-1)
    own = jnp.where((tokens >= known)[..., None] & is_copy.any(axis=-1, keepdims=True), EXCLUDED, own)
    right = jnp.concatenate([own, jnp.where(is_copy, logits[..., known:], EXCLUDED)], axis=-1)
    costs = jax.nn.logsumexp(logits, axis=-1) - jax.nn.logsumexp(right, axis=-1)
    is_real = jnp.arange(tokens.shape[1], dtype=jnp.int32)[None] < targets.length[:, None]
    return {"loss": costs.mean(axis=1, where=is_real)}

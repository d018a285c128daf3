"""The few greatest of many values."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_BLOCK = 64


def top_indices(values: Float[Array, "*batch size"], count: int) -> Int[Array, "*batch count"]:
    """The indices of `jax.lax.top_k`, which takes several times as long over a vocabulary.

    The greatest values all lie in the `count` blocks with the greatest maxima, or past the last whole block.
    """
    *batch, size = values.shape
    blocks = size // _BLOCK
    if blocks < 2 * count:
        return jax.lax.top_k(values, count)[1]
    whole = values[..., : blocks * _BLOCK].reshape(*batch, blocks, _BLOCK)
    best_blocks = jax.lax.top_k(whole.max(axis=-1), count)[1]
    within = best_blocks[..., None] * _BLOCK + jax.lax.broadcast(jnp.arange(_BLOCK, dtype=jnp.int32), best_blocks.shape)
    past = jax.lax.broadcast(jnp.arange(blocks * _BLOCK, size, dtype=jnp.int32), batch)
    indices = jnp.concatenate([within.reshape(*batch, -1), past], axis=-1)
    chosen = jax.lax.top_k(jnp.take_along_axis(values, indices, axis=-1, mode="clip"), count)[1]
    return jnp.take_along_axis(indices, chosen, axis=-1, mode="clip")

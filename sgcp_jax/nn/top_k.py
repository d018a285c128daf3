"""The few greatest of many values."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

_BLOCK = 64


def top_indices(values: Float[Array, "*batch size"], count: int) -> Int[Array, "*batch count"]:
    """Returns the indices of `jax.lax.top_k`, which takes several times as long over a vocabulary.

    The greatest values all lie in the `count` blocks with the greatest maxima, or past the last whole block.
    """
    *batch, size = values.shape
    blocks = size // _BLOCK
    if blocks < 2 * count:  # Too few would be ruled out.
        _, indices = jax.lax.top_k(values, count)
        return indices

    blocks_end = blocks * _BLOCK
    maxima = values[..., :blocks_end].reshape(*batch, blocks, _BLOCK).max(axis=-1)  # [*batch, blocks]
    _, best_blocks = jax.lax.top_k(maxima, count)  # [*batch, count]

    offsets = jax.lax.broadcast(jnp.arange(_BLOCK, dtype=jnp.int32), best_blocks.shape)
    in_best_blocks = best_blocks[..., None] * _BLOCK + offsets  # [*batch, count, block]
    past_blocks = jax.lax.broadcast(jnp.arange(blocks_end, size, dtype=jnp.int32), batch)  # [*batch, remainder]
    shortlist = jnp.concatenate([in_best_blocks.reshape(*batch, -1), past_blocks], axis=-1)  # [*batch, shortlist]

    shortlisted_values = jnp.take_along_axis(values, shortlist, axis=-1, mode="clip")
    _, chosen = jax.lax.top_k(shortlisted_values, count)  # [*batch, count]
    return jnp.take_along_axis(shortlist, chosen, axis=-1, mode="clip")

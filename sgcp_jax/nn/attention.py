"""Scaled dot-product attention with several heads."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

EXCLUDED = -1e9  # A score that softmax makes 0. Unlike -inf, it gives no NaN where every score has it.


def attend(
    queries: Float[Array, "batch query hidden"],
    keys: Float[Array, "batch key hidden"],
    values: Float[Array, "batch key hidden"],
    mask: Bool[Array, "#batch key"],
    heads: int,
    bias: Float[Array, "#batch #heads query key"] | None = None,
    scaled: bool = True,
) -> Float[Array, "batch query hidden"]:
    query, key, value = (array.reshape(*array.shape[:2], heads, -1).swapaxes(1, 2) for array in (queries, keys, values))
    scores = query @ key.swapaxes(2, 3) * (query.shape[-1] ** -0.5 if scaled else 1)
    weights = nn.softmax(jnp.where(mask[:, None, None], scores if bias is None else scores + bias, EXCLUDED))
    return (weights @ value).swapaxes(1, 2).reshape(queries.shape)

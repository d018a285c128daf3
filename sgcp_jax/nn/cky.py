"""The best binary tree over scored spans, by the CKY algorithm, batched and fit for `jax.jit`."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int


def best_splits(scores: Float[Array, "batch words words"]) -> Int[Array, "batch words words"]:
    """The width of each span's left child in the tree whose spans have the greatest sum of scores.

    Both arrays are indexed by a span's width less one, and its start. A span past a sentence's end affects no other.
    """
    batch, words, _ = scores.shape

    # For the span of the current width at each start, and each width k of its left child, the best sums of the two
    # children. Both are [k, start, batch].
    def widen(children: tuple[Array, Array], step: tuple[Array, Array]) -> tuple[tuple[Array, Array], Array]:
        (left, right), (width, own) = children, step
        right = jnp.pad(right[:-1, 1:], [(1, 0), (0, 1), (0, 0)])
        sums = left + right
        best = own + jnp.where(width == 1, 0, sums.max(axis=0))
        return (left.at[width].set(best, mode="drop"), right.at[0].set(best)), sums.argmax(axis=0)

    zeros = jnp.zeros((words, words, batch), scores.dtype)
    steps = (jnp.arange(1, words + 1), scores.transpose(1, 2, 0))
    return jax.lax.scan(widen, (zeros - jnp.inf, zeros), steps)[1].transpose(2, 0, 1)

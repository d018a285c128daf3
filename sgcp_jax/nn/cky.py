"""The best binary tree over scored spans, by the CKY algorithm, batched and fit for `jax.jit`."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int


class _Children(NamedTuple):
    """For the span of the current width at each start, and each width of its left child, the children's best sums."""

    left: Float[Array, "left_width start batch"]
    right: Float[Array, "left_width start batch"]


def best_splits(scores: Float[Array, "batch words words"]) -> Int[Array, "batch words words"]:
    """Returns the width of each span's left child in the tree whose spans have the greatest sum of scores.

    Both arrays are indexed by a span's width less one, and its start. A span past a sentence's end affects no other.
    """
    batch, words, _ = scores.shape

    def widen(children: _Children, spans: tuple[Array, Array]) -> tuple[_Children, Array]:
        width, span_scores = spans  # The scores are [start, batch].
        # A span's right children are those of the span that is one word narrower and starts one word later.
        right = jnp.pad(children.right[:-1, 1:], [(1, 0), (0, 1), (0, 0)])
        sums = children.left + right  # [left_width, start, batch]
        best = span_scores + jnp.where(width == 1, 0, sums.max(axis=0))  # A single word has no children.

        # These spans are now children of the wider ones. The widest is no one's child, and is dropped.
        left = children.left.at[width].set(best, mode="drop")
        right = right.at[0].set(best)
        return _Children(left, right), sums.argmax(axis=0)

    zeros = jnp.zeros((words, words, batch), scores.dtype)
    no_children = _Children(left=zeros - jnp.inf, right=zeros)
    widths = jnp.arange(1, words + 1)
    _, splits = jax.lax.scan(widen, no_children, (widths, scores.transpose(1, 2, 0)))  # [width, start, batch]
    return splits.transpose(2, 0, 1)

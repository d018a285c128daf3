"""What a small model is told, since it has too little data to work it out: links, and what it has already written."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

LINKS, HINTS = 5, 7


class Trail(NamedTuple):
    """Where the output so far has been in the source."""

    uses: Int[Array, "*batch position"]  # How often each position's token has been written.
    focus: Bool[Array, "*batch position"]  # The positions of the latest token that the source has.

    def after(self, matches: Bool[Array, "*batch position"]) -> "Trail":
        focus = jnp.where(matches.any(axis=-1, keepdims=True), matches, self.focus)
        return Trail(self.uses + matches.astype(jnp.int32), focus)


def links(
    parents: Int[Array, "batch position"], places: Int[Array, "batch position"]
) -> Float[Array, "batch link position position"]:
    """Whether the second of two positions is the first one's parent, child, successor, predecessor or sibling."""
    is_parent = parents[:, :, None] == jnp.arange(parents.shape[1], dtype=jnp.int32)[None, None]
    is_next = (places[:, :, None] + 1 == places[:, None]) & (places[:, :, None] >= 0)
    is_sibling = (parents[:, :, None] == parents[:, None]) & (parents[:, :, None] >= 0)
    found = [is_parent, is_parent.swapaxes(1, 2), is_next, is_next.swapaxes(1, 2), is_sibling]
    return jnp.stack(found, axis=1).astype(jnp.float32)


def ranks(tokens: Int[Array, "batch position"]) -> Int[Array, "batch position"]:
    """How many earlier positions have the same token. A position counts as used once its token has more uses."""
    return jnp.tril(tokens[:, :, None] == tokens[:, None], -1).sum(axis=-1, dtype=jnp.int32)


def hints(
    trail: Trail, rank: Int[Array, "batch position"], linked: Float[Array, "batch link position position"]
) -> Float[Array, "batch hint query position"]:
    """For each position: whether it is used, whether it is the focus, and each of its links to the focus."""
    used, focus = (flags[:, None].astype(linked.dtype) for flags in (trail.uses > rank[:, None], trail.focus))
    return jnp.concatenate([used, focus, jnp.minimum(focus @ linked, 1)], axis=1)

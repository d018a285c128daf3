"""What a small model is told, since it has too little data to work it out: links, and what it has already written."""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

LINKS = 5  # The kinds of link that `links` tells apart.

# The hints about a position are whether it is used, whether it is the focus, and each kind of link to the focus.
HINTS = 2 + LINKS
USED = 0
FOCUS = 1


class Trail(NamedTuple):
    """Where the output so far has been in the source."""

    uses: Int[Array, "*batch position"]  # How often each position's token has been written.
    focus: Bool[Array, "*batch position"]  # The positions of the latest token that the source has.

    def after(self, matches: Bool[Array, "*batch position"]) -> "Trail":
        """Returns the trail after one more token, which the positions in `matches` have."""
        is_in_source = matches.any(axis=-1, keepdims=True)  # [*batch, 1]
        focus = jnp.where(is_in_source, matches, self.focus)
        return Trail(self.uses + matches.astype(jnp.int32), focus)


def empty_trail(shape: tuple[int, ...]) -> Trail:
    """Returns the trail of an output that has no tokens yet."""
    return Trail(uses=jnp.zeros(shape, jnp.int32), focus=jnp.zeros(shape, bool))


def links(
    parents: Int[Array, "batch position"], places: Int[Array, "batch position"]
) -> Float[Array, "batch link position position"]:
    """Returns whether the second of two positions is the first's parent, child, successor, predecessor or sibling."""
    positions = jnp.arange(parents.shape[1], dtype=jnp.int32)
    parent_of_first = parents[:, :, None]  # [batch, position, 1]
    place_of_first = places[:, :, None]  # [batch, position, 1]

    # Each is [batch, position, position]. A parent or a place of -1 links to nothing.
    is_parent = parent_of_first == positions[None, None]
    is_child = is_parent.swapaxes(1, 2)
    is_successor = (place_of_first + 1 == places[:, None]) & (place_of_first >= 0)
    is_predecessor = is_successor.swapaxes(1, 2)
    is_sibling = (parent_of_first == parents[:, None]) & (parent_of_first >= 0)
    return jnp.stack([is_parent, is_child, is_successor, is_predecessor, is_sibling], axis=1).astype(jnp.float32)


def ranks(tokens: Int[Array, "batch position"]) -> Int[Array, "batch position"]:
    """Counts the earlier positions with the same token. A position counts as used once its token has more uses."""
    is_same = tokens[:, :, None] == tokens[:, None]  # [batch, position, position]
    return jnp.tril(is_same, -1).sum(axis=-1, dtype=jnp.int32)


def hints(
    trail: Trail, rank: Int[Array, "batch position"], linked: Float[Array, "batch link position position"]
) -> Float[Array, "batch hint query position"]:
    """Returns for each position whether it is used, whether it is the focus, and each of its links to the focus."""
    is_used = trail.uses > rank[:, None]  # [batch, query, position]
    used = is_used[:, None].astype(linked.dtype)  # [batch, 1, query, position]
    focus = trail.focus[:, None].astype(linked.dtype)  # [batch, 1, query, position]
    # A repeated token puts the focus on several positions, whose links would add up to more than 1.
    linked_to_focus = jnp.minimum(focus @ linked, 1)  # [batch, link, query, position]
    return jnp.concatenate([used, focus, linked_to_focus], axis=1)


def attention_bias(
    weights: Float[Array, "1 heads kind"], flags: Float[Array, "batch kind query key"]
) -> Float[Array, "batch heads query key"]:
    """Returns what each head adds to its attention scores: its own weighted sum of the links or hints in `flags`."""
    batch, kinds, queries, keys = flags.shape
    sums = weights @ flags.reshape(batch, kinds, -1)  # [batch, heads, query * key]
    return sums.reshape(batch, -1, queries, keys)

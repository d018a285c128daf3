"""The arrays that these networks read."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Int

from sgcp_jax.nn.attention import length_mask
from sgcp_jax.runtime.padding import pad
from sgcp_jax.text.subwords import END, START


class Sequences(NamedTuple):
    """A padded batch of sentences or of linearised trees. Each ends with the end token, which its length counts."""

    ids: Int[ArrayLike, "batch time"]
    length: Int[ArrayLike, " batch"]

    @classmethod
    def padded(cls, sequences: Sequence[np.ndarray], size: int) -> "Sequences":
        """Returns the sequences in one array with `size` columns."""
        return cls(*pad(sequences, size, END))

    @property
    def mask(self) -> Bool[Array, "batch time"]:
        """Which positions are not padding."""
        return length_mask(jnp.asarray(self.length), np.shape(self.ids)[1])

    @property
    def previous(self) -> Int[Array, "batch time"]:
        """What a decoder has read when it must write each id."""
        return jnp.pad(jnp.asarray(self.ids)[:, :-1], [(0, 0), (1, 0)], constant_values=START)

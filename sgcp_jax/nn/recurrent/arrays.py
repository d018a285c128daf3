"""The arrays that these networks read, and what a search asks of a network."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Bool, Float, Int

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


class Writer(Protocol):
    """The methods of a Flax module by which it is searched. Calling the module must create all its weights."""

    def begin(self, source: Sequences, guide: Sequences) -> tuple[Any, Any]:
        """Returns what all the beams of a row share, and the first state, whose arrays begin [batch, 1]."""

    def step(
        self, memory: Any, state: Any, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocab"], Any]:
        """Returns the log-probability of each next piece, and the new state."""

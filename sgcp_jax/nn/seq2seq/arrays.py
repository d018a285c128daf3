"""The padded arrays that the Transformer reads and writes."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Float, Int

ArrayLike = Array | np.ndarray

# The ids of the special tokens.
START = 0
END = 1
UNKNOWN = 2
NEXT = 3  # It may move the decoder on to the next position of the shape.

NO_TOKEN = -1  # The token of a position that cannot be copied.
NO_FEATURE = 0  # The id of a feature that is empty or unknown. It adds nothing to a position's embedding.

# The kinds of position that training may hide.
WORD = 1
NODE = 2


class Side(NamedTuple):
    """A sequence, a tree or a bag, which has an encoder of its own.

    The first side is the meaning, which the decoder may copy from. A second, if there is one, is the shape.
    """

    features: Int[ArrayLike, "batch position feature"]  # Their embeddings are summed.
    tokens: Int[ArrayLike, "batch position"]  # What copying writes. From `token_count` on, ids are the row's own.
    parents: Int[ArrayLike, "batch position"]  # -1 for none.
    places: Int[ArrayLike, "batch position"]  # -1 where order is withheld.
    kinds: Int[ArrayLike, "batch position"]
    states: Float[ArrayLike, "batch position pretrained"]  # A frozen encoder's. The last axis may be empty.
    length: Int[ArrayLike, " batch"]


class Targets(NamedTuple):
    """The tokens that the decoder should write."""

    tokens: Int[ArrayLike, "batch time"]  # Padded with the end token.
    length: Int[ArrayLike, " batch"]  # Counting one end token.


class Noise(NamedTuple):
    """The rates at which training hides things."""

    nodes: float = 0.0  # The first side's positions of the kind `NODE`.
    words: float = 0.0  # Those of the kind `WORD`.
    previous: float = 0.0  # The tokens that the decoder reads back.
    features: float = 0.0  # Single features of the first side.

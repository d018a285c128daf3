"""The padded arrays that the Transformer reads and writes."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Float, Int

ArrayLike = Array | np.ndarray

START, END, UNKNOWN, NEXT = 0, 1, 2, 3
WORD, NODE = 1, 2  # The kinds of position that training may hide.


class Side(NamedTuple):
    """A sequence, a tree or a bag, which has an encoder of its own."""

    features: Int[ArrayLike, "batch position feature"]  # Their embeddings are summed. 0 is none.
    tokens: Int[
        ArrayLike, "batch position"
    ]  # What copying writes, or -1. From `token_count` on, ids are the row's own.
    parents: Int[ArrayLike, "batch position"]  # -1 for none.
    places: Int[ArrayLike, "batch position"]  # -1 where order is withheld.
    kinds: Int[ArrayLike, "batch position"]
    states: Float[ArrayLike, "batch position pretrained"]  # A frozen encoder's. The last axis may be empty.
    length: Int[ArrayLike, " batch"]


class Targets(NamedTuple):
    tokens: Int[ArrayLike, "batch time"]  # Padded with the end token.
    length: Int[ArrayLike, " batch"]  # Counting one end token.


class Noise(NamedTuple):
    """The rates at which training hides things."""

    nodes: float = 0.0
    words: float = 0.0
    previous: float = 0.0  # The tokens that the decoder reads back.
    features: float = 0.0  # Of the first side.

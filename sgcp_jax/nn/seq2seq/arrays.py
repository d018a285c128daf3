"""The Transformer's sizes, and what it reads and writes."""

import dataclasses
from typing import NamedTuple

import numpy as np
from jaxtyping import Array, Float, Int

ArrayLike = Array | np.ndarray

START, END, UNKNOWN, NEXT = 0, 1, 2, 3
WORD, NODE = 1, 2  # The kinds of position that training may hide.


@dataclasses.dataclass(frozen=True)
class Seq2SeqConfig:
    feature_count: int
    token_count: int  # Of the tokens that it can write without copying them.
    hidden_size: int
    wide_size: int
    heads: int
    encoder_layers: tuple[int, ...]  # For each side: the meaning, and any shape.
    decoder_layers: int
    hints: bool  # Whether attention is told how positions are linked, and which have been written.
    # What moves the decoder on to the shape's next position: each "token", or the token "next". If neither, it only
    # attends to the shape.
    advance: str = ""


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

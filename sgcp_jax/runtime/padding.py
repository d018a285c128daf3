"""Stacks sequences of different lengths into one array."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int, Shaped


class Padded(NamedTuple):
    """Sequences in one array, and the length that each had."""

    values: Shaped[np.ndarray, "batch size ..."]
    lengths: Int[np.ndarray, " batch"]


def pad(sequences: Sequence[np.ndarray], size: int, fill: int = 0) -> Padded:
    """Extends each sequence to `size` along its first axis with `fill`, and stacks them.

    >>> padded = pad([np.array([7, 8]), np.array([9])], size=3)
    >>> padded.values.tolist(), padded.lengths.tolist()
    ([[7, 8, 0], [9, 0, 0]], [2, 1])
    """
    lengths = np.array([len(sequence) for sequence in sequences], np.int32)
    items = np.concatenate(sequences)
    values = np.full((len(sequences), size, *items.shape[1:]), fill, items.dtype)
    values[np.arange(size) < lengths[:, None]] = items
    return Padded(values, lengths)

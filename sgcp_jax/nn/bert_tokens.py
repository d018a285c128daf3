"""Turns a sentence or a pair into the tokens that a BERT or RoBERTa reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.nn.bert import BertConfig, Tokens
from sgcp_jax.runtime.padding import pad
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer


class Encoded(NamedTuple):
    """The tokens of one sentence or pair."""

    ids: Int[np.ndarray, " time"]
    segments: Int[np.ndarray, " time"]


class BertTokenizer:
    """The tokenizer in a `tokenizer.json`, kept within `max_length` and within the encoder's tables."""

    def __init__(self, config: BertConfig, serialized: bytes, max_length: int) -> None:
        self._last_segment = config.segments - 1
        self._tokenizer = PretrainedTokenizer(serialized, min(max_length, config.positions))

    def encode(self, *texts: str) -> Encoded:
        """Returns the tokens of one text or two. Past the greatest length, the longer one is cut."""
        ids, segments = self._tokenizer.encode(*texts)
        return Encoded(np.array(ids, np.int32), np.minimum(np.array(segments, np.int32), self._last_segment))


def padded(rows: Sequence[Encoded], size: int) -> Tokens:
    """Returns the rows as one batch with `size` positions."""
    ids, lengths = pad([row.ids for row in rows], size)
    segments, _ = pad([row.segments for row in rows], size)
    return Tokens(ids, segments, lengths)

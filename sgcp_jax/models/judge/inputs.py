"""Turns a source and an output into what the entailment model reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.nn.bert import Tokens
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.text.detokenize import detokenize
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer
from sgcp_jax.text.tokens import tokenize

MAX_PIECES = 126  # Of a source or an output. A pair then has at most 256, with its marks.
_INVISIBLE = str.maketrans("", "", "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}")


class Pair(NamedTuple):
    """The ids of a pair, in both orders. They are equally long."""

    forward: Int[np.ndarray, " time"]  # The source, and then the output.
    backward: Int[np.ndarray, " time"]


class Pairs(NamedTuple):
    """A padded batch of pairs."""

    forward: Tokens
    backward: Tokens


def ordinary(text: str) -> str:
    """Returns a sentence in one spelling, whether or not it was tokenised.

    >>> ordinary("i ca n't find it -lrb- yet -rrb- .")
    "I can't find it (yet)."
    """
    encodable = text.encode(errors="replace").decode()  # The tokenizer refuses half a surrogate pair.
    sentence = detokenize(tokenize(unescape(encodable.translate(_INVISIBLE))))
    return sentence[:1].upper() + sentence[1:]


def encode(tokenizer: PretrainedTokenizer, source: str, output: str) -> Pair:
    """Returns the ids of two `ordinary` sentences."""
    forward, _ = tokenizer.encode(source, output)
    backward, _ = tokenizer.encode(output, source)
    return Pair(np.array(forward, np.int32), np.array(backward, np.int32))


def fits(tokenizer: PretrainedTokenizer, sentence: str) -> bool:
    """Returns whether a sentence is short enough to be judged."""
    ids, _ = tokenizer.encode(sentence, marked=False)
    return len(ids) <= MAX_PIECES


def padded(pairs: Sequence[Pair], size: int) -> Pairs:
    """Returns the pairs as one batch with `size` positions."""

    def tokens(rows: Sequence[np.ndarray]) -> Tokens:
        ids, lengths = pad(rows, size)
        return Tokens(ids, np.zeros_like(ids), lengths)  # Neither RoBERTa nor DeBERTa has a second segment.

    return Pairs(tokens([pair.forward for pair in pairs]), tokens([pair.backward for pair in pairs]))

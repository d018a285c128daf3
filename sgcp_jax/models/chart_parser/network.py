"""The chart parser's network, which labels each span and tags each word independently.

Spans are listed by their end and then by their start, so those of a shorter sentence come first.
"""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, Key

from sgcp_jax.models.chart_parser.config import ChartConfig
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import dropout
from sgcp_jax.nn.gru import GRU

Values = Array | np.ndarray

_WIDTHS = 12  # Wider spans share an embedding.
_EMBEDDING = nn.initializers.normal(0.05)
_GAIN = 5  # Small embeddings, scaled up, move faster under Adam.


class Words(NamedTuple):
    """A batch of sentences."""

    features: Int[Values, "batch words feature"]
    length: Int[Values, " batch"]


class Logits(NamedTuple):
    """The scores of each span's labels and of each word's tags."""

    spans: Float[Array, "batch spans labels"]
    tags: Float[Array, "batch words tags"]


def span_index(start: int | np.ndarray, end: int | np.ndarray) -> int | np.ndarray:
    """Returns the place of a span in the list of spans.

    >>> [span_index(0, 1), span_index(0, 2), span_index(1, 2), span_index(0, 3)]
    [0, 1, 2, 3]
    """
    return end * (end - 1) // 2 + start


def span_count(words: int | Values) -> int | Values:
    """Returns the number of spans in a sentence of that many words.

    >>> span_count(3)
    6
    """
    return words * (words + 1) // 2


class SpanScorer(nn.Module):
    """Bidirectional GRUs over the words, and a hidden layer over the two ends and the width of each span."""

    config: ChartConfig
    dropout_rate: float = 0.0

    @nn.compact
    def __call__(self, words: Words, keys: Key[Array, " batch"] | None = None) -> Logits:
        config = self.config
        size = config.hidden_size
        features = jnp.asarray(words.features)
        batch, count, _ = features.shape
        is_word = jnp.arange(count, dtype=jnp.int32)[:, None] < jnp.asarray(words.length)[None]  # [words, batch]

        table = nn.Embed(config.features, config.embedding_size, embedding_init=_EMBEDDING, name="words")
        states = _GAIN * table(features).sum(axis=2)  # [batch, words, embedding]
        for layer in range(config.layers):
            below = dropout(states, self.dropout_rate, keys, layer).swapaxes(0, 1)
            start = jnp.zeros((batch, size), below.dtype)
            forward = GRU(size, name=f"forward_{layer}")(start, below).swapaxes(0, 1)
            backward = GRU(size, name=f"backward_{layer}")(start, below, is_word, reverse=True).swapaxes(0, 1)
            states = jnp.concatenate([forward, backward], axis=-1)

        # A gap between words knows what has been read up to it from either side.
        before = jnp.pad(forward, [(0, 0), (1, 0), (0, 0)])
        after = jnp.pad(backward, [(0, 0), (0, 1), (0, 0)])
        gaps = jnp.concatenate([before, after], axis=-1)  # [batch, words + 1, 2 * hidden]

        widths = self.param("widths", nn.initializers.zeros, (_WIDTHS, size))
        as_start = Dense(size, name="start")(gaps)
        as_end = Dense(size, name="end")(gaps)
        parts = jnp.concatenate([as_start, as_end, jnp.tile(widths[None], (batch, 1, 1))], axis=1)
        # A product with a constant matrix in place of gathers, whose gradients would be scatters.
        hidden = jnp.einsum("sp,bph->bsh", _parts_of_spans(count).astype(gaps.dtype), parts)  # [batch, spans, hidden]
        return Logits(Dense(config.labels, name="labels")(nn.relu(hidden)), Dense(config.tags, name="tags")(states))


def _parts_of_spans(words: int) -> Float[Array, "spans parts"]:
    """Marks each span's start, its end and its width."""
    gaps = words + 1
    ends, starts = np.tril_indices(gaps, -1)
    widths = np.minimum(ends - starts, _WIDTHS)
    return jnp.concatenate([nn.one_hot(starts, gaps), nn.one_hot(ends, gaps), nn.one_hot(widths - 1, _WIDTHS)], axis=1)

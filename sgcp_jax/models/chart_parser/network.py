"""A constituency parser's network: it labels each span and tags each word, independently (Teng and Zhang 2018).

Spans are listed by their end and then by their start, so those of a shorter sentence come first.
"""

import dataclasses
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float, Int, Key

from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import dropout
from sgcp_jax.nn.gru import GRU

Values = Array | np.ndarray

_WIDTHS = 12  # Wider spans share an embedding.


@dataclasses.dataclass(frozen=True)
class ChartConfig:
    features: int  # Rows of the table of words, affixes and shapes.
    embedding_size: int
    hidden_size: int
    layers: int
    labels: int  # Label 0 is that of a span which is no phrase.
    tags: int


class Words(NamedTuple):
    features: Int[Values, "batch words feature"]
    length: Int[Values, " batch"]


class Logits(NamedTuple):
    spans: Float[Array, "batch spans labels"]
    tags: Float[Array, "batch words tags"]


def span_index(start: int | np.ndarray, end: int | np.ndarray) -> int | np.ndarray:
    return end * (end - 1) // 2 + start


class SpanScorer(nn.Module):
    config: ChartConfig
    dropout_rate: float = 0.0

    @nn.compact
    def __call__(self, words: Words, keys: Key[Array, " batch"] | None = None) -> Logits:
        config, size = self.config, self.config.hidden_size
        features, length = map(jnp.asarray, words)
        batch, count, _ = features.shape
        mask = jnp.arange(count, dtype=jnp.int32)[:, None] < length[None]
        table = nn.Embed(
            config.features, config.embedding_size, embedding_init=nn.initializers.normal(0.05), name="words"
        )
        states = 5 * table(features).sum(axis=2)  # Small rows, scaled up, move faster under Adam.
        for layer in range(config.layers):
            below = dropout(states, self.dropout_rate, keys, layer).swapaxes(0, 1)
            start = jnp.zeros((batch, size), below.dtype)
            forward = GRU(size, name=f"forward_{layer}")(start, below).swapaxes(0, 1)
            backward = GRU(size, name=f"backward_{layer}")(start, below, mask, reverse=True).swapaxes(0, 1)
            states = jnp.concatenate([forward, backward], axis=-1)

        # A gap between words knows what has been read up to it from either side.
        before, after = jnp.pad(forward, [(0, 0), (1, 0), (0, 0)]), jnp.pad(backward, [(0, 0), (0, 1), (0, 0)])
        gaps = jnp.concatenate([before, after], axis=-1)
        widths = self.param("widths", nn.initializers.zeros, (_WIDTHS, size))
        parts = [Dense(size, name="start")(gaps), Dense(size, name="end")(gaps), jnp.tile(widths[None], (batch, 1, 1))]
        # A product with a constant matrix in place of gathers, whose gradients would be scatters.
        hidden = jnp.einsum("sp,bph->bsh", _parts_of_spans(count).astype(gaps.dtype), jnp.concatenate(parts, axis=1))
        return Logits(Dense(config.labels, name="labels")(nn.relu(hidden)), Dense(config.tags, name="tags")(states))


def losses(
    logits: Logits, length: Int[Values, " batch"], labels: Int[Values, "batch spans"], tags: Int[Values, "batch words"]
) -> dict[str, Float[Array, " batch"]]:
    """Sums over a sentence, so that every span weighs the same."""

    def total(logits: Array, truth: Values, count: Values) -> Array:
        loss = optax.softmax_cross_entropy(logits, nn.one_hot(truth, logits.shape[-1], dtype=logits.dtype))
        return loss.sum(axis=1, where=jnp.arange(loss.shape[1], dtype=jnp.int32)[None] < count[:, None])

    spans = length * (length + 1) // 2
    parts = {"span_loss": total(logits.spans, labels, spans), "tag_loss": total(logits.tags, tags, length)}
    return {"loss": parts["span_loss"] + parts["tag_loss"], **parts}


def _parts_of_spans(words: int) -> Array:
    ends, starts = np.tril_indices(words + 1, -1)
    choices = [(starts, words + 1), (ends, words + 1), (np.minimum(ends - starts, _WIDTHS) - 1, _WIDTHS)]
    return jnp.concatenate([nn.one_hot(indices, count) for indices, count in choices], axis=1)

"""The chart parser's loss: the cross-entropy of every span's label and of every word's tag."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int

from sgcp_jax.models.chart_parser.network import Logits, Values, span_count
from sgcp_jax.nn.attention import length_mask


class Targets(NamedTuple):
    """The true parses of a batch."""

    labels: Int[Values, "batch spans"]
    tags: Int[Values, "batch words"]


def losses(logits: Logits, length: Int[Values, " batch"], targets: Targets) -> dict[str, Float[Array, " batch"]]:
    """Returns each sentence's loss and its two parts. They are sums, so that every span weighs the same."""
    span_loss = _summed_cross_entropy(logits.spans, targets.labels, span_count(length))
    tag_loss = _summed_cross_entropy(logits.tags, targets.tags, length)
    return {"loss": span_loss + tag_loss, "span_loss": span_loss, "tag_loss": tag_loss}


def _summed_cross_entropy(logits: Array, truth: Values, count: int | Values) -> Float[Array, " batch"]:
    """Sums over the first `count` items of each row."""
    loss = optax.softmax_cross_entropy(logits, nn.one_hot(truth, logits.shape[-1], dtype=logits.dtype))
    return loss.sum(axis=1, where=length_mask(jnp.asarray(count), loss.shape[1]))

"""Runs the entailment model without its table of words, which is half of DeBERTa and so stays in its file."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Float

from sgcp_jax.models.judge import network
from sgcp_jax.models.judge.inputs import Pairs


class EmbeddedPairs(NamedTuple):
    """A padded batch of pairs, with the vector of each token in both orders."""

    pairs: Pairs
    vectors: Float[np.ndarray, "batch 2 time hidden"]


def embed(pairs: Pairs, vectors_of: Callable[[np.ndarray], np.ndarray]) -> EmbeddedPairs:
    """Looks up the vectors of a batch."""
    return EmbeddedPairs(pairs, vectors_of(np.stack([tokens.ids for tokens in pairs], axis=1)))


def beliefs(model: network.Entailment, params: dict, batch: EmbeddedPairs) -> network.Logits:
    """Is `network.beliefs`, with the batch's own vectors as the table, and each token's place in it as its id."""
    *shape, hidden = batch.vectors.shape
    table = batch.vectors.reshape(-1, hidden)
    places = jnp.arange(len(table), dtype=jnp.int32).reshape(shape)  # [batch, 2, time]
    pairs = Pairs(batch.pairs.forward._replace(ids=places[:, 0]), batch.pairs.backward._replace(ids=places[:, 1]))

    model = model.clone(config=dataclasses.replace(model.config, vocab_size=len(table)))
    encoder = params["pretrained"]["encoder"] | {"words": {"embedding": table}}
    pretrained = params["pretrained"] | {"encoder": encoder}
    return network.beliefs(model, params | {"pretrained": pretrained}, pairs)

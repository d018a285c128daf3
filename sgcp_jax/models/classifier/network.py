"""A classifier's network: a pretrained encoder under a new head."""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float

from sgcp_jax.nn.bert import Bert, Tokens
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import Keys


class Classifier(nn.Module):
    """RoBERTa's head: a hidden layer over the first token's state."""

    encoder: Bert
    classes: int = 2

    @nn.compact
    def __call__(self, tokens: Tokens, keys: Keys = None) -> Float[Array, "batch classes"]:
        first = self.encoder(tokens, keys, wanted=1)[:, 0]
        small = nn.initializers.normal(0.02)
        hidden = jnp.tanh(Dense(first.shape[-1], kernel_init=small, name="pool")(first))
        return Dense(self.classes, kernel_init=small, name="logits")(hidden)

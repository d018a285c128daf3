"""SIVAE's training settings."""

from ml_collections import ConfigDict

from sgcp_jax.nn.recurrent.config import recurrent_config
from sgcp_jax.runtime.run_config import COUNT, RATE, SHARE

RULES = {"train.kl_weight": SHARE, "train.kl_warmup_steps": COUNT, "train.word_dropout": RATE}


def get_config() -> ConfigDict:
    """Returns SIVAE's settings at full size."""
    config = recurrent_config("sivae")
    config.model.embedding_size = 300
    config.model.hidden_size = 600  # Of the sentence's decoder, and of each direction of its encoder.
    config.model.tree_embedding_size = 300
    config.model.tree_hidden_size = 600
    config.model.latent_size = 150  # Of each of the two.

    config.train.learning_rate = 5e-4
    config.train.kl_weight = 0.5  # Of both divergences. At 1, the loss is the negative evidence lower bound.
    config.train.kl_warmup_steps = 400  # Over which that weight rises from zero.
    config.train.word_dropout = 0.4  # The chance that a decoder reads "unknown" for the token before.
    return config

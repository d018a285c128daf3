"""SCPN's training settings."""

from ml_collections import ConfigDict

from sgcp_jax.nn.recurrent.config import recurrent_config
from sgcp_jax.runtime.run_config import COUNT, one_of

RULES = {"model.mixing": one_of(["probabilities", "logarithms"]), "train.halve_every": COUNT}


def get_config() -> ConfigDict:
    """Returns SCPN's settings at its published size."""
    config = recurrent_config("scpn")
    config.model.embedding_size = 300
    config.model.hidden_size = 512  # Of each direction of the encoder, and of both layers of the decoder.
    config.model.parse_embedding_size = 56
    config.model.parse_hidden_size = 128
    # What the gate weighs: the "probabilities" of copying and of generating, or as in the authors' code "logarithms".
    config.model.mixing = "probabilities"

    config.train.batch_size = 64
    config.train.learning_rate = 5e-5
    config.train.halve_every = 0  # Steps after each of which the learning rate is halved; 0 for never.
    return config

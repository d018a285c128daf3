"""CGEN's training settings."""

from ml_collections import ConfigDict

from sgcp_jax.errors import InputError
from sgcp_jax.nn.recurrent.config import recurrent_config
from sgcp_jax.runtime.run_config import COUNT, RATE, Rule

RULES = {
    "model.meaning_size": Rule(lambda value: value >= 4, "at least 4"),
    "model.codes": COUNT,
    "model.concentration_bias": COUNT,
    "train.word_noise": RATE,
    "train.meaning_kl_weight": COUNT,
    "train.syntax_kl_weight": COUNT,
    "train.paraphrase_weight": COUNT,
    "train.position_weight": COUNT,
}


def get_config() -> ConfigDict:
    """Returns CGEN's settings at its published size, with the latent codes and word noise of its best variant."""
    config = recurrent_config("cgen")
    config.model.embedding_size = 100
    config.model.hidden_size = 100  # Of the decoder.
    config.model.encoder_size = 100  # Of each direction of the syntax encoder, and of the other ReLU layers.
    config.model.meaning_encoder_size = 100  # Of the embeddings that are averaged for y, and of the layers after them.
    config.model.meaning_size = 50  # Of y.
    config.model.syntax_size = 50  # Of z.
    config.model.codes = 8  # The syntax encoder sees a word as this many soft two-way choices; at 0, its embedding.
    # The first bias of y's concentration. From 0, y is almost all noise for thousands of steps.
    config.model.concentration_bias = 0.0

    config.train.batch_size = 30
    config.train.learning_rate = 1e-3
    # A multiple of that for the layer from y to the vocabulary, whose weights must grow large since y has length 1.
    config.train.meaning_rate_factor = 1.0
    config.train.word_noise = 0.3  # The chance that the syntax encoder reads another piece of the same tag.
    # Beside the reconstruction loss, whose weight is 1.
    config.train.paraphrase_weight = 1.0
    config.train.position_weight = 1.0
    config.train.meaning_kl_weight = 1e-4
    config.train.syntax_kl_weight = 1e-3
    return config


def check_config(config: ConfigDict) -> None:
    """Refuses settings that do not go together."""
    if config.model.codes > config.model.embedding_size:
        raise InputError("config.model.codes share config.model.embedding_size between them. Give fewer codes.")

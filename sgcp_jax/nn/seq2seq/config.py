"""The sizes of the Transformer, and the training settings that the models built on it share."""

import dataclasses
import math

from ml_collections import ConfigDict

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.run_config import RATE, base_config

RULES = {"train.word_dropout": RATE, "train.feature_dropout": RATE, "train.weight_decay": RATE}


@dataclasses.dataclass(frozen=True)
class Seq2SeqConfig:
    """The network's sizes and wiring, as an export stores them."""

    feature_count: int
    token_count: int  # Of the tokens that it can write without copying them.
    hidden_size: int
    wide_size: int
    heads: int
    encoder_layers: tuple[int, ...]  # For each side: the meaning, and any shape.
    decoder_layers: int
    hints: bool  # Whether attention is told how positions are linked, and which have been written.
    # What moves the decoder on to the shape's next position: each "token", or the token "next". If neither, it only
    # attends to the shape.
    advance: str = ""


def transformer_config(kind: str) -> ConfigDict:
    """Returns the default settings of a run that trains the Transformer.

    >>> transformer_config("toy").model.heads
    4
    """
    config = base_config(kind)

    # With --init-from, the exported model's own values stand in for all of these.
    config.model.feature_count = 8000  # The most words, labels and the like that it can tell apart in its input.
    config.model.token_count = 1500  # The most that it can write without copying.
    config.model.hidden_size = 128
    config.model.wide_size = 256  # Of the feed-forward layers.
    config.model.heads = 4
    config.model.encoder_layers = 2  # A model with a second encoder, for a parse, adds `syntax_layers`.
    config.model.decoder_layers = 2

    config.data.max_words = 40
    config.data.shapes = 5  # The number of sizes to batch by. Each costs one compilation.

    config.train.steps = 1500
    config.train.batch_size = 96
    config.train.word_dropout = 0.0  # The chance that a word is withheld (docs/amrpg.md).
    config.train.feature_dropout = 0.0  # The chance that a word's identity, ending or role is withheld.
    config.train.optimizer = "muon"
    config.train.learning_rate = 5e-3
    config.train.weight_decay = 0.0
    config.train.decay_share = 0.7
    config.train.save_every = 250
    return config


def check_config(config: ConfigDict) -> None:
    """Refuses a width that the heads and the sinusoids cannot divide."""
    if config.model.hidden_size % math.lcm(2, config.model.heads):
        raise InputError("config.model.hidden_size must be even, and a multiple of config.model.heads.")

"""The chart parser's training settings, and the sizes that an exported one keeps."""

import dataclasses

from ml_collections import ConfigDict

from sgcp_jax.runtime.run_config import LENGTHS, base_config

RULES = {"data.buckets": LENGTHS}


def get_config() -> ConfigDict:
    """Returns the settings of a chart parser, which learns from files of parses."""
    config = base_config("parser")

    # With --init-from, the exported parser's own values stand in for all of these.
    config.model.vocab_size = 16_000  # The most words to know. Others are known by their affixes and shape.
    config.model.embedding_size = 96
    config.model.hidden_size = 160
    config.model.layers = 2

    config.data.max_length = 60  # In words. Longer parses are left out of training.
    config.data.buckets = ()  # Lengths to batch by. Each costs one compilation.

    config.train.steps = 3000
    config.train.batch_size = 192
    config.train.optimizer = "muon"
    config.train.learning_rate = 5e-3
    config.train.decay_share = 0.7
    config.train.save_every = 500
    return config


@dataclasses.dataclass(frozen=True)
class ChartConfig:
    """The network's sizes."""

    features: int  # Rows of the table of words, affixes and shapes.
    embedding_size: int
    hidden_size: int
    layers: int
    labels: int  # Label 0 is that of a span which is no phrase.
    tags: int

"""The training settings of a small judge, and the sizes that an exported one keeps."""

import dataclasses

from ml_collections import ConfigDict

from sgcp_jax.runtime.run_config import LENGTHS, base_config

RULES = {"data.buckets": LENGTHS}


def get_config() -> ConfigDict:
    """Returns the settings of a small judge, which learns from tables of labelled or scored outputs."""
    config = base_config("small-judge")

    # With --init-from, the exported judge's own values stand in for all of these.
    config.model.vocab_size = 9000  # The most words to know. Others are known by their ending and their tag.
    config.model.embedding_size = 96
    config.model.hidden_size = 112

    config.data.max_length = 48  # In words. A pair with a longer sentence is left out of training.
    config.data.buckets = (8, 10, 12, 15, 19, 26)  # Lengths to batch by. Each costs one compilation.

    config.train.steps = 6000
    config.train.batch_size = 192
    config.train.dropout = 0.15
    config.train.optimizer = "muon"
    config.train.learning_rate = 3e-3
    config.train.decay_share = 0.7
    config.train.save_every = 1000
    return config


@dataclasses.dataclass(frozen=True)
class SmallJudgeConfig:
    """The network's sizes."""

    features: int  # Rows of the table of words, endings, labels and matches.
    embedding_size: int
    hidden_size: int

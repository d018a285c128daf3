"""Adapts an exported AMRPG to a few thousand sentences: give --init-from. docs/results.md has its time and scores."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.compact_amrpg_config()
    config.data.shapes = 3
    config.train.steps = 200
    config.train.learning_rate = 1.5e-3
    config.train.warmup_steps = 20
    config.train.save_every = 100
    return config

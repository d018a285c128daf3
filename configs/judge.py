"""One stage of the judge `large`: adapters on an entailment model. Its card gives the commands."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.judge_config()
    config.train.steps = 800
    config.train.batch_size = 32
    config.train.accumulate = 2
    config.train.decay_share = 0.3
    config.train.save_every = 400
    return config

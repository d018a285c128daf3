"""The shipped AMR parser. Its card, sgcp_jax/pretrained/amr/README.md, has the commands, time and score."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.amr_parser_config()
    config.train.steps = 3300
    config.train.save_every = 300
    return config

"""The shipped parse generator. Its card, sgcp_jax/pretrained/parse-generator/README.md, has the commands and time."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.parse_generator_config()
    config.data.shapes = 3
    config.train.steps = 1000
    config.train.batch_size = 64
    return config

"""The shipped chart parser. Its card, sgcp_jax/pretrained/chart/README.md, has the commands, time and scores."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.parser_config()
    config.data.max_length = 32
    config.data.buckets = (8, 10, 12, 15, 19, 25)
    return config

"""The shipped chart parser. Its card, sgcp_jax/pretrained/chart/README.md, has the commands, time and scores."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.parser_config()
    config.model.vocab_size = 22_000
    config.model.hidden_size = 192
    config.model.layers = 3
    config.data.max_length = 42
    config.data.buckets = (6, 8, 10, 12, 15, 19, 25, 32)
    config.train.steps = 5000
    config.train.batch_size = 256
    config.train.dropout = 0.1
    config.train.learning_rate = 4e-3
    return config

"""The training settings of an AMR parser."""

from ml_collections import ConfigDict

from sgcp_jax.nn.seq2seq import config as transformer

RULES = transformer.RULES
check_config = transformer.check_config


def get_config() -> ConfigDict:
    """Returns the settings of an AMR parser, which learns from a prepared PENMAN file."""
    config = transformer.transformer_config("amr-parser")
    config.model.token_count = 800
    config.model.encoder_layers = 3
    config.train.feature_dropout = 0.1
    config.train.dropout = 0.05
    return config

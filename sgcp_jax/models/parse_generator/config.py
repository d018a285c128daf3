"""The training settings of a parse generator."""

from ml_collections import ConfigDict

from sgcp_jax.nn.seq2seq import config as transformer

RULES = transformer.RULES
check_config = transformer.check_config


def get_config() -> ConfigDict:
    """Returns the settings of a parse generator, which learns from the parses of any prepared sentences."""
    config = transformer.transformer_config("parse-generator")
    config.model.hidden_size = 64
    config.model.wide_size = 128
    config.model.encoder_layers = 1
    config.model.syntax_layers = 1  # Of the template's encoder.
    # Learn a paraphrase's parse from its source's tags, as SCPN's generator does, and not a sentence's from its own.
    config.data.from_pairs = False
    config.train.word_dropout = 0.1
    return config

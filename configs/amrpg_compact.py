"""AMRPG for a CPU and tens of thousands of sentences. docs/results.md has its time and scores.

For SynPG, add --config.model.semantics=bag. For the T5 baseline, add --config.model.semantics=sentence and
--config.model.pretrained=google-t5/t5-small.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.amrpg_config()
    config.model.semantics = "graph+words"
    config.model.pretrained = ""
    config.model.guided = True
    config.model.feature_count = 8000
    config.model.token_count = 1000
    config.model.hidden_size = 128
    config.model.wide_size = 256
    config.model.heads = 4
    config.model.encoder_layers = config.model.decoder_layers = 2
    config.model.syntax_layers = 1
    config.data.shapes = 4
    config.search.rerank = True
    config.train.node_masking = 0.1
    config.train.word_dropout = 0.25
    config.train.feature_dropout = 0.1
    config.train.dropout = 0.0
    config.train.optimizer = "muon"
    config.train.learning_rate = 5e-3
    config.train.weight_decay = 0.0
    config.train.decay_share = 0.7
    return config

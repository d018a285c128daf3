"""The shipped paraphraser: the improved model, trained on everyday pairs that keep their meaning and on loose ones.

Its card, sgcp_jax/pretrained/sgcp/README.md, has the commands, time and scores.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.get_config()
    config.model.vocab_size = 7000
    config.model.embedding_size = 128
    config.model.hidden_size = 256
    config.model.look_ahead = True
    config.model.context_layer = True
    config.model.joint_gate = True
    config.data.least_height = 0
    config.data.borrowed = 0.35
    config.data.ragged = 0.3
    config.data.masked = 0.5
    config.data.buckets = (9, 11, 13, 16, 21, 28, 38)
    config.search.piece_bonus = 1.0
    config.search.repeat_penalty = 1.0
    config.search.keep_bonus = 3.0
    config.search.rerank = True
    config.train.steps = 2000
    config.train.batch_size = 192
    config.train.optimizer = "muon"
    config.train.learning_rate = 4e-3
    config.train.warmup_steps = 50
    config.train.decay_share = 0.1
    config.train.save_every = 500
    return config

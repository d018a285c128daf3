"""SGCP with this project's additions (docs/model.md), small enough to train on QQP-Pos on a CPU.

    python -m sgcp_jax.train --config=qqp_pos_improved --data=runs/qqp-pos --workdir=runs/improved

docs/results.md has its time and scores.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.get_config()
    config.model.vocab_size = 6000
    config.model.embedding_size = 96
    config.model.hidden_size = 192
    config.model.look_ahead = True
    config.model.context_layer = True
    config.model.joint_gate = True
    config.data.least_height = 2
    config.data.borrowed = 0.5
    config.data.buckets = (10, 12, 15, 19, 25, 34)
    config.search.piece_bonus = 1.0
    config.search.repeat_penalty = 1.0
    config.train.steps = 6000
    config.train.batch_size = 192
    config.train.optimizer = "muon"
    config.train.learning_rate = 4e-3
    config.train.warmup_steps = 50
    config.train.decay_share = 0.7
    config.train.log_every = 100
    config.train.save_every = 1000
    return config

"""The paper's model, small enough to train on QQP-Pos on a CPU.

    python -m sgcp_jax.train --config=qqp_pos_compact --data=runs/qqp-pos --workdir=runs/compact

docs/results.md has its time and scores.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.get_config()
    config.model.vocab_size = 6000
    config.model.embedding_size = 128
    config.model.hidden_size = 256
    config.data.least_height = 3
    config.data.buckets = (10, 12, 15, 19, 25, 34)
    config.train.steps = 4250  # Two epochs.
    config.train.batch_size = 128
    config.train.learning_rate = 2e-3
    config.train.warmup_steps = 200
    config.train.decay_share = 0.7
    config.train.save_every = 500
    return config

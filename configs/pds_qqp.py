"""The paper's Classifier-1, which gives PDS on QQP-Pos: RoBERTa on Quora pairs, as many as a CPU has time for.

    python -m sgcp_jax.train --config=pds_qqp --data quora.tsv --workdir=runs/pds-qqp

docs/results.md has its time and accuracy.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.classifier_config()
    config.model.frozen_layers = 3
    config.data.train_pairs = 74_000
    config.data.positive_share = 0.37  # As in the whole of QQP.
    config.data.max_length = 64
    config.data.buckets = (20, 24, 28, 32, 38, 46)
    config.train.steps = 1160  # One epoch.
    config.train.batch_size = 64
    config.train.learning_rate = 6e-5
    config.train.warmup_steps = 60
    config.train.log_every = 100
    config.train.save_every = 290
    return config

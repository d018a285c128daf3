"""CGEN, with a small vocabulary and a schedule that suit a CPU.

    python -m sgcp_jax.train --config=cgen_compact --data=runs/qqp-pos --workdir=runs/cgen-compact

docs/results.md has its time and scores.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.cgen_config()
    config.model.vocab_size = 6000
    config.model.meaning_encoder_size = 256  # This part runs once a sentence, so its width costs little.
    config.model.meaning_size = 192
    config.model.concentration_bias = 4000.0
    config.train.meaning_rate_factor = 8.0
    config.train.steps = 4500
    config.train.batch_size = 128
    config.train.optimizer = "muon"
    config.train.learning_rate = 4e-3
    config.train.warmup_steps = 50
    config.train.decay_share = 0.7
    config.train.clip_norm = 1.0
    config.train.log_every = 100
    config.train.save_every = 1500
    return config

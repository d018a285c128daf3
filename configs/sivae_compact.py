"""The model after SIVAE, small enough to train on a CPU.

    python -m sgcp_jax.train --config=sivae_compact --data=runs/sentences --workdir=runs/sivae-compact

It has not been trained to the end, so it has no scores.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.sivae_config()
    config.model.vocab_size = 6000
    config.model.embedding_size = 128
    config.model.hidden_size = 256
    config.model.tree_embedding_size = 32
    config.model.tree_hidden_size = 96
    config.model.latent_size = 96
    config.train.steps = 4000
    config.train.batch_size = 128
    config.train.kl_warmup_steps = 2000
    config.train.optimizer = "muon"
    config.train.learning_rate = 4e-3
    config.train.warmup_steps = 50
    config.train.decay_share = 0.7
    config.train.clip_norm = 1.0
    config.train.log_every = 100
    config.train.save_every = 500
    return config

"""SGCP on QQP-Pos with the paper's settings (Kumar et al. 2020, section 4.4). It needs an accelerator.

    python -m sgcp_jax.train --config=qqp_pos --data=runs/qqp-pos --workdir=runs/paper

It has not been trained to the end, so it has no score.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.get_config()
    config.model.vocab_size = 24_000
    config.model.embedding_size = 300
    config.model.encoder_layers = 3
    config.model.tie_embeddings = False
    config.data.least_height = 3
    config.train.teacher_forcing = 0.9
    config.train.learning_rate = 7e-5
    config.train.warmup_steps = 0
    config.train.decay_share = 0.0

    # The paper is silent on these. They are the size at which the authors' code runs.
    config.model.hidden_size = 512
    config.model.decoder_layers = 3
    config.train.batch_size = 32

    # These are our own choices.
    config.data.buckets = (10, 12, 15, 19, 25, 32)
    config.train.dropout = 0.1
    config.train.steps = 250_000  # About 30 epochs.
    config.train.save_every = 5000
    config.train.log_every = 100
    return config

"""SGCP on BART with all 140M weights trained, for an accelerator. Only a tiny backbone has run it, on a CPU.

    python -m sgcp_jax.train --config=sgcp_bart_full --data FAITHFUL LOOSE --workdir=RUN

With `--init-from sgcp-bart` it starts from the shipped model, with its adapters merged in. The export holds the whole
network, and needs no download.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.sgcp_bart_config()
    config.model.rank = 0
    config.data.buckets = (16, 28)

    config.train.steps = 20_000
    config.train.batch_size = 128
    config.train.dropout = 0.1
    config.train.learning_rate = 1e-3
    config.train.backbone_rate = 0.05
    config.train.warmup_steps = 500
    config.train.log_every = 100
    config.train.save_every = 1000
    return config

"""The model after SIVAE, at full size.

    python -m sgcp_jax.train --config=sivae_paper --data=runs/sentences --workdir=runs/sivae-paper

It has not been trained to the end. docs/baselines.md says where it departs from the original.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.sivae_config()
    config.train.steps = 100_000
    config.train.kl_warmup_steps = 20_000
    return config

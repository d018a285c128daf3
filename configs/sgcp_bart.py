"""One stage of the shipped `sgcp-bart`: adapters on a frozen BART. Its card gives the commands.

To fine-tune the shipped model on your own pairs, add `--init-from sgcp-bart` and set the number of steps.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.sgcp_bart_config()
    config.train.steps = 1300
    config.train.batch_size = 48
    config.train.decay_share = 0.25
    config.train.save_every = 650
    return config

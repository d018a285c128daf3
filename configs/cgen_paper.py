"""CGEN at its published size and with its authors' schedule, for QQP-Pos.

    python -m sgcp_jax.train --config=cgen_paper --data=runs/qqp-pos --workdir=runs/cgen-paper

It has not been trained to the end. docs/baselines.md says where it departs from the original.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.cgen_config()
    config.train.steps = 90_000  # Twenty epochs.
    return config

"""SCPN at its published size, with the schedule and the mixing of its authors' code, for QQP-Pos.

    python -m sgcp_jax.train --config=scpn_paper --data=runs/qqp-pos --workdir=runs/scpn-paper

It has not been trained to the end. docs/baselines.md says where it departs from the original.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.scpn_config()
    config.model.mixing = "logarithms"
    config.train.halve_every = 2125  # The authors' epoch, in which each pair comes once, in one direction.
    config.train.steps = 15 * 2125
    return config

"""The shipped judge `small`. Its card, sgcp_jax/pretrained/small/README.md, has the commands and time."""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    return defaults.small_judge_config()

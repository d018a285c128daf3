"""The shipped AMRPG, for a CPU and tens of thousands of sentences.

Its card, sgcp_jax/pretrained/amrpg/README.md, has the commands and time.
For SynPG, add --config.model.semantics=bag. For the T5 baseline, add --config.model.semantics=sentence and
--config.model.pretrained=google-t5/t5-small.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.compact_amrpg_config()
    config.train.steps = 1600
    return config

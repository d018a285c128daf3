"""SCPN's second model, which learns from pairs to expand a template into the parse of a paraphrase.

    python -m sgcp_jax.train --config=scpn_parse_generator --data=runs/qqp-pos --workdir=runs/scpn-parses

Give its export as --parse-generator. docs/results.md has its time.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.parse_generator_config()
    config.data.from_pairs = True
    config.data.shapes = 3
    config.train.steps = 3000
    config.train.batch_size = 64
    config.train.log_every = 100
    config.train.save_every = 1000
    return config

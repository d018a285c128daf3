"""The paper's Classifier-1, which gives PDS on QQP-Pos: RoBERTa on Quora pairs, as many as a CPU has time for.

    python -m sgcp_jax.train --config=configs/pds_qqp.py --data quora.tsv --workdir=runs/pds-qqp

docs/results.md has its time and accuracy.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.classifier_config()
    config.data.positive_share = 0.37  # As in the whole of QQP.
    config.data.max_length = 64
    config.data.buckets = (22, 28, 36, 46)
    return config

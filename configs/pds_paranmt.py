"""The paper's Classifier-2, which gives PDS on ParaNMT-small. ParaNMT has only paraphrases; PAWS adds other pairs.

    python -m sgcp_jax.train --config=pds_paranmt --data paranmt.tsv paws.tsv --workdir=runs/pds-paranmt

It has not been trained to the end, so it has no accuracy.
"""

from ml_collections import ConfigDict

from sgcp_jax.training import defaults


def get_config() -> ConfigDict:
    config = defaults.classifier_config()
    config.data.buckets = (24, 34, 48, 62, 80)
    config.train.steps = 750  # Two epochs.
    config.train.batch_size = 32
    config.train.log_every = 100
    config.train.save_every = 375
    return config

"""The training settings that these models share."""

from ml_collections import ConfigDict

from sgcp_jax.runtime.run_config import base_config


def recurrent_config(kind: str) -> ConfigDict:
    """Returns the shared settings. With `--init-from`, the export's values stand in for `model` and the limit."""
    config = base_config(kind)
    config.model.vocab_size = 24_000  # The most BPE pieces to take from the data set's vocabulary.

    config.data.max_length = 60  # In pieces. Longer examples are left out, and the model refuses longer sources.
    config.data.shapes = 6  # Of the batches. Each costs one compilation, and saves some padding.

    config.train.warmup_steps = 0
    config.train.decay_share = 0.0
    config.train.clip_norm = 5.0
    config.train.save_every = 1000
    return config

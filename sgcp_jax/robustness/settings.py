"""How the study's classifiers are trained."""

import numpy as np
from ml_collections import ConfigDict

from sgcp_jax.errors import InputError
from sgcp_jax.models.classifier.spec import ClassifierSpec, normal_form
from sgcp_jax.nn.bert_weights import read_pretrained
from sgcp_jax.robustness.labelled import Table
from sgcp_jax.training.defaults import classifier_config

_BATCH_SIZE = 32
_PERCENTILES = (25, 50, 75, 90)  # Of the rows' lengths, to batch by.
_MEASURED_ROWS = 2000


def classifier_settings(
    data: Table, encoder: str, epochs: int, learning_rate: float, frozen_layers: int, seed: int
) -> ConfigDict:
    """Every classifier takes as many steps as `epochs` of the plain rows would, so none gains from training longer."""
    config, pretrained = classifier_config(), read_pretrained(encoder)
    if not 0 <= frozen_layers <= pretrained.config.layers:
        raise InputError(f"--frozen-layers is {frozen_layers}. It must be from 0 to {pretrained.config.layers}.")
    if not 0 < learning_rate < 1:
        raise InputError(f"--learning-rate is {learning_rate}. It must be above 0 and below 1.")
    spec = ClassifierSpec(pretrained.config, pretrained.tokenizer, config.data.max_length)
    rows = data.rows[:: 1 + len(data.rows) // _MEASURED_ROWS]
    lengths = [len(spec.encode(*map(normal_form, row.with_text(row.text, False)))[0]) for row in rows]

    config.seed, config.model.pretrained, config.model.frozen_layers = seed, encoder, frozen_layers
    config.data.buckets = tuple(sorted(set(np.percentile(lengths, _PERCENTILES).astype(int).tolist())))
    config.train.batch_size, config.train.learning_rate = _BATCH_SIZE, learning_rate
    config.train.steps = -(-epochs * len(data.rows) // _BATCH_SIZE)
    config.train.warmup_steps = config.train.steps // 10
    config.train.decay_share = 0.9
    return config

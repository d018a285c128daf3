"""How the study's classifiers are trained."""

import math

import numpy as np
from ml_collections import ConfigDict

from sgcp_jax.data.normal_form import normal_form
from sgcp_jax.errors import InputError
from sgcp_jax.nn.bert_tokens import BertTokenizer
from sgcp_jax.nn.bert_weights import read_pretrained
from sgcp_jax.robustness.labelled import Table
from sgcp_jax.training.defaults import classifier_config

_BATCH_SIZE = 32
_PERCENTILES = (25, 50, 75, 90)  # Of the rows' lengths, to batch by.
_MEASURED_ROWS = 2000


def classifier_settings(
    data: Table, encoder: str, epochs: int, learning_rate: float, frozen_layers: int, seed: int
) -> ConfigDict:
    """Returns the config of all the study's classifiers.

    Each takes as many steps as `epochs` of the plain rows would, so that none gains from training longer.
    """
    pretrained = read_pretrained(encoder)
    if not 0 <= frozen_layers <= pretrained.config.layers:
        raise InputError(f"--frozen-layers is {frozen_layers}. It must be from 0 to {pretrained.config.layers}.")
    if not 0 < learning_rate < 1:
        raise InputError(f"--learning-rate is {learning_rate}. It must be above 0 and below 1.")

    config = classifier_config()
    config.seed = seed
    config.model.pretrained = encoder
    config.model.frozen_layers = frozen_layers
    config.data.buckets = _buckets(data, BertTokenizer(pretrained.config, pretrained.tokenizer, config.data.max_length))
    config.train.batch_size = _BATCH_SIZE
    config.train.learning_rate = learning_rate
    config.train.steps = math.ceil(epochs * len(data.rows) / _BATCH_SIZE)
    config.train.warmup_steps = config.train.steps // 10
    config.train.decay_share = 0.9
    return config


def _buckets(data: Table, tokenizer: BertTokenizer) -> tuple[int, ...]:
    stride = 1 + len(data.rows) // _MEASURED_ROWS
    lengths = []
    for row in data.rows[::stride]:
        texts = map(normal_form, row.with_text(row.text, is_second=False))
        lengths.append(len(tokenizer.encode(*texts).ids))
    return tuple(sorted(set(np.percentile(lengths, _PERCENTILES).astype(int).tolist())))

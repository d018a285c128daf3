"""The settings that every training run has, and the rules that a setting's value can be held to."""

import math
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ml_collections import ConfigDict


class Rule(NamedTuple):
    """The values that a setting may have."""

    allows: Callable[[Any], bool]
    wording: str  # It completes "It must be ...".


SHARE = Rule(lambda value: 0 <= value <= 1, "from 0 to 1")
RATE = Rule(lambda value: 0 <= value < 1, "at least 0 and below 1")
COUNT = Rule(lambda value: value >= 0, "at least 0")
POSITIVE = Rule(lambda value: 0 < value < math.inf, "above 0")
STEERING = Rule(lambda value: 0 <= value <= 100, "from 0 to 100")  # A bonus or penalty in a search.
LENGTHS = Rule(lambda value: all(isinstance(length, int) and length > 0 for length in value), "a tuple of lengths")
LOCATION = Rule(lambda value: isinstance(value, str), "a Hugging Face id or a folder")


def one_of(choices: Collection[str]) -> Rule:
    """Returns the rule that a value is one of `choices`.

    >>> one_of(["adam", "muon"]).wording
    'adam or muon'
    """
    return Rule(lambda value: value in choices, " or ".join(choices))


def base_config(kind: str) -> ConfigDict:
    """Returns the settings of the training loop, to which a model adds its own.

    >>> base_config("toy").train.optimizer
    'adam'
    """
    config = ConfigDict()
    config.kind = kind
    config.seed = 0  # Of the first weights, the order of examples, their heights, dropout and teacher forcing.
    config.model = ConfigDict()
    config.data = ConfigDict()

    config.train = ConfigDict()
    config.train.steps = 800
    config.train.batch_size = 32  # Over all devices and hosts.
    config.train.accumulate = 1  # Each device takes its rows in this many parts, which saves memory.
    config.train.products = "auto"  # Of matrices: "bfloat16" (auto, on an accelerator that has it) or "float32".
    config.train.dropout = 0.0
    config.train.optimizer = "adam"  # Or "muon", which orthogonalises the updates of the hidden layers' matrices.
    config.train.learning_rate = 6e-3  # At its peak.
    config.train.warmup_steps = 50
    config.train.decay_share = 0.5  # The last share of the steps, over which the rate falls linearly to zero.
    config.train.clip_norm = 1.0  # The greatest global norm of a gradient.
    config.train.log_every = 20  # Steps between TensorBoard scalars.
    config.train.save_every = 100  # Steps between checkpoints. Each is validated.
    return config

"""Reads a run's config from its flags, and checks it."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags
from flax.traverse_util import flatten_dict
from ml_collections import ConfigDict, config_flags

from sgcp_jax.errors import InputError
from sgcp_jax.models.amrpg.inputs import SEMANTICS
from sgcp_jax.models.sgcp.config import WIRINGS, Steering
from sgcp_jax.runtime.devices import PRODUCTS
from sgcp_jax.training import defaults
from sgcp_jax.training.optimizers import OPTIMIZERS

_KINDS = {
    "sgcp": defaults.get_config,
    "classifier": defaults.classifier_config,
    "parser": defaults.parser_config,
    "amrpg": defaults.amrpg_config,
    "amr-parser": defaults.amr_parser_config,
    "parse-generator": defaults.parse_generator_config,
}

Rule = tuple[Callable[[Any], bool], str]

_SHARE: Rule = (lambda value: 0 <= value <= 1, "from 0 to 1")
_RATE: Rule = (lambda value: 0 <= value < 1, "at least 0 and below 1")
_COUNT: Rule = (lambda value: value >= 0, "at least 0")
_POSITIVE: Rule = (lambda value: 0 < value < float("inf"), "above 0")
# A number that is not listed must be positive.
_RULES: dict[str, Rule] = {
    "seed": (lambda value: 0 <= value < 2**32, "from 0 to 2**32 - 1"),
    "kind": (lambda value: value in _KINDS, " or ".join(_KINDS)),
    "model.pretrained": (lambda value: isinstance(value, str), "a Hugging Face id or a folder"),
    "model.semantics": (lambda value: value in SEMANTICS, " or ".join(SEMANTICS)),
    "model.frozen_layers": _COUNT,
    "data.positive_share": (lambda value: 0 < value < 1, "above 0 and below 1"),
    "data.val_pairs": _COUNT,
    "model.wiring": (lambda value: value in WIRINGS, " or ".join(WIRINGS)),
    "data.buckets": (lambda value: all(isinstance(n, int) and n > 0 for n in value), "a tuple of lengths"),
    "train.products": (lambda value: value in PRODUCTS, " or ".join(PRODUCTS)),
    **dict.fromkeys(["data.borrowed", "data.ragged", "data.masked"], _SHARE),
    **{f"search.{name}": (lambda value: 0 <= value <= 100, "from 0 to 100") for name in Steering._fields},
    "train.optimizer": (lambda value: value in OPTIMIZERS, " or ".join(OPTIMIZERS)),
    "train.teacher_forcing": _SHARE,
    "train.decay_share": _SHARE,
    **dict.fromkeys(["train.dropout", "train.node_masking", "train.word_dropout", "train.feature_dropout"], _RATE),
    "train.weight_decay": _RATE,
    "train.warmup_steps": _COUNT,
}


def read_config(path: str | Path | None, overrides: Sequence[str]) -> ConfigDict:
    """The config in the file at `path`, or the default one, after `--config.KEY=VALUE` arguments."""
    if path is not None and not Path(path).is_file():
        raise InputError(f"--config: {path} is not a file. Give a Python file that defines get_config().")
    argv = ["train", f"--config={path or defaults.__file__}", *overrides]
    values = flags.FlagValues()
    config_flags.DEFINE_config_file("config", flag_values=values, sys_argv=argv)
    try:
        unused = values(argv)[1:]
        config = values.config
        settings = flat(config.to_dict())
    except Exception as error:  # The file is the user's own code, and may raise anything.
        cause = " ".join(str(error).split())[:400]
        raise InputError(f"cannot read the config: {cause} (sgcp_jax/training/defaults.py lists the keys.)") from None
    if unused:
        raise InputError(f"unexpected argument {unused[0]!r}. Set a key with --config.KEY=VALUE.")

    start = _KINDS.get(settings.get("kind", ""), defaults.get_config)
    known = flat(start().to_dict())
    for key in sorted(settings.keys() ^ known.keys()):
        cause = "is not a setting" if key in settings else "is missing"
        raise InputError(f"{path}: config.{key} {cause}. Start from sgcp_jax.training.defaults.{start.__name__}().")
    for key, value in settings.items():
        is_valid, wanted = _RULES.get(key, _POSITIVE)
        if not isinstance(value, bool) and not is_valid(value):
            raise InputError(f"config.{key} is {value!r}. It must be {wanted}.")
    if settings.get("data.borrowed", 0) + settings.get("data.ragged", 0) > 1:
        raise InputError("config.data.borrowed and config.data.ragged are shares of one whole. Lower one of them.")
    if settings.get("model.context_layer") and settings["model.wiring"] == "released":
        raise InputError("config.model.context_layer does not fit the released wiring. Set config.model.wiring=paper.")
    if config.kind == "classifier" and not config.model.pretrained:
        raise InputError("config.model.pretrained is ''. It must be a Hugging Face id or a folder.")
    if settings.get("model.semantics") == "bag" and config.model.pretrained:
        raise InputError("T5 would read the order that a bag withholds. Set config.model.pretrained to ''.")
    if "model.heads" in settings and config.model.hidden_size % math.lcm(2, config.model.heads):
        raise InputError("config.model.hidden_size must be even, and a multiple of config.model.heads.")
    return config


def flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    return flatten_dict(dict(settings), sep=".")

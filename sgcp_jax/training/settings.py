"""Reads a run's config from its flags, checks it, and fills in what a model to fine-tune passes on."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from absl import flags
from flax.traverse_util import flatten_dict
from ml_collections import ConfigDict, config_flags

from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.runtime.devices import PRODUCTS
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.run_config import COUNT, POSITIVE, RATE, SHARE, Rule, one_of
from sgcp_jax.training import defaults
from sgcp_jax.training.bundled import find_config
from sgcp_jax.training.optimizers import OPTIMIZERS

_log = logging.getLogger(__name__)
_OVERRIDE = re.compile(r"--(?:no)?config\.([\w.]+)")
# For the settings that every run has. A kind of model brings the rules of its own.
_SHARED_RULES = {
    "kind": one_of(registry.KINDS),
    "seed": Rule(lambda value: 0 <= value < 2**32, "from 0 to 2**32 - 1"),
    "train.products": one_of(PRODUCTS),
    "train.optimizer": one_of(OPTIMIZERS),
    "train.decay_share": SHARE,
    "train.dropout": RATE,
    "train.warmup_steps": COUNT,
}


def read_config(path: str | Path | None, overrides: Sequence[str]) -> ConfigDict:
    """Returns the checked config of that path or bundled name, or the default one, after `--config.KEY=VALUE` flags.

    >>> read_config(None, ["--config.train.steps=5"]).train.steps
    5
    """
    config = _run_config_file(path, overrides)
    settings = flat(config.to_dict())
    _check_value("kind", str(settings.get("kind")), _SHARED_RULES["kind"])
    kind = registry.KINDS[config.kind]

    expected = flat(kind.default_config().to_dict())
    for key in sorted(settings.keys() ^ expected.keys()):
        cause = "is not a setting" if key in settings else "is missing"
        raise InputError(
            f"{path}: config.{key} {cause}. Start from the function for {config.kind!r} in sgcp_jax.training.defaults."
        )
    rules = {**_SHARED_RULES, **kind.rules()}
    for key, value in settings.items():
        _check_value(key, value, rules.get(key, POSITIVE))
    kind.check_config(config)
    return config


def inherit(config: ConfigDict, start: Export, overrides: Sequence[str]) -> None:
    """Gives `config` the settings that the model to fine-tune needs, such as how it searches.

    A setting that the config file has changed from its default stands, and so does one that a flag gives.
    """
    kind = registry.kind_of(start)
    if start.kind != config.kind:
        raise InputError(
            f"{start.location} holds a model of the kind {start.kind!r}, and the config is for {config.kind!r}. Give "
            "a --config of the model's kind."
        )
    flagged = {match[1] for match in map(_OVERRIDE.match, overrides) if match}
    usual = kind.default_config()
    inherited = {}
    with start.reporting_damage():
        for key, value in kind.inherited_settings(start).items():
            is_left_open = key not in flagged and config[key] == usual[key]
            if is_left_open and value != usual[key]:
                inherited[key] = value
        config.update_from_flattened_dict(inherited)
    _log.info("using the sizes and vocabulary of %s, and its weights unless the run resumes", start.location)
    if inherited:
        listed = ", ".join(f"{key}={value}" for key, value in inherited.items())
        _log.info("and its settings %s; --config.KEY=VALUE changes one", listed)


def flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Returns nested settings under dotted keys.

    >>> flat({"train": {"steps": 5}})
    {'train.steps': 5}
    """
    return flatten_dict(dict(settings), sep=".")


def _run_config_file(path: str | Path | None, overrides: Sequence[str]) -> ConfigDict:
    file = defaults.__file__ if path is None else find_config(path)
    argv = ["train", f"--config={file}", *overrides]
    values = flags.FlagValues()
    config_flags.DEFINE_config_file("config", flag_values=values, sys_argv=argv)
    try:
        _, *unused = values(argv)
        config = values.config
        config.to_dict()  # It fails if the file returned something else than a config.
    except Exception as error:  # The file is the user's own code, and may raise anything.
        cause = " ".join(str(error).split())[:400]
        raise InputError(
            f"cannot read the config: {cause} (docs/training.md says where the keys are listed.)"
        ) from None
    if unused:
        raise InputError(f"unexpected argument {unused[0]!r}. Set a key with --config.KEY=VALUE.")
    return config


def _check_value(key: str, value: Any, rule: Rule) -> None:
    if not isinstance(value, bool) and not rule.allows(value):
        raise InputError(f"config.{key} is {value!r}. It must be {rule.wording}.")

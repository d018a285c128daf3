"""Lists the public surface, one line for each thing that a user's program may depend on.

`python -m tests.pins.surface` adds today's lines to the recorded ones. Run it at each release.
"""

import argparse
import contextlib
import dataclasses
import inspect
from unittest import mock

from flax.traverse_util import flatten_dict

import sgcp_jax
from sgcp_jax import cli, train
from sgcp_jax.training import defaults
from tests.conftest import FIXTURES

RECORD = FIXTURES / "pins/surface.txt"

_PROTOCOL_METHODS = ("__enter__", "__exit__", "__len__", "__getitem__", "_repr_svg_")


def surface():
    return {*_python_names(), *_flags("sgcp", _parser_of(cli.main)), *_flags("train", _parser_of(train.main)), *_keys()}


def _python_names():
    for name in sgcp_jax.__all__:
        value = getattr(sgcp_jax, name)
        yield name
        if inspect.isfunction(value):
            yield from _parameters(name, value)
        elif inspect.isclass(value):
            yield from _members(name, value)


def _members(name, cls):
    yield from (f"{name} is a {base.__name__}" for base in cls.__mro__[1:] if base.__module__ == "builtins")
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}.{field.name} is field {place}" for place, field in enumerate(dataclasses.fields(cls)))
    for member in vars(cls):
        if callable(getattr(cls, member)) and (not member.startswith("_") or member in _PROTOCOL_METHODS):
            yield f"{name}.{member}"
            if not member.startswith("_"):
                yield from _parameters(f"{name}.{member}", getattr(cls, member))


def _parameters(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind is not parameter.VAR_KEYWORD:
            position = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"argument {place}"
            default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
            yield f"{name}({parameter.name}{default}) {position}"


def _parser_of(main):
    """The parser that a command builds, caught when it is about to read its arguments."""
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True, side_effect=SystemExit) as parse,
        contextlib.suppress(SystemExit),
    ):
        main([])
    return parse.call_args.args[0]


def _flags(command, parser):
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, subparser in action.choices.items():
                yield from _flags(f"{command} {name}", subparser)
            continue
        is_required = action.required and action.nargs != "*"  # Python 3.11 calls such a positional required.
        for flag in action.option_strings or [action.dest]:
            yield f"{command} {flag} nargs={action.nargs} default={action.default!r} required={is_required}"
            yield from (f"{command} {flag} {choice}" for choice in action.choices or ())


def _keys():
    for name, function in inspect.getmembers(defaults, inspect.isfunction):
        if not name.startswith("_"):
            for key, value in flatten_dict(function().to_dict(), sep=".").items():
                yield f"defaults.{name}().{key} = {value!r}"


if __name__ == "__main__":
    earlier = RECORD.read_text().splitlines() if RECORD.exists() else []
    RECORD.write_text("".join(f"{line}\n" for line in sorted(surface().union(earlier))))

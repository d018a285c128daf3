"""Checks of the arguments of the Python interface."""

import numbers
from collections.abc import Iterable
from typing import Any

from sgcp_jax.errors import InputError


def strings(name: str, values: Any) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"`{name}` is of type {type(values).__name__}. Give a list of strings.")
    found = list(values)
    for index, value in enumerate(found):
        if not isinstance(value, str):
            raise InputError(f"`{name}`, item {index}: {value!r:.40} is not a string.")
    return found


def check_count(name: str, value: Any, most: int | None = None) -> None:
    if not isinstance(value, numbers.Integral) or value < 1:
        raise InputError(f"{name} is {value!r}. It must be a whole number of at least 1.")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is {value}. It can be at most {most}.")

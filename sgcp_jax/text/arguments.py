"""Checks of the arguments of the Python interface."""

import numbers
from collections.abc import Iterable
from typing import Any

from sgcp_jax.errors import InputError


def strings(name: str, values: Any) -> list[str]:
    """Returns the argument called `name` as a list, or raises `InputError` if it is no collection of strings.

    >>> strings("keep", ("credit card", "PIN"))
    ['credit card', 'PIN']
    """
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"`{name}` is of type {type(values).__name__}. Give a list of strings.")
    items = list(values)
    for index, value in enumerate(items):
        if not isinstance(value, str):
            raise InputError(f"`{name}`, item {index}: {value!r:.40} is not a string.")
    return items


def check_count(name: str, value: Any, most: int | None = None) -> None:
    """Raises `InputError` unless the argument called `name` is a whole number from 1 to `most`."""
    if not isinstance(value, numbers.Integral) or value < 1:
        raise InputError(f"{name} is {value!r}. It must be a whole number of at least 1.")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is {value}. It can be at most {most}.")

"""Tells whether the parts of a model go together. Each check raises `ValueError` with the cause if they do not."""

import json
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import numpy as np
from flax.traverse_util import flatten_dict


def zeros(axes: int) -> np.ndarray:
    """Returns the least array of ids or lengths with so many axes, from which to make up a network's input.

    >>> zeros(2).tolist()
    [[0]]
    """
    return np.zeros((1,) * axes, np.int32)


def blank_weights(network: nn.Module, *inputs: Any, method: Callable[..., Any] | None = None) -> Any:
    """Returns the shapes of a network's weights, without computing anything."""
    return jax.eval_shape(lambda: network.init(jax.random.key(0), *inputs, method=method))["params"]


def check_weights(params: Any, blank: Any, holder: str = "the weights") -> None:
    """Requires the same names and shapes in `params` as in `blank`, which the model's settings call for.

    >>> check_weights({"layer": {"bias": np.zeros(3)}}, {"layer": {"bias": np.zeros(4)}})
    Traceback (most recent call last):
    ValueError: layer/bias is (3,) in the weights, and (4,) by the settings
    """
    stored = _shapes(params)
    wanted = _shapes(blank)
    for name in sorted(stored.keys() | wanted.keys()):
        if stored.get(name) != wanted.get(name):
            raise ValueError(
                f"{name} is {stored.get(name, 'absent')} in {holder}, and {wanted.get(name, 'absent')} by the settings"
            )


def check_count(things: str, count: int, wanted: int) -> None:
    """Requires as many `things`, such as the words of a vocabulary, as the network has rows for.

    >>> check_count("tags", 50, wanted=53)
    Traceback (most recent call last):
    ValueError: it has 50 tags, and its network is made for 53
    """
    if count != wanted:
        raise ValueError(f"it has {count} {things}, and its network is made for {wanted}")


def check_tokenizer(serialized: bytes, rows: int) -> None:
    """Requires a row for each piece of a `tokenizer.json`. Pretrained models often have rows to spare."""
    pieces = len(json.loads(serialized)["model"]["vocab"])
    if pieces > rows:
        check_count("pieces in its tokenizer", pieces, rows)


def _shapes(params: Any) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in flatten_dict(params, sep="/").items()}

"""The linear layer of every model, and the activation of most."""

import functools
from typing import Any

import flax.linen as nn
from jaxtyping import Array, Float


def product(
    inputs: Float[Array, "*batch features"], kernel: Float[Array, "features outputs"]
) -> Float[Array, "*batch outputs"]:
    """`inputs @ kernel` as a product of two matrices. With more axes, XLA's gradient makes transposed copies."""
    return (inputs.reshape(-1, inputs.shape[-1]) @ kernel).reshape(*inputs.shape[:-1], kernel.shape[-1])


def exact_gelu(values: Array) -> Array:
    return nn.gelu(values, approximate=False)


def _dot_general(inputs: Array, kernel: Array, *_: Any, **__: Any) -> Array:
    return product(inputs, kernel)


Dense = functools.partial(nn.Dense, dot_general=_dot_general)

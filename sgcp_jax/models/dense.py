"""The linear layer of every model."""

import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float


def product(
    inputs: Float[Array, "*batch features"], kernel: Float[Array, "features outputs"]
) -> Float[Array, "*batch outputs"]:
    """`inputs @ kernel` as a product of two matrices. With more axes, XLA's gradient makes transposed copies."""
    in_bfloat16 = jax.config.values["jax_default_matmul_precision"] == "BF16_BF16_F32"
    multiply = _rounded_product if in_bfloat16 else jnp.matmul
    return multiply(inputs.reshape(-1, inputs.shape[-1]), kernel).reshape(*inputs.shape[:-1], kernel.shape[-1])


@jax.custom_vjp
def _rounded_product(left: Array, right: Array) -> Array:
    """What that precision means, spelt out: XLA's CPU backend uses bfloat16 only for arrays of that type."""
    return _rounded_forward(left, right)[0]


def _rounded_forward(left: Array, right: Array) -> tuple[Array, tuple[Array, Array]]:
    left, right = left.astype(jnp.bfloat16), right.astype(jnp.bfloat16)
    return _summed_in_float32(left, right), (left, right)


def _rounded_backward(saved: tuple[Array, Array], d_product: Array) -> tuple[Array, Array]:
    (left, right), d_product = saved, d_product.astype(jnp.bfloat16)
    # XLA's fast kernel takes no transposed first operand, and only a flat copy keeps XLA from giving it one.
    transposed = jax.lax.optimization_barrier(left.T.ravel()).reshape(left.shape[::-1])
    d_left = jax.lax.dot_general(d_product, right, (((1,), (1,)), ((), ())), "default", jnp.float32)
    return d_left, _summed_in_float32(transposed, d_product)


_rounded_product.defvjp(_rounded_forward, _rounded_backward)
_summed_in_float32 = functools.partial(jnp.matmul, precision="default", preferred_element_type=jnp.float32)


def _dot_general(inputs: Array, kernel: Array, *_: Any, **__: Any) -> Array:
    return product(inputs, kernel)


Dense = functools.partial(nn.Dense, dot_general=_dot_general)

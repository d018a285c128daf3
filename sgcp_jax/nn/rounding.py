"""Matrix products in bfloat16 on a CPU, where XLA ignores a request for that precision.

AMX runs them about four times as fast as float32's, and Zen 5 twice, but only in one form: both factors in bfloat16
and in row-major order, and the result in float32. In any other form XLA turns them back into float32.
"""

from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from sgcp_jax.runtime import devices


def matmul(left: Float[Array, "rows inner"], right: Float[Array, "inner columns"]) -> Float[Array, "rows columns"]:
    """Returns `left @ right` in the precision that is in force."""
    if devices.rounds_on_cpu():
        return _rounded_matmul(left.astype(jnp.float32), right.astype(jnp.float32))
    return left @ right


def transposed(matrix: Float[Array, "rows columns"]) -> Float[Array, "columns rows"]:
    """Returns `matrix.T`, as a factor for `matmul`."""
    return _rounded_transpose(matrix) if devices.rounds_on_cpu() else matrix.T


def with_rounded_kernels(params: Any) -> Any:
    """Returns weights that will not be trained, with their matrices rounded once if every product would round them."""
    if not devices.rounds_on_cpu():
        return params

    def rounded(path: tuple[Any, ...], array: Any) -> Any:
        return array.astype(jnp.bfloat16) if path[-1].key == "kernel" else array

    return jax.tree.map_with_path(rounded, params)


def _rounded_transpose(matrix: Array) -> Array:
    """Makes a row-major copy. Without the barrier and the flat shape, XLA would only note another layout."""
    rows, columns = matrix.shape
    return jax.lax.optimization_barrier(matrix.astype(jnp.bfloat16).T.ravel()).reshape(columns, rows)


@jax.custom_vjp
def _rounded_matmul(left: Array, right: Array) -> Array:
    factors = (left.astype(jnp.bfloat16), right.astype(jnp.bfloat16))
    return jnp.matmul(*factors, precision="default", preferred_element_type=jnp.float32)


def _forward(left: Array, right: Array) -> tuple[Array, tuple[Array, Array]]:
    factors = (left.astype(jnp.bfloat16), right.astype(jnp.bfloat16))
    return _rounded_matmul(*factors), factors


def _backward(factors: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    left, right = factors
    return _rounded_matmul(gradient, _rounded_transpose(right)), _rounded_matmul(_rounded_transpose(left), gradient)


_rounded_matmul.defvjp(_forward, _backward)

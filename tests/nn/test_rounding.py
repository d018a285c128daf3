"""Products in bfloat16 on a CPU."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from sgcp_jax.nn.rounding import matmul, transposed, with_rounded_kernels

pytestmark = pytest.mark.skipif(jax.default_backend() != "cpu", reason="an accelerator rounds by itself")

RNG = np.random.default_rng(0)
LEFT, TABLE, WEIGHTS = (RNG.normal(size=shape).astype(np.float32) for shape in [(5, 24), (7, 24), (5, 7)])


def rounded(array):
    return array.astype(jnp.bfloat16).astype(np.float32)


def product_and_gradients(precision):
    with jax.default_matmul_precision(precision):
        result, pull_back = jax.vjp(jax.jit(lambda left, table: matmul(left, transposed(table))), LEFT, TABLE)
        return result, *pull_back(WEIGHTS)


def test_the_factors_are_rounded_and_the_sums_are_not():
    result, left_gradient, table_gradient = product_and_gradients("BF16_BF16_F32")
    np.testing.assert_allclose(result, rounded(LEFT) @ rounded(TABLE).T, atol=1e-5)
    np.testing.assert_allclose(left_gradient, rounded(WEIGHTS) @ rounded(TABLE), atol=1e-5)
    np.testing.assert_allclose(table_gradient, rounded(WEIGHTS).T @ rounded(LEFT), rtol=2**-7)
    assert np.abs(result - LEFT @ TABLE.T).max() > 1e-3


def test_nothing_is_rounded_unasked():
    result, left_gradient, _ = product_and_gradients("highest")
    np.testing.assert_allclose(result, LEFT @ TABLE.T, atol=1e-5)
    np.testing.assert_allclose(left_gradient, WEIGHTS @ TABLE, atol=1e-5)


@pytest.mark.parametrize(("precision", "kernel_type"), [("BF16_BF16_F32", jnp.bfloat16), ("highest", np.float32)])
def test_only_kernels_are_stored_rounded(precision, kernel_type):
    with jax.default_matmul_precision(precision):
        params = with_rounded_kernels({"layer": {"kernel": TABLE, "bias": TABLE[0]}})
    assert (params["layer"]["kernel"].dtype, params["layer"]["bias"].dtype) == (kernel_type, np.float32)

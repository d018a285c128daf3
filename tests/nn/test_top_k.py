import jax
import numpy as np
import pytest

from sgcp_jax.nn.top_k import top_indices


@pytest.mark.parity
@pytest.mark.parametrize(("size", "count"), [(5, 5), (128, 1), (1000, 4), (1300, 10)])
def test_against_lax(size, count):
    values = np.random.default_rng(size).standard_normal((3, 40, size), np.float32)
    values[1, :, -3:] += 5  # The greatest lie past the last block,
    values[2, :, :20] += 5  # or all in one.
    np.testing.assert_array_equal(
        jax.jit(top_indices, static_argnums=1)(values, count), jax.lax.top_k(values, count)[1]
    )

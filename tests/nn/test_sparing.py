import jax
import numpy as np
import pytest

from sgcp_jax.nn.sparing import map_needed


@pytest.mark.parametrize("needed", [[], [6], [1, 2, 5], [0, 2, 4, 6], list(range(7))])
def test_every_needed_row_gets_its_result_and_no_more_blocks_run_than_they_fill(needed):
    is_needed = np.isin(np.arange(7), needed)
    results = jax.jit(lambda mask: map_needed(lambda rows: {"number": rows + 1}, mask, block=3))(is_needed)["number"]
    assert results[is_needed].tolist() == [row + 1 for row in needed]
    assert np.count_nonzero(results) == min(7, -(-len(needed) // 3) * 3)

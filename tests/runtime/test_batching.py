import jax
import numpy as np

from sgcp_jax.runtime.batching import Batcher, Sizing
from sgcp_jax.runtime.padding import pad


@jax.jit
def scaled_sums(params, batch):
    return {"sum": params * batch.values.sum(axis=1), "length": batch.lengths}


def run(lengths, sizing, **options):
    """Returns each row's result, and the number of rows and the size of each batch."""
    shapes = []

    def build(rows, size):
        shapes.append((len(rows), size))
        return pad([np.full(lengths[row], row, np.int32) for row in rows], size)

    return dict(Batcher(scaled_sums, np.int32(2), sizing).run(lengths, build, **options)), shapes


def test_each_row_gets_its_own_result_from_batches_of_few_shapes():
    lengths = [1, 4, 3] * 9 + [9] * 2 + [5]
    results, shapes = run(lengths, Sizing(sizes=(4, 6), budget=160), row_cost=2, durations=lengths)
    assert results == {row: {"sum": 2 * row * length, "length": length} for row, length in enumerate(lengths)}
    assert shapes == [(20, 4), (8, 4), (5, 16), (1, 6)]


def test_a_few_rows_share_one_size_and_many_do_not():
    sizing = Sizing(sizes=(4, 6), budget=1200, least_size_of_few=6)
    assert {size for _, size in run([1, 5], sizing)[1]} == {6}
    assert {size for _, size in run([1, 5] * 40, sizing)[1]} == {4, 6}

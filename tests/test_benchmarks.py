"""The count of useful work behind the benchmark's shares."""

import runpy

import numpy as np

from sgcp_jax.data.batches import Batch
from sgcp_jax.syntax.brackets import read_tree
from tests.conftest import FIXTURES
from tests.models.sgcp.cases import batch, random_model

Flops = runpy.run_path(str(FIXTURES.parents[1] / "benchmarks/flops.py"))["Flops"]


def test_useful_flops_count_real_tokens_only():
    model, encoder, params = random_model(0)  # 11 pieces, embeddings of 5, states of 6, 2 layers on each side.
    case = (["a", "b", "c"], read_tree("(S (NP (DT a)) (VP (VB b)))"), 2)  # 4 nodes, and 3 steps with the end.
    per_token = 2 * (5 + 6) * 18 + 2 * (12 + 6) * 18 + 6 * 6
    per_step = (6 + 5 + 6) * 18 + (6 + 6) * 18 + 6 * 6 + 23 * 11 + 23 + 17 + 3 * 2 * 6
    expected = 3 * 2 * (3 * per_token + 4 * 6 * 6 + 3 * per_step)
    padded = Batch(batch([case, case], encoder, spare=4), np.arange(2), np.array([1.0, 0.0]))
    assert Flops(model.config, params).useful_training(padded) == expected

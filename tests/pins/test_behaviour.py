"""A change that should alter no result alters none.

The suite checks the shortest sentences, which share their compiled programs with other tests. `make test-pins`
checks all 200.
"""

import os

import pytest

from tests.pins import behaviour
from tests.pins.behaviour import SENTENCES, recorded

_SHORTEST_FIRST = sorted(range(len(SENTENCES)), key=lambda row: len(SENTENCES[row]))
ROWS = _SHORTEST_FIRST if os.environ.get("SGCP_ALL_PINS") else _SHORTEST_FIRST[:16]
CHECKED = [SENTENCES[row] for row in ROWS]


def expected(name):
    rows = recorded(name)
    assert len(rows) == 200
    return [rows[row] for row in ROWS]


def test_the_parsers_trees():
    assert behaviour.parses(sentences=CHECKED) == expected("trees")


def test_the_amr_parsers_graphs():
    assert behaviour.parses("--amr", sentences=CHECKED) == expected("graphs")


@pytest.mark.parametrize("model", ["sgcp", "amrpg"])
def test_outputs_scores_and_warnings(model):
    approximately = [
        [[text, pytest.approx(score, abs=1e-4), warnings] for text, score, warnings in outputs]
        for outputs in expected(model)
    ]
    assert behaviour.paraphrases(model, CHECKED) == approximately


@pytest.mark.parametrize("run", behaviour.RUNS)
def test_the_losses_of_the_first_steps(run, tmp_path):
    losses = dict(recorded("losses"))[run]
    assert len(losses) == behaviour.STEPS
    assert behaviour.losses(run, tmp_path) == pytest.approx(losses, rel=1e-3)

"""A change that should alter no result alters none."""

import pytest

from tests.pins import behaviour
from tests.pins.behaviour import recorded


def test_the_parsers_trees():
    assert behaviour.parses() == recorded("trees")


def test_the_amr_parsers_graphs():
    assert behaviour.parses("--amr") == recorded("graphs")


@pytest.mark.parametrize("model", ["sgcp", "amrpg"])
def test_outputs_scores_and_warnings(model):
    expected = [
        [[text, pytest.approx(score, abs=1e-4), warnings] for text, score, warnings in outputs]
        for outputs in recorded(model)
    ]
    assert len(expected) == 200
    assert behaviour.paraphrases(model) == expected


@pytest.mark.parametrize("run", behaviour.RUNS)
def test_the_losses_of_the_first_steps(run, tmp_path):
    expected = dict(recorded("losses"))[run]
    assert len(expected) == behaviour.STEPS
    assert behaviour.losses(run, tmp_path) == pytest.approx(expected, rel=1e-3)

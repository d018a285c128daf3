"""The steps behind the tables of docs/results.md resume, and fail clearly."""

import runpy
import subprocess
import sys

import pytest

from tests.conftest import FIXTURES

STUDY = runpy.run_path(str(FIXTURES.parents[1] / "benchmarks/study.py"))


@pytest.fixture
def study(tmp_path):
    return STUDY["Study"](tmp_path, tmp_path / "runs")


def test_a_step_that_was_stopped_is_made_again_and_a_finished_one_is_not(study):
    with pytest.raises(ZeroDivisionError):
        study.kept("scores/a", lambda: str(1 / 0))
    assert study.kept("scores/a", lambda: "first").read_text() == "first"
    assert study.kept("scores/a", lambda: "second").read_text() == "first"


@pytest.mark.slow
def test_a_row_without_an_output_is_counted_and_scored_as_its_source(study, capsys):
    sources = study.lines("sources.txt", ["hello", "the dog chased the cat ."])
    outputs = study.outputs("ours", FIXTURES / "format-1/model", sources, "--template=passive")
    assert outputs.read_text().splitlines() == ["hello", "the cat was chased by the dog ."]
    assert "ours: no output for 1 of 2 rows" in capsys.readouterr().err

    scores = study.scores({"ours": outputs, "source": sources}, "rouge1", "tiny", references=outputs)
    assert scores == {"ours": {"rouge1": 100}, "source": {"rouge1": pytest.approx(100 * (1 + 10 / 12) / 2)}}


@pytest.mark.slow
@pytest.mark.parametrize(("script", "part"), [("results.py", "qqp"), ("results.py", "paranmt"), ("amrpg.py", "roles")])
def test_missing_corpora_give_a_clear_error(tmp_path, script, part):
    command = [sys.executable, FIXTURES.parents[1] / "benchmarks" / script, part, tmp_path, tmp_path / "runs"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 2 and "error: " in process.stderr and "Traceback" not in process.stderr

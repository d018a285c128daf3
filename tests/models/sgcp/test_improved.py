"""Every addition at once, from training to serving. The shipped model's tests show what they learn."""

import json

from sgcp_jax import train
from tests.conftest import FIXTURES
from tests.training.runs import DATA, scalars

SETTINGS = (
    *("model.hidden_size=8", "model.embedding_size=8", "data.buckets=()", "data.ragged=0.3", "data.masked=0.5"),
    *("train.steps=40", "train.batch_size=16", "train.warmup_steps=0", "train.learning_rate=3e-2"),
    "train.log_every=20",
)
FLAGS = [DATA, f"--config={FIXTURES.parents[1] / 'configs/qqp_pos_improved.py'}", *(f"--config.{s}" for s in SETTINGS)]


def test_it_learns_and_a_finished_run_takes_new_steering(tmp_path, sgcp):
    assert train.main([*FLAGS, f"--workdir={tmp_path}/run"]) == 0
    logged = scalars(tmp_path / "run")["train/loss"]
    assert logged[40] < 0.8 * logged[20]
    assert train.main([*FLAGS, f"--workdir={tmp_path}/run", "--config.search.keep_bonus=0.25"]) == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model", "--stablehlo")[0] == 0
    settings = json.loads((tmp_path / "model/model.json").read_text())["settings"]
    assert settings["steering"]["keep_bonus"] == 0.25 and settings["config"]["placeholders"]

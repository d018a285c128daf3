import json

import jax
import numpy as np
import pytest

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training.checkpoints import Checkpoints, read_weights
from sgcp_jax.training.optimizers import learning_rate
from sgcp_jax.training.settings import read_config
from sgcp_jax.training.steps import TrainState
from tests.conftest import FIXTURES
from tests.training.runs import DATA, TINY, scalars


def test_the_embedded_default_learns_and_logs(demo_run):
    logged = scalars(demo_run)
    assert logged["train/loss"][800] < logged["train/loss"][20] / 10
    assert {"train/gate_loss", "train/learning_rate", "val/token_loss"} < logged.keys()
    assert read_weights(demo_run, "best")[0] == min(logged["val/loss"], key=logged["val/loss"].get)
    assert read_weights(demo_run, "latest")[0] == 800


def test_the_best_checkpoint_outlasts_worse_ones_and_restarts(tmp_path):
    for step, loss in enumerate([3.0, 1.0, 2.0, 1.5], 1):
        params = {"w": np.full(2, float(step))}
        Checkpoints(tmp_path).save(TrainState(step, params, params), {"loss": loss})
    assert [read_weights(tmp_path, which)[1]["w"][0] for which in ("best", "latest")] == [2, 4]


def test_fine_tuning_starts_from_the_export_and_keeps_its_vocabulary(demo_model, tmp_path, run, sgcp):
    flags = ["--config.train.steps=2", "--config.train.learning_rate=1e-4", "--config.data.least_height=3"]
    assert run(tmp_path / "run", DATA, f"--init-from={demo_model}", "--config.model.hidden_size=8", *flags)[0] == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0
    before, old, _ = read_model(demo_model)
    after, new, _ = read_model(tmp_path / "model")
    assert (after.files["subwords.model"], after.settings["least_height"]) == (before.files["subwords.model"], 1)
    assert 0 < max(jax.tree.leaves(jax.tree.map(lambda a, b: np.abs(a - b).max(), old, new))) < 1e-3


def test_the_released_wiring_trains_exports_and_writes_only_text(tmp_path, run, sgcp):
    flags = [
        "--config.model.wiring=released",
        "--config.model.tie_embeddings=false",
        "--config.train.steps=2",
    ]
    assert run(tmp_path / "run", *TINY[:3], *flags)[0] == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0
    result = Paraphraser.load(tmp_path / "model").paraphrase("the dog saw it", template="(S (NP) (VP))", n=4, beam=40)
    assert len(result) > 1 and not any("<" in item.text for item in result)


def test_the_schedule():
    flags = ["steps=10", "warmup_steps=1", "decay_share=0.4", "learning_rate=4"]
    config = read_config(None, [f"--config.train.{flag}" for flag in flags])
    assert [float(learning_rate(config.train, step)) for step in range(10)] == [2, 4, 4, 4, 4, 4, 4, 3, 2, 1]


@pytest.mark.parametrize(("name", "vocab_size"), [("qqp_pos", 24_000), ("paranmt_small", 50_000)])
def test_the_papers_settings(name, vocab_size):
    config = read_config(str(FIXTURES.parents[1] / f"configs/{name}.py"), [])
    model, data, training = config.model, config.data, config.train
    assert (model.vocab_size, model.embedding_size, model.encoder_layers) == (vocab_size, 300, 3)
    assert (data.max_length, data.least_height, training.teacher_forcing) == (60, 3, 0.9)
    assert float(learning_rate(training, 0)) == pytest.approx(7e-5)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--config.train.stepz=3", "stepz"),
        ("--config.train.steps=many", "many"),
        ("--config.train.batch_size=0", "config.train.batch_size is 0"),
        ("--config.train.teacher_forcing=1.5", "from 0 to 1"),
        ("--config.data.masked=2", "from 0 to 1"),
        ("--config.model.wiring=other", "paper or released"),
        ("--config.train.products=int8", "bfloat16 or float32"),
        ("--num-processes=2", "need --coordinator"),
        ("--coordinator=127.0.0.1", "Give HOST:PORT"),
        ("--coordinator=127.0.0.1:1", "needs --num-processes"),
        ("--workdir=s3://bucket/run", "neither a local folder nor gs://"),
        ("--data=gs:/bucket/data", "neither a local folder nor gs://"),
        ("--config=absent.py", "absent.py is not a file"),
        ("--config=qqp-pos", "pds_qqp, qqp_pos, qqp_pos_compact"),
        ("--data=absent", "absent does not exist"),
        ("--init-from=absent", "absent does not exist"),
        ("--config.data.max_length=2", "every training pair is longer"),
    ],
)
def test_mistakes_in_the_flags(tmp_path, run, flag, message):
    status, messages = run(tmp_path / "run", DATA, flag)
    assert status == 2 and message in messages
    assert not (tmp_path / "run").exists()


def test_a_misspelt_key_in_a_config_file(tmp_path):
    lines = ["from sgcp_jax.training import defaults", "def get_config():", " c = defaults.get_config()"]
    (tmp_path / "mine.py").write_text("\n".join([*lines, " c.train.epochs = 3", " return c"]))
    with pytest.raises(InputError, match=r"config\.train\.epochs is not a setting"):
        read_config(str(tmp_path / "mine.py"), [])


def test_export(demo_run, demo_model, tmp_path, sgcp):
    assert sgcp("export", demo_run, "--out", tmp_path / "half", "--dtype=float16", "--checkpoint=latest")[0] == 0
    assert json.loads((tmp_path / "half/model.json").read_text())["step"] == 800
    halved = jax.tree.map(lambda array: array.astype(np.float16), read_weights(demo_run, "latest")[1])
    jax.tree.map(np.testing.assert_array_equal, read_model(tmp_path / "half").params, halved)
    assert "already holds" in sgcp("export", demo_run, "--out", demo_model)[2]
    assert "not a whole training run" in sgcp("export", demo_model, "--out", tmp_path / "new")[2]

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
from tensorboardX.proto.event_pb2 import Event

from sgcp_jax import InputError, Paraphraser, train
from sgcp_jax.runtime.folders import locked
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training.checkpoints import Checkpoints, read_weights
from sgcp_jax.training.settings import read_config
from sgcp_jax.training.steps import TrainState, learning_rate
from tests.conftest import FIXTURES

DATA = f"--data={FIXTURES / 'format-1/data'}"
# Every source of randomness is on, and the batch divides evenly by no number of devices but 1 and 11.
TINY = [
    DATA,
    "--config.model.embedding_size=8",
    "--config.model.hidden_size=8",
    "--config.train.batch_size=11",
    "--config.train.dropout=0.2",
    "--config.train.teacher_forcing=0.7",
    "--config.train.warmup_steps=0",
    "--config.train.steps=30",
    "--config.train.save_every=5",
]


@pytest.fixture
def run(capsys):
    def call(workdir, *flags):
        capsys.readouterr()
        return train.main([f"--workdir={workdir}", *flags]), capsys.readouterr().err

    return call


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("unbroken")
    assert train.main([f"--workdir={workdir}", *TINY]) == 0
    return workdir


def start(workdir, **environment):
    command = [sys.executable, "-m", "sgcp_jax.train", f"--workdir={workdir}", *TINY]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment)


def weights(workdir):
    return np.concatenate([array.ravel() for array in jax.tree.leaves(read_weights(workdir, "latest")[1])])


def scalars(workdir):
    """TensorBoard's events: each has 8 bytes of length, 4 of checksum, its content and 4 more of checksum."""
    [path] = (workdir / "tensorboard").iterdir()
    data, found = path.read_bytes(), {}
    while data:
        end = 12 + int.from_bytes(data[:8], "little")
        event, data = Event.FromString(data[12:end]), data[end + 4 :]
        for value in event.summary.value:
            found.setdefault(value.tag, {})[event.step] = value.simple_value
    return found


def test_the_embedded_default_learns_and_logs(demo_run):
    logged = scalars(demo_run)
    assert logged["train/loss"][800] < logged["train/loss"][20] / 10
    assert {"train/gate_loss", "train/learning_rate", "val/token_loss"} < logged.keys()
    assert read_weights(demo_run, "best")[0] == min(logged["val/loss"], key=logged["val/loss"].get)
    assert read_weights(demo_run, "latest")[0] == 800


def test_a_killed_run_resumes_to_the_same_weights(unbroken, tmp_path, run):
    with start(tmp_path) as process:
        next(line for line in process.stderr if line.startswith("step 10:"))
        process.send_signal(signal.SIGKILL)
    status, messages = run(tmp_path, *TINY)
    assert status == 0 and "resumed from step" in messages and "step 30:" in messages
    np.testing.assert_array_equal(weights(tmp_path), weights(unbroken))


@pytest.mark.parity
def test_eight_devices_against_one(unbroken, tmp_path):
    with start(tmp_path, JAX_NUM_CPU_DEVICES="8") as process:
        assert "on 8 cpu device(s)" in process.stderr.read()
    assert process.returncode == 0
    np.testing.assert_allclose(weights(tmp_path), weights(unbroken), rtol=0, atol=1e-4)
    for name in ("train/loss", "val/loss"):
        assert scalars(tmp_path)[name] == pytest.approx(scalars(unbroken)[name], rel=1e-5)


def test_the_best_checkpoint_outlasts_worse_ones_and_restarts(tmp_path):
    for step, loss in enumerate([3.0, 1.0, 2.0, 1.5], 1):
        params = {"w": np.full(2, float(step))}
        Checkpoints(tmp_path).save(TrainState(step, params, params), {"loss": loss})
    assert [read_weights(tmp_path, which)[1]["w"][0] for which in ("best", "latest")] == [2, 4]


def test_a_used_folder_is_kept_for_its_own_run(unbroken, tmp_path, run):
    workdir = Path(shutil.copytree(unbroken, tmp_path / "run"))
    for flags, message in [
        ([*TINY, "--config.model.encoder_layers=2"], "encoder_layers was 1 and is now 2"),
        (TINY[1:], "other data"),
    ]:
        status, messages = run(workdir, *flags)
        assert status == 2 and message in messages
    with locked(workdir):
        assert "another process is writing" in run(workdir, *TINY)[1]
    assert "holds other files" in run(tmp_path, *TINY)[1]
    assert "nothing left to do" in run(workdir, *TINY)[1]
    np.testing.assert_array_equal(weights(workdir), weights(unbroken))


def test_fine_tuning_starts_from_the_export_and_keeps_its_vocabulary(demo_model, tmp_path, run, sgcp):
    flags = ["--config.train.steps=2", "--config.train.learning_rate=1e-4", "--config.data.least_height=3"]
    assert run(tmp_path / "run", DATA, f"--init-from={demo_model}", "--config.model.hidden_size=8", *flags)[0] == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0
    (before, old), (after, new) = read_model(demo_model), read_model(tmp_path / "model")
    assert (after.files, after.settings["least_height"]) == (before.files, 1)
    assert 0 < max(jax.tree.leaves(jax.tree.map(lambda a, b: np.abs(a - b).max(), old, new))) < 1e-3


def test_the_released_wiring_trains_exports_and_writes_only_text(tmp_path, run, sgcp):
    flags = [
        "--config.model.wiring=released",
        "--config.model.tie_embeddings=false",
        "--config.train.steps=2",
    ]
    assert run(tmp_path / "run", *TINY[:3], *flags)[0] == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0
    result = Paraphraser.load(tmp_path / "model").paraphrase("the dog saw it", template="(S (NP) (VP))", n=40)
    assert len(result) > 1 and not any("<" in item.text for item in result)


def test_a_loss_that_is_not_finite_is_never_saved(tmp_path, run):
    status, messages = run(tmp_path, *TINY[:3], "--config.train.learning_rate=1e38", "--config.train.steps=9")
    assert status == 1 and "is nan at step" in messages
    with pytest.raises(InputError, match="no whole checkpoint yet"):
        read_weights(tmp_path, "best")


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
        ("--config.model.wiring=other", "paper or released"),
        ("--config=absent.py", "absent.py is not a file"),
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
    jax.tree.map(np.testing.assert_array_equal, read_model(tmp_path / "half")[1], halved)
    assert "already holds" in sgcp("export", demo_run, "--out", demo_model)[2]
    assert "not a whole training run" in sgcp("export", demo_model, "--out", tmp_path / "new")[2]

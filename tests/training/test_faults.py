"""What a preemptible machine does to a run."""

import resource
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from sgcp_jax import InputError
from sgcp_jax.runtime.folders import locked
from sgcp_jax.training.checkpoints import Checkpoints, read_weights
from sgcp_jax.training.steps import TrainState
from tests.conftest import train_demo
from tests.training.runs import TINY, finish, start, weights


@pytest.fixture
def used(unbroken, tmp_path):
    return Path(shutil.copytree(unbroken, tmp_path / "run"))


def test_the_embedded_default_resumes_to_the_same_weights(demo_run, tmp_path):
    workdir = shutil.copytree(demo_run, tmp_path / "run")
    shutil.rmtree(workdir / "checkpoints/latest/800")
    messages = train_demo(workdir)
    assert "resumed from step 700" in messages and "step 800:" in messages
    np.testing.assert_array_equal(weights(workdir), weights(demo_run))


def test_kills_at_each_stage_of_a_save(unbroken, tmp_path, run):
    for action, ending, resumed in [
        ("os.rename", "run.json.tmp", None),  # Before the folder has its manifest.
        (
            "os.mkdir",
            "latest/10.unfinished/optimizer.orbax-checkpoint-tmp",
            None,
        ),  # Half is written.
        ("os.rename", "latest/15.unfinished", 5),  # The best checkpoint is saved, and the latest not quite.
        ("shutil.rmtree", "latest/10.old.unfinished", 10),  # An old one is being deleted.
    ]:
        status, messages = finish(start(tmp_path, signal_at=(signal.SIGKILL.value, action, ending)))
        assert status == -signal.SIGKILL, messages
        assert f"resumed from step {resumed}\n" in messages if resumed else "resumed" not in messages
    status, messages = run(tmp_path, *TINY)
    assert status == 0 and "resumed from step 20" in messages and "damaged" not in messages
    np.testing.assert_array_equal(weights(tmp_path), weights(unbroken))
    assert read_weights(tmp_path, "best")[0] == read_weights(unbroken, "best")[0]
    assert sorted(path.name for path in tmp_path.glob("checkpoints/latest/*")) == ["25", "30"]


def test_sigterm_saves_and_exits(unbroken, tmp_path, run):
    status, messages = finish(start(tmp_path, signal_at=(signal.SIGTERM.value, "os.rename", "latest/10.unfinished")))
    assert status == 143 and "saved step 11" in messages
    assert "resumed from step 11" in run(tmp_path, *TINY)[1]
    np.testing.assert_array_equal(weights(tmp_path), weights(unbroken))


def flip_a_bit(checkpoint):
    largest = max((path for path in checkpoint.glob("params/**/d/*")), key=lambda path: path.stat().st_size)
    content = bytearray(largest.read_bytes())
    content[len(content) // 2] ^= 1
    largest.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda checkpoint: shutil.rmtree(checkpoint / "optimizer"),
        lambda checkpoint: (checkpoint / "checkpoint.json").write_text("{"),
    ],
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(unbroken, used, run, damage):
    damage(used / "checkpoints/latest/30")
    assert read_weights(used, "latest")[0] == 25
    status, messages = run(used, *TINY)
    assert status == 0 and "resumed from step 25" in messages
    assert "warning: the latest checkpoint, of step 30, is damaged" in messages
    assert (used / "checkpoints/latest/30.damaged").is_dir()
    np.testing.assert_array_equal(weights(used), weights(unbroken))


def test_a_run_with_only_damaged_checkpoints_does_not_start_over(used, run):
    for checkpoint in used.glob("checkpoints/latest/*"):
        flip_a_bit(checkpoint)
    for _ in range(2):
        status, messages = run(used, *TINY)
        assert status == 2 and "every checkpoint" in messages


def test_a_full_disk_leaves_the_last_checkpoint_whole(unbroken, used, run):
    shutil.rmtree(used / "checkpoints/latest/30")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with start(used) as process:
        next(line for line in process.stderr if line.startswith("training "))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (2000, before[1]))  # Logs fit, and weights do not.
        messages = process.stderr.read()
    assert process.returncode == 1 and "error: step 30 is not saved" in messages and "Traceback" not in messages
    assert [path.name for path in used.glob("checkpoints/latest/*")] == ["25"]
    assert "resumed from step 25" in run(used, *TINY)[1]
    np.testing.assert_array_equal(weights(used), weights(unbroken))


def test_a_loss_that_is_not_finite_is_never_saved(tmp_path, run):
    status, messages = run(tmp_path, *TINY[:3], "--config.train.learning_rate=1e38", "--config.train.steps=9")
    assert status == 1 and "the loss is nan at step 2" in messages
    with pytest.raises(InputError, match="no whole checkpoint yet"):
        read_weights(tmp_path, "best")


def test_nor_are_weights_that_have_just_overflowed(tmp_path):
    with pytest.raises(FloatingPointError, match="not finite after step 3"):
        Checkpoints(tmp_path).save(TrainState(3, {"w": np.ones(2)}, {"w": np.array([1, np.inf])}), None)
    assert not list(tmp_path.iterdir())


def test_a_used_folder_is_kept_for_its_own_run(unbroken, used, tmp_path, run):
    for flags, message in [
        ([*TINY, "--config.model.encoder_layers=2"], "encoder_layers was 1 and is now 2"),
        (TINY[1:], "other data"),
    ]:
        status, messages = run(used, *flags)
        assert status == 2 and message in messages
    with locked(used):
        status, messages = finish(start(used))
    assert status == 2 and "another process is writing" in messages
    assert "holds other files" in run(tmp_path, *TINY)[1]
    assert "nothing left to do" in run(used, *TINY)[1]
    np.testing.assert_array_equal(weights(used), weights(unbroken))

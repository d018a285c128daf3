"""Each launch script, from its flags to the end of training."""

import os
import shlex
import signal

import pytest

from tests.launch.conftest import FLAGS

AWKWARD = [
    "--config.data.buckets=(12, 24)",
    '--a=it\'s  "so"',
    "--b=$(touch $WORLD/expanded) `touch $WORLD/expanded`; $HOME",
    "--c=\\' \\\\ & * ~ ! é\nline\n",
    "",
]


@pytest.mark.parametrize(
    ("name", "flags", "shown"),
    [
        ("tpu.sh", FLAGS, "--version=v2-alpha-tpuv6e"),
        ("gpu.sh", FLAGS, "sgcp_jax.train"),
        ("slurm.sh", FLAGS, "sbatch"),
        ("install.sh", ["tpu"], ".[tpu,gcs]"),
        ("install.sh", ["cuda13"], ".[cuda13,gcs]"),
    ],
)
def test_a_dry_run_prints_commands_and_does_nothing(world, name, flags, shown):
    before = set(world.folder.rglob("*"))
    assert world.run(name, [*flags, "--dry-run"]) == 0
    assert shown in shlex.split(world.out)
    assert set(world.folder.rglob("*")) == before


@pytest.mark.parametrize("name", ["tpu.sh", "gpu.sh", "slurm.sh"])
def test_help_gives_an_example(world, name):
    assert world.run(name, ["--help"]) == 0
    assert f"launch/{name} [--dry-run]" in world.out


@pytest.mark.parametrize(
    ("name", "flags", "env", "message"),
    [
        ("tpu.sh", [], {}, "--workdir=DIR is required"),
        ("tpu.sh", ["--workdir", "gs://a/b"], {}, "--workdir=VALUE"),
        ("tpu.sh", ["--workdir=runs/a"], {}, "gs://"),
        ("tpu.sh", [*FLAGS, "--data=runs/a"], {}, "gs://"),
        ("tpu.sh", [*FLAGS, "--config=configs/missing.py"], {}, "a file in configs/"),
        ("tpu.sh", [*FLAGS, "--config=missing"], {}, "a file in configs/"),
        ("tpu.sh", [*FLAGS, "--dry_run"], {}, "--dry-run"),
        ("tpu.sh", FLAGS, {"ZONE": ""}, "set ZONE"),
        ("tpu.sh", FLAGS, {"TPU_NAME": "My TPU"}, "set TPU_NAME"),
        ("tpu.sh", FLAGS, {"ACCELERATOR_TYPE": "v9-8"}, "RUNTIME_VERSION"),
        ("tpu.sh", FLAGS, {"KEEP": "yes"}, "KEEP"),
        ("tpu.sh", FLAGS, {"POLL_SECONDS": "1m"}, "POLL_SECONDS"),
        ("tpu.sh", FLAGS, {"TPU_QUEUE": "yes"}, "TPU_QUEUE"),
        ("tpu.sh", FLAGS, {"AUTOCHECKPOINT": "no"}, "AUTOCHECKPOINT"),
        ("tpu.sh", FLAGS, {"MAX_WAIT_MINUTES": "3h"}, "MAX_WAIT_MINUTES"),
        ("gpu.sh", FLAGS, {"CUDA_EXTRA": "13"}, "cuda or cuda13"),
        ("slurm.sh", FLAGS, {"CUDA_EXTRA": "tpu"}, "cuda or cuda13"),
        ("gpu.sh", FLAGS, {"NO_GPU": "1"}, "no GPU"),
        ("slurm.sh", FLAGS, {"NODES": "0"}, "NODES"),
        ("install.sh", ["rocm"], {}, "usage"),
        ("slurm_job.sh", [], {}, "slurm.sh"),
        ("tpu_worker.sh", [], {}, "tpu.sh"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_is_done(world, name, flags, env, message):
    assert world.run(name, flags, **env) == 2
    assert message in world.err
    harmless_calls = ["nvidia-smi -L"] if "NO_GPU" in env else []
    assert world.lines("calls") == harmless_calls


@pytest.mark.parametrize(("name", "tool"), [("tpu.sh", "gcloud"), ("slurm.sh", "sbatch")])
def test_a_missing_tool_is_named(world, name, tool):
    (world.folder / "bin" / tool).unlink()
    assert world.run(name) == 2
    assert f"{tool} is not on PATH" in world.err


@pytest.mark.parametrize(
    ("name", "host", "platforms", "added"),
    [
        ("tpu.sh", "worker1", "tpu,cpu", ["--coordinator=auto"]),
        ("gpu.sh", "host", "cuda,cpu", []),
        ("slurm.sh", "host", "cuda,cpu", ["--coordinator=auto"]),
    ],
)
def test_flags_arrive_as_text(world, name, host, platforms, added):
    assert world.run(name, FLAGS + AWKWARD) == 0
    assert world.arguments(host) == [platforms, "-m", "sgcp_jax.train", *added, *FLAGS, *AWKWARD]
    assert not (world.folder / "expanded").exists()


def test_a_tpu_is_created_installed_on_and_deleted(world):
    assert world.run("tpu.sh", CREATE_FLAGS="--spot --network=mine", TPU_QUEUE="0", AUTOCHECKPOINT="0") == 0
    assert world.lifecycle == ["create", "delete"]
    assert world.lines("calls", "create pod --accelerator-type=v6e-16 --version=v2-alpha-tpuv6e --spot --network=mine")
    for step in ("--target build/uv uv==", "--python 3.12", "--editable .[tpu,gcs]"):
        assert len(world.lines("calls", step)) == 2
    assert sorted(world.lines("starts")) == ["worker0", "worker1"]
    assert "billed" not in world.err
    assert not list(world.folder.glob("sgcp.*"))


@pytest.mark.parametrize("state", ["PREEMPTED", "TERMINATED"])
def test_a_preempted_tpu_is_replaced_even_if_its_workers_crash_first(world, state):
    world.script(worker0=[state], worker1=[134], create=["ok", "fail"])
    assert world.run("tpu.sh") == 0
    assert world.lifecycle == ["create", "delete", "create", "create", "delete"]
    assert world.starts == 4


@pytest.mark.parametrize("outcome", [143, "reboot"])
def test_an_interrupted_run_resumes_on_the_same_tpu(world, outcome):
    world.script(worker0=[1], worker1=[outcome])
    assert world.run("tpu.sh") == 0
    assert (world.lifecycle, world.starts) == (["create", "delete"], 4)


@pytest.mark.parametrize(("first", "second", "status"), [(0, 1, 1), (134, 2, 2), (137, 0, 1)])
def test_a_failure_is_shown_and_not_retried(world, first, second, status):
    world.script(worker0=[first], worker1=[second])
    assert world.run("tpu.sh") == status
    assert (world.lifecycle, world.starts) == (["create", "delete"], 2)
    assert {"worker0: log of worker0", "worker1: log of worker1"} <= set(world.err.splitlines())


def test_restarts_are_limited(world):
    world.script(worker0=[143] * 3)
    assert world.run("tpu.sh", MAX_STARTS="2") == 1
    assert (world.has_tpu, world.starts) == (False, 4)


def test_a_tpu_that_cannot_be_installed_on_is_deleted(world):
    assert world.run("tpu.sh", BROKEN_INSTALL="1", MAX_FAILURES="2") == 1
    assert (world.lifecycle, world.starts) == (["create", "delete"], 0)


def test_a_kept_tpu_has_the_configs_and_takes_a_new_run(world):
    world.script(worker0=[1])
    assert world.run("tpu.sh", KEEP="1") == 1
    assert "tpu-vm delete pod --zone=zone-a" in world.err
    assert (world.folder / "tpu/worker1/.sgcp-launch/code/configs/mine.py").exists()
    assert world.run("tpu.sh") == 0
    assert (world.lifecycle, world.starts) == (["create", "delete"], 4)


@pytest.mark.parametrize(("state", "status"), [("READY", 0), ("PREEMPTED", 1), ("STOPPED", 2)])
def test_a_tpu_made_elsewhere_is_never_deleted(world, state, status):
    world.add_tpu(state)
    assert world.run("tpu.sh") == status
    assert world.lifecycle == []


def test_a_gcloud_that_does_not_work_is_reported_at_once(world):
    world.script(list=["fail"])
    assert world.run("tpu.sh") == 2
    assert "your login" in world.err
    assert world.lifecycle == []


def test_a_failed_deletion_is_reported(world):
    world.script(delete=["fail"])
    assert world.run("tpu.sh") == 0
    assert "may still be billed" in world.err


def test_a_command_that_gcloud_repeats_starts_one_run(world):
    assert world.run("tpu.sh", SSH_REPEATS="1") == 0
    assert world.starts == 2


def test_a_run_outlives_a_lost_connection_and_is_picked_up_again(world):
    world.script(worker0=["hold"], worker1=["hold"], ssh=["ok"] * 4 + ["fail"], list=["ok"] * 6 + ["fail"])
    assert world.run("tpu.sh", MAX_FAILURES="2") == 1
    assert world.has_tpu and "may still be billed" in world.err

    assert world.run("tpu.sh", [*FLAGS, "--config.train.steps=5"]) == 2
    assert "busy" in world.err

    polls = len(world.lines("calls", " status;"))
    process = world.start("tpu.sh")
    world.wait_for(polls + 2, "calls", " status;")
    world.release()
    assert process.wait(30) == 0
    assert (world.lifecycle, world.starts) == (["create", "delete"], 2)


def test_a_tpu_that_the_user_deletes_is_not_made_again(world):
    world.script(worker0=["hold"], worker1=["hold"])
    process = world.start("tpu.sh")
    world.wait_for(2, "starts")
    (world.folder / "tpu").rename(world.folder / "deleted")
    assert process.wait(30) == 1
    assert world.lifecycle == ["create"]


def test_stopping_the_launcher_leaves_the_run_and_says_so(world):
    world.script(worker0=["hold"], worker1=["hold"])
    process = world.start("tpu.sh")
    world.wait_for(2, "calls", " status;")
    process.terminate()
    assert "may still be billed" in process.communicate(timeout=30)[1]
    assert world.has_tpu and not (world.folder / "saved").exists()


def test_a_gpu_host_refuses_a_second_run_and_saves_on_sigterm(world):
    world.script(host=["hold"])
    process = world.start("gpu.sh")
    world.wait_for(1, "starts")
    assert world.run("gpu.sh") == 2
    assert "already writing gs://bucket/run" in world.err
    process.terminate()
    assert process.wait(30) == 143
    assert (world.folder / "saved").exists()
    assert world.run("gpu.sh") == 0
    assert len(world.lines("calls", "uv venv")) == 1


@pytest.mark.parametrize("name", ["gpu.sh", "slurm.sh"])
@pytest.mark.parametrize(("env", "extra"), [({"DRIVER": "525.60.13"}, "cuda"), ({"CUDA_EXTRA": "cuda13"}, "cuda13")])
def test_each_cuda_has_its_own_installation(world, name, env, extra):
    assert world.run(name, **env) == 0
    assert world.lines(
        "calls", f"--python build/{extra}/bin/python --constraints requirements.txt --editable .[{extra},"
    )
    assert [folder.parent.name for folder in world.checkout.glob("build/cuda*/bin")] == [extra]
    assert world.starts == 1


def test_cuda_13_is_not_installed_for_an_older_driver(world):
    assert world.run("gpu.sh", CUDA_EXTRA="cuda13", DRIVER="575.57.08") == 2
    assert "driver 580 or later, not 575.57.08" in world.err
    assert not world.lines("calls", "uv")


def test_slurm_gets_a_task_for_each_gpu_and_a_name_for_each_work_folder(world):
    def submitted(workdir):
        settings = {"NODES": "2", "GPUS_PER_NODE": "4", "SBATCH_FLAGS": "--time=60 --partition=gpu"}
        assert world.run("slurm.sh", ["--dry-run", f"--workdir={workdir}"], **settings) == 0
        return {word for word in shlex.split(world.out) if not word.startswith("--workdir")}

    wanted = "--nodes=2 --gpus-per-node=4 --ntasks-per-node=4 --time=60 --signal=TERM@300 --dependency=singleton"
    assert set(wanted.split()) <= submitted("a")
    assert submitted("a") == submitted(f"{world.folder}/a/") != submitted("b")


@pytest.mark.parametrize(
    ("env", "requeued"), [({}, True), ({"JOB_STATE": "COMPLETING"}, False), ({"SLURM_RESTART_COUNT": "19"}, False)]
)
def test_slurm_requeues_after_sigterm_unless_cancelled_or_out_of_starts(world, env, requeued):
    world.script(host=["hold"])
    process = world.start("slurm.sh", **env)
    world.wait_for(1, "starts")
    if "JOB_STATE" in env:  # scancel signals the batch script too.
        process.terminate()
    os.kill(int(world.lines("task")[0]), signal.SIGTERM)
    assert process.wait(30) == 143
    assert (world.folder / "saved").exists()
    assert world.lines("calls", "scontrol") == ["scontrol requeue 7"] * requeued


@pytest.mark.parametrize("status", [0, 1, 2])
def test_slurm_does_not_requeue_a_run_that_ended(world, status):
    world.script(host=[status])
    assert world.run("slurm.sh") == status
    assert not world.lines("calls", "scontrol")


def test_a_tpu_takes_a_config_by_its_name(world):
    assert world.run("tpu.sh", ["--dry-run", *FLAGS, "--config=mine"]) == 0

"""How `tpu.sh` gets a TPU and keeps it: the queue, maintenance, odd states and the ssh agent."""

import re
import shlex

import pytest

from sgcp_jax.training.settings import read_config
from tests.launch.conftest import FLAGS, ROOT

SPOT = {"CREATE_FLAGS": "--spot"}
WAITING = "WAITING_FOR_RESOURCES"
LIMITS = {"MAX_FAILURES": "2", "MAX_WAIT_MINUTES": "2"}  # Each check stands for a minute.


def test_spot_capacity_is_waited_for_beyond_every_limit(world):
    world.script(request_states=["ACCEPTED", *[WAITING] * 5, "PROVISIONING"])
    assert world.run("tpu.sh", CREATE_FLAGS="--network=mine --spot", **LIMITS) == 0
    assert (world.lifecycle, world.starts, world.has_request) == (["queue", "unqueue"], 2, False)
    [call] = world.lines("calls", "create")
    assert {"alpha", "--autocheckpoint-enabled", "--spot", "--network=mine"} <= set(call.split())
    assert "queued until there is capacity" in world.err and "billed" not in world.err


@pytest.mark.parametrize(
    ("env", "command"),
    [
        ({}, "tpu-vm"),
        (SPOT, "queued-resources"),
        ({"TPU_QUEUE": "1"}, "queued-resources"),
        ({"CREATE_FLAGS": "--preemptible"}, "tpu-vm"),
        ({"CREATE_FLAGS": "--spot --queue-count=2"}, "tpu-vm"),
    ],
)
def test_spot_is_queued_for_unless_a_flag_forbids_it_and_sigterm_is_always_asked_for(world, env, command):
    assert world.run("tpu.sh", [*FLAGS, "--dry-run"], **env) == 0
    creation, *_, deletion = world.out.splitlines()
    assert creation.startswith(f"gcloud alpha compute tpus {command} create pod ")
    assert "--autocheckpoint-enabled" in creation
    assert ("--provisioning-model=spot" in creation) == (env == SPOT)
    assert deletion.startswith(f"gcloud compute tpus {command} delete pod ")


def test_a_gcloud_without_alpha_trains_and_says_what_is_lost(world):
    assert world.run("tpu.sh", NO_ALPHA="1", **SPOT) == 0
    assert "will not save before maintenance" in world.err
    assert world.starts == 2


@pytest.mark.parametrize("outcome", ["PREEMPTED", "SUSPENDED/SERVICE"])
def test_a_preempted_request_is_made_again(world, outcome):
    world.script(worker0=[outcome], worker1=[134])
    assert world.run("tpu.sh", **SPOT) == 0
    assert (world.lifecycle, world.starts) == (["queue", "unqueue"] * 2, 4)


def test_a_queued_tpu_that_the_user_deletes_is_not_made_again(world):
    world.script(worker0=["SUSPENDED/USER"], worker1=[134])
    assert world.run("tpu.sh", **SPOT) == 1
    assert "deleted during the run" in world.err
    assert (world.lifecycle, world.has_request) == (["queue", "unqueue"], False)


@pytest.mark.parametrize(("label", "status", "events"), [("sgcp", 0, ["unqueue", "queue", "unqueue"]), ("", 1, [])])
def test_an_old_request_is_replaced_only_if_it_was_made_here(world, label, status, events):
    (world.folder / "request").mkdir()
    world.script(**{"request/state": ["SUSPENDED/USER"], "request/label": [label]})
    assert world.run("tpu.sh", **SPOT) == status
    assert world.lifecycle == events


@pytest.mark.parametrize(("flags", "requests"), [("--spot", 2), ("--spot --valid-until-duration=6h", 1)])
def test_a_failed_request_is_explained_and_tried_again_within_the_limits(world, flags, requests):
    world.script(request_states=["FAILED"] * 3)
    assert world.run("tpu.sh", CREATE_FLAGS=flags, **LIMITS) == 1
    assert "no quota left" in world.err
    assert (world.lifecycle, world.has_request) == (["queue", "unqueue"] * requests, False)


def test_a_request_outlives_the_launcher_which_says_so_and_is_picked_up_again(world):
    world.script(request_states=[WAITING] * 1000)
    process = world.start("tpu.sh", **SPOT)
    world.wait_for(3, "calls", "queued-resources list")
    process.terminate()
    assert "queued-resources delete pod --force --zone=zone-a" in process.communicate(timeout=30)[1]
    world.script(request_states=[WAITING])
    assert world.run("tpu.sh", KEEP="1", **SPOT) == 0
    assert world.run("tpu.sh") == 0  # The TPU itself says that it has a request.
    assert (world.lifecycle, world.has_request) == (["queue", "unqueue"], False)


def test_a_spot_tpu_without_a_request_is_picked_up_and_deleted(world):
    world.add_tpu("READY", "sgcp")
    assert world.run("tpu.sh", **SPOT) == 0
    assert (world.lifecycle, world.has_tpu) == (["delete"], False)


def test_a_run_that_maintenance_ends_is_resumed(world):
    world.script(worker0=["maintenance"], maintenance=["READY/UNHEALTHY_MAINTENANCE"] * 4)
    assert world.run("tpu.sh", MAX_FAILURES="1") == 0
    assert (world.lifecycle, world.starts) == (["create", "delete"], 4)


def test_a_tpu_that_could_not_be_repaired_is_replaced(world):
    world.add_tpu("UNKNOWN", "sgcp")
    world.script(**{"tpu/passing": ["REPAIRING"] * 2})
    assert world.run("tpu.sh") == 0
    assert world.lifecycle == ["delete", "create", "delete"]


@pytest.mark.parametrize(
    ("state", "message"),
    [("HIDDEN", "state 'HIDDEN' failed (2 of 2)"), ("", "state '' failed"), ("REPAIRING", "REPAIRING after 2 minutes")],
)
def test_no_other_state_is_waited_on_for_ever(world, state, message):
    world.add_tpu(state, "sgcp")
    assert world.run("tpu.sh", **LIMITS) == 1
    assert message in world.err and "may still be billed" in world.err
    assert world.lifecycle == []


def test_the_command_to_follow_a_run_reads_every_worker(world):
    assert world.run("tpu.sh", KEEP="1") == 0
    [command] = re.findall("To follow it: (.*)", world.err)
    words = shlex.split(command)
    assert "--worker=all" in words
    log = words[-1].removeprefix("--command=tail -f ")
    assert world.lines(f"tpu/worker1/{log}") == ["log of worker1"]


@pytest.mark.parametrize(
    ("accelerator", "key", "held", "remedy"),
    [
        ("v6e-16", "locked", "", 'eval "$(ssh-agent)" && ssh-add'),
        ("v4-32", "open", "other", "agent: ssh-add"),
        ("v6e-16", None, "other", "ssh-keygen -f"),
        ("v6e-16", "locked", "locked", None),
        ("v6e-16", "open", "", None),
        ("v5litepod-8", "locked", "other", None),
    ],
)
def test_a_slice_that_ssh_could_not_reach_is_not_created(world, accelerator, key, held, remedy):
    (world.folder / "host/.ssh").mkdir(parents=True)
    if key:
        world.script(**{"host/.ssh/google_compute_engine": [key]})
    world.script(list=["fail"])  # This ends a launch that gets past the check.
    assert world.run("tpu.sh", ACCELERATOR_TYPE=accelerator, AGENT_HOLDS=held) == 2
    assert (remedy or "your login") in world.err
    assert len(world.lines("calls", "gcloud")) == (0 if remedy else 1)


def test_the_manuals_examples_give_each_chip_enough_rows():
    manual = (ROOT / "docs/launch.md").read_text().replace("\\\n", "")
    examples = re.findall(r"ACCELERATOR_TYPE=v6e-(\d+) .*launch/tpu.sh +--config=(\S+)(.*)", manual)
    assert len(examples) == manual.count("ACCELERATOR_TYPE=") > 0
    for chips, name, flags in examples:
        config = read_config(name, [flag for flag in flags.split() if flag.startswith("--config.")])
        assert config.train.batch_size / int(chips) >= 32

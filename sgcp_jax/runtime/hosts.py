"""Joins the processes of a job, one or more to a host, and keeps them in agreement. A lone process is a job too."""

import collections
import contextlib
import json
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from sgcp_jax.errors import InputError

_T = TypeVar("_T")
_SHARED_ERRORS = (InputError, BrokenPipeError, OSError, FloatingPointError)
_SHUTDOWN_SECONDS = 60  # How long a process that has failed alone waits for the others.


def join(coordinator: str, count: int | None, index: int | None, *, preemptible: bool) -> None:
    """Call it before JAX is used. `auto` asks the cluster for all three.

    With `preemptible`, SIGTERM ends no process, and only shows in `stop_requests`.
    """
    if index == 0 and coordinator != "auto":
        _check_port(int(coordinator.rpartition(":")[2]))
    _keep_output_for_results()
    jax.config.update("jax_enable_preemption_service", preemptible)
    try:
        jax.distributed.initialize(
            None if coordinator == "auto" else coordinator,
            count,
            index,
            cluster_detection_method=None if coordinator == "auto" else "deactivate",
            shutdown_timeout_seconds=_SHUTDOWN_SECONDS,
        )
    except ValueError as error:
        raise InputError(
            f"--coordinator={coordinator}: found no cluster to join ({error}) Give --coordinator=HOST:PORT, "
            "--num-processes and --process-id."
        ) from None
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # An orderly exit would wait for the others, and then abort.
    counts = collections.Counter(device.process_index for device in jax.devices())
    if len(set(counts.values())) > 1:
        raise InputError(
            f"the processes have {list(counts.values())} devices. Give each the same number (on CPUs, with "
            "JAX_NUM_CPU_DEVICES)."
        )
    if jax.default_backend() == "cpu":  # A cached program and a fresh one can wait for each other for ever.
        jax.config.update("jax_enable_compilation_cache", False)
    _connect()
    if not is_first():
        logging.getLogger("sgcp_jax").setLevel(logging.ERROR)


def _check_port(port: int) -> None:
    """JAX can crash if it cannot listen there."""
    try:
        socket.create_server(("", port)).close()
    except OSError as error:
        raise InputError(
            f"--coordinator: cannot listen on port {port} ({os.strerror(error.errno or 0)}). Stop the earlier job, or "
            "name another port."
        ) from None


def _connect() -> None:
    """The first exchange within each group of devices gives up on a process that is 30 seconds late."""
    gather(None)
    mesh = jax.sharding.Mesh(jax.devices(), "all")
    ones = np.ones(jax.local_device_count(), np.float32)
    spread = jax.make_array_from_process_local_data(jax.NamedSharding(mesh, jax.P("all")), ones)
    jax.jit(jax.numpy.sum, out_shardings=jax.NamedSharding(mesh, jax.P()))(spread).block_until_ready()


def _keep_output_for_results() -> None:
    """Gloo, which connects CPUs, reports on standard output. From here on only Python's own writes go there."""
    sys.stdout.flush()
    sys.stdout = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(2, 1)


def is_first() -> bool:
    """Whether this is the process that writes files and results."""
    return jax.process_index() == 0


def share(count: int) -> range:
    """This process's part of `range(count)`."""
    index, processes = jax.process_index(), jax.process_count()
    return range(count * index // processes, count * (index + 1) // processes)


def gather(value: Any) -> list[Any]:
    """Every process's value, in their order. Among several processes the values travel as JSON."""
    if jax.process_count() == 1:
        return [value]
    encoded = json.dumps(value).encode()
    longest = int(multihost_utils.process_allgather(np.int32(len(encoded))).max())
    padded = encoded.ljust(1 << max(10, longest.bit_length()))  # Each size is compiled.
    return [json.loads(row.tobytes()) for row in multihost_utils.process_allgather(np.frombuffer(padded, np.uint8))]


def from_first(arrays: _T) -> _T:
    """The first process's arrays. The others give arrays of the same shapes."""
    if jax.process_count() == 1:
        return arrays
    return jax.tree.map(multihost_utils.broadcast_one_to_all, arrays)  # Singly, as each takes a copy on every device.


@contextlib.contextmanager
def together() -> Iterator[None]:
    """Every process runs the block. If it fails in one, it fails in all, so that none is left waiting."""
    try:
        yield
    except _SHARED_ERRORS as error:
        gather([[isinstance(error, kind) for kind in _SHARED_ERRORS].index(True), str(error)])
        raise
    for index, failure in enumerate(gather(None)):
        if failure is not None:
            raise _SHARED_ERRORS[failure[0]](f"in process {index}: {failure[1]}")


@contextlib.contextmanager
def stop_requests() -> Iterator[Callable[[int], bool]]:
    """Catches SIGTERM. Call the function with each step; it turns true at the same one in every process."""
    if jax.distributed.is_initialized():
        yield multihost_utils.reached_preemption_sync_point
        return
    received = []
    before = signal.signal(signal.SIGTERM, lambda *_: received.append(True))
    try:
        yield lambda _: bool(received)
    finally:
        signal.signal(signal.SIGTERM, before)

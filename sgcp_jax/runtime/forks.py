"""Refuses work in a process that was forked after JAX had started. A fork copies no threads, so JAX would hang."""

import os
import sys
from collections.abc import Collection
from pathlib import Path

from sgcp_jax.errors import InputError

_FORKED_WITHOUT_EXEC = 0x40  # Linux's PF_FORKNOEXEC, among the flags of a process.
_FLAGS_AFTER_NAME = 6  # Their place among the fields of /proc/self/stat that follow the program's name.


def check_not_forked() -> None:
    """Raises `InputError` if JAX cannot run in this process."""
    if _has_lost_threads:
        raise InputError(
            "this process was forked from one that had already loaded a model or used JAX, and would hang. Spawn the "
            "workers instead: call multiprocessing.set_start_method('spawn'), or for datasets.map, "
            "multiprocess.set_start_method('spawn', force=True). Or load the model only in the workers."
        )


def _started_backends() -> Collection[str]:
    """Returns the platforms that JAX has started. Its public functions would start them, or wait for a lock."""
    return getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", ())


def _note_fork() -> None:
    global _has_lost_threads
    _has_lost_threads = bool(_started_backends())


def _was_forked_before_import() -> bool:
    """Tells whether this is a forked process whose JAX lacks the threads that it started. Only Linux can tell."""
    if "cpu" not in _started_backends():
        return False
    try:
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
        thread_names = [path.read_bytes() for path in Path("/proc/self/task").glob("*/comm")]
    except OSError:
        return False
    is_forked = int(fields[_FLAGS_AFTER_NAME]) & _FORKED_WITHOUT_EXEC != 0
    return is_forked and not any(b"XLA" in name for name in thread_names)


_has_lost_threads = _was_forked_before_import()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)

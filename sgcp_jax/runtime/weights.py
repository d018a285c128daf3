"""Keeps a tree of arrays as an Orbax folder. It goes through host memory, so it is tied to no devices or hosts."""

import asyncio
import errno
import hashlib
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
import orbax.checkpoint as ocp

from sgcp_jax.runtime import interrupts


class _PatientHandler(ocp.type_handlers.NumpyHandler):
    """Lets every read end before it reports one that failed. Orbax would not, and each would then print a traceback."""

    async def deserialize(self, infos: Sequence[Any], args: Sequence[Any] | None = None) -> list[np.ndarray]:
        read = super().deserialize
        reads = [read([info], args and [args[index]]) for index, info in enumerate(infos)]
        arrays: list[np.ndarray] = []
        for outcome in await asyncio.gather(*reads, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            arrays += outcome
        return arrays


def save_arrays(folder: Path, arrays: Any) -> None:
    """Writes a tree of arrays to `folder`, in place of whatever is there."""
    arrays = jax.device_get(arrays)
    for leftover in folder.parent.glob(f"{folder.name}.orbax-checkpoint-tmp*"):  # From a kill. Orbax would warn of it.
        shutil.rmtree(leftover)
    _check_room(folder.parent, sum(array.nbytes for array in jax.tree.leaves(arrays)))
    try:
        with interrupts.postponed():
            _checkpointer().save(folder.absolute(), arrays, force=True)
    except ValueError as error:  # How TensorStore reports a failed write.
        cause, _, _ = str(error).partition(" [")
        raise OSError(f"cannot write {folder}: {cause}") from None
    for marker in folder.glob("commit_success.txt"):
        marker.write_text("")  # Orbax notes the folder's full path there, and folders get published.


def load_arrays(folder: Path, like: Any = None) -> Any:
    """Returns NumPy arrays in the structure of `like`, or else in dictionaries. A damaged folder may raise anything."""
    handlers = ocp.type_handlers.create_type_handler_registry(
        (np.ndarray, _PatientHandler()),
        (jax.Array, ocp.type_handlers.get_type_handler(jax.Array)),  # None is stored, but Orbax warns without it.
    )
    with interrupts.postponed():
        return _checkpointer(type_handler_registry=handlers).restore(folder.absolute(), item=like)


def digest(arrays: Any) -> str:
    """Returns a short text that differs between trees whose arrays hold different bytes."""
    content = b"".join(array.tobytes() for array in jax.tree.leaves(arrays))
    return hashlib.sha256(content).hexdigest()[:16]


def _check_room(folder: Path, size: int) -> None:
    """Refuses a full disk or quota. If Orbax meets one itself, its threads print a traceback for every array."""
    if not hasattr(os, "posix_fallocate"):
        return
    with tempfile.TemporaryFile(dir=folder) as file:
        try:
            os.posix_fallocate(file.fileno(), 0, size)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise OSError(f"no room for {size:,} bytes in {folder}: {error.strerror}") from None


def _checkpointer(**options: Any) -> ocp.Checkpointer:
    """Returns a checkpointer for this process alone, or Orbax would wait for the other processes of the job."""
    process = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(primary_host=process, active_processes={process})
    handler = ocp.PyTreeCheckpointHandler(multiprocessing_options=alone, **options)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)

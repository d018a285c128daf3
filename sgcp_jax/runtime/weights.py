"""A tree of arrays as an Orbax folder. It goes through host memory, so it is tied to no devices or hosts."""

import errno
import hashlib
import os
import tempfile
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp


def save_arrays(folder: Path, arrays: Any) -> None:
    arrays = jax.device_get(arrays)
    _check_room(folder.parent, sum(array.nbytes for array in jax.tree.leaves(arrays)))
    try:
        _checkpointer().save(folder.absolute(), arrays, force=True)
    except ValueError as error:  # How TensorStore reports a failed write.
        raise OSError(f"cannot write {folder}: {str(error).partition(' [')[0]}") from None
    for marker in folder.glob("commit_success.txt"):
        marker.write_text("")  # Orbax notes the folder's full path there, and folders get published.


def load_arrays(folder: Path, like: Any = None) -> Any:
    """NumPy arrays in the structure of `like`, or else in dictionaries. A damaged folder may raise anything."""
    return _checkpointer().restore(folder.absolute(), item=like)


def digest(arrays: Any) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in jax.tree.leaves(arrays))).hexdigest()[:16]


def _check_room(folder: Path, size: int) -> None:
    """If Orbax meets a full disk or quota itself, its threads print a traceback for every array."""
    if hasattr(os, "posix_fallocate"):
        with tempfile.TemporaryFile(dir=folder) as file:
            try:
                os.posix_fallocate(file.fileno(), 0, size)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    raise OSError(f"no room for {size:,} bytes in {folder}: {error.strerror}") from None


def _checkpointer() -> ocp.Checkpointer:
    this = jax.process_index()  # Or Orbax would wait for the other processes of the job.
    alone = ocp.options.MultiprocessingOptions(primary_host=this, active_processes={this})
    return ocp.Checkpointer(ocp.PyTreeCheckpointHandler(multiprocessing_options=alone), multiprocessing_options=alone)

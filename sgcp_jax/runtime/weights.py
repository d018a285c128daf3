"""A tree of arrays as an Orbax folder. It goes through host memory, so it is tied to no devices or hosts."""

from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp


def save_arrays(folder: Path, arrays: Any) -> None:
    try:
        _checkpointer().save(folder.absolute(), jax.device_get(arrays), force=True)
    except ValueError as error:  # How TensorStore reports a full disk.
        raise OSError(f"cannot write {folder}: {str(error).partition(' [')[0]}") from None
    for marker in folder.glob("commit_success.txt"):
        marker.write_text("")  # Orbax notes the folder's full path there, and folders get published.


def load_arrays(folder: Path, like: Any = None) -> Any:
    """NumPy arrays in the structure of `like`, or else in dictionaries. A damaged folder may raise anything."""
    return _checkpointer().restore(folder.absolute(), item=like)


def _checkpointer() -> ocp.Checkpointer:
    this = jax.process_index()  # Or Orbax would wait for the other processes of the job.
    alone = ocp.options.MultiprocessingOptions(primary_host=this, active_processes={this})
    return ocp.Checkpointer(ocp.PyTreeCheckpointHandler(multiprocessing_options=alone), multiprocessing_options=alone)

"""A run's work folder: what is being trained, and its latest and best checkpoints."""

import json
import logging
import math
from pathlib import Path
from typing import Any

import jax
import orbax.checkpoint as ocp
from ml_collections import ConfigDict

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.folders import FolderFormat
from sgcp_jax.runtime.model_folder import Description
from sgcp_jax.training.settings import flat
from sgcp_jax.training.steps import TrainState
from sgcp_jax.training.task import Task

FORMAT = FolderFormat("training run", "run.json", version=1, made_by="python -m sgcp_jax.train")

_log = logging.getLogger(__name__)
_CHECKPOINTS = "checkpoints"


def record_run(workdir: Path, task: Task, config: ConfigDict) -> None:
    """Notes what `workdir` trains. A used folder must be of the same model and data, and may change the rest."""
    if FORMAT.holds(workdir) and (_newest(workdir, "latest") or _newest(workdir, "best")):
        manifest = FORMAT.read(workdir)
        model_changes = _changes(manifest["settings"], task.description.settings)
        same_files = Description.read(workdir, FORMAT).files == task.description.files
        if manifest["data"] != task.data_fingerprint:
            conflict = "other data"
        else:
            conflict = model_changes or ("" if same_files else "another vocabulary")
        if conflict:
            raise InputError(f"{workdir} holds a different run ({conflict}). Name another --workdir.")
        if changes := _changes(manifest["config"], config.to_dict()):
            _log.warning("going on with changed settings: %s", changes)
    else:
        if not FORMAT.holds(workdir):
            FORMAT.claim(workdir)
        manifest = {**task.description.write(workdir), "data": task.data_fingerprint}
    FORMAT.write(workdir, {**manifest, "config": config.to_dict()})


class Checkpoints:
    def __init__(self, workdir: Path) -> None:
        self._workdir = workdir
        self._latest, self._best = _manager(workdir, "latest", keep=2), _manager(workdir, "best", keep=1)
        best = _newest(workdir, "best")
        self._best_loss = math.inf if best is None else _restore(best, val=ocp.args.JsonRestore()).val["loss"]

    def resume(self, first: TrainState) -> TrainState | None:
        """The latest state, if there is one, in the structure of `first`."""
        latest = _newest(self._workdir, "latest")
        if latest is None:
            return None
        step, params, optimizer = jax.device_get(first)
        saved = _restore(latest, params=ocp.args.PyTreeRestore(params), optimizer=ocp.args.PyTreeRestore(optimizer))
        return TrainState(step + int(latest.name), saved.params, saved.optimizer)

    def save(self, state: TrainState, val: dict[str, float] | None) -> None:
        # Saved from host memory, so that a checkpoint is tied to no devices.
        step, params, optimizer = jax.device_get(state)
        weights, moments = ocp.args.PyTreeSave(params), ocp.args.PyTreeSave(optimizer)
        # The best goes first: a run killed between the two repeats these steps and loses nothing.
        if val is not None and val["loss"] < self._best_loss:
            self._best.save(int(step), args=ocp.args.Composite(params=weights, val=ocp.args.JsonSave(val)))
            self._best_loss = val["loss"]
        self._latest.save(int(step), args=ocp.args.Composite(params=weights, optimizer=moments))


def read_weights(workdir: Path, which: str) -> tuple[int, Any]:
    """The step and weights of the `latest` or `best` checkpoint. Without validation, the latest is the best."""
    checkpoint = _newest(workdir, which) or _newest(workdir, "latest")
    if checkpoint is None:
        raise InputError(f"{workdir} has no checkpoint yet. Train for longer.")
    return int(checkpoint.name), _restore(checkpoint, params=ocp.args.PyTreeRestore()).params


def _manager(workdir: Path, which: str, keep: int) -> ocp.CheckpointManager:
    options = ocp.CheckpointManagerOptions(
        max_to_keep=keep, enable_async_checkpointing=False, cleanup_tmp_directories=True
    )
    return ocp.CheckpointManager(workdir.absolute() / _CHECKPOINTS / which, options=options)


def _newest(workdir: Path, which: str) -> Path | None:
    # An unfinished checkpoint has a suffix after its step.
    whole = (path for path in (workdir / _CHECKPOINTS / which).glob("*") if path.name.isdecimal())
    return max(whole, key=lambda path: int(path.name), default=None)


def _restore(checkpoint: Path, **items: Any) -> Any:
    try:
        checkpointer = ocp.Checkpointer(ocp.CompositeCheckpointHandler())
        return checkpointer.restore(checkpoint.absolute(), args=ocp.args.Composite(**items))
    except Exception as error:  # Orbax and TensorStore raise plain Exception among others.
        raise InputError(f"{checkpoint} is damaged ({str(error)[:200]}). Delete it to go on without it.") from None


def _changes(old: Any, new: Any) -> str:
    before, after = flat(old), flat(json.loads(json.dumps(new)))
    changed = (key for key, value in after.items() if before.get(key, value) != value)
    return ", ".join(f"{key} was {before[key]!s:.40} and is now {after[key]!s:.40}" for key in changed)

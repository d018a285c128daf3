"""A run's latest and best checkpoints. Each is a folder named by its step, with a manifest of checksums."""

import json
import logging
import math
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.folders import checksum, sync, sync_all
from sgcp_jax.runtime.weights import load_arrays, save_arrays
from sgcp_jax.training.steps import TrainState

MANIFEST = "checkpoint.json"

_log = logging.getLogger(__name__)
_KEPT = {"latest": 2, "best": 1}
_UNFINISHED, _DAMAGED = ".unfinished", ".damaged"


def has_checkpoints(workdir: Path) -> bool:
    return any(_newest_first(workdir, which) for which in _KEPT)


class Checkpoints:
    """For the process that holds the work folder's lock. Damaged checkpoints are set aside until others are."""

    def __init__(self, workdir: Path) -> None:
        self._workdir = workdir
        found = {which: _newest_whole(workdir, which) for which in _KEPT}
        (self._latest, damaged), (best, _) = found["latest"], found["best"]
        # One without a manifest is a cut-off upload, which leaves nothing to lose by starting over.
        if self._latest is None and any((checkpoint / MANIFEST).exists() for checkpoint in damaged):
            raise InputError(f"every checkpoint in {damaged[0].parent} is damaged. Restore one, or name a new folder.")
        for which, (_, damaged) in found.items():
            for earlier in workdir.glob(f"checkpoints/{which}/*{_DAMAGED}") if damaged else ():
                shutil.rmtree(earlier)
            for checkpoint in damaged:
                checkpoint.rename(checkpoint.with_suffix(_DAMAGED))
        for leftover in workdir.glob(f"checkpoints/*/*{_UNFINISHED}"):
            shutil.rmtree(leftover)
        self._best_loss = math.inf if best is None else _manifest(best)["val"]["loss"]

    def resume(self, like: TrainState) -> TrainState | None:
        """The latest state, if there is one, in the structure of `like`."""
        if self._latest is None:
            return None
        params, optimizer = (_load(self._latest, name, getattr(like, name)) for name in ("params", "optimizer"))
        return TrainState(np.array(int(self._latest.name), np.int32), params, optimizer)

    def save(self, state: TrainState, val: Mapping[str, float] | None) -> None:
        step, params, optimizer = jax.device_get(state)
        if not all(np.isfinite(array).all() for array in jax.tree.leaves((params, optimizer))):
            raise FloatingPointError(
                f"the weights are not finite after step {step}, and are not saved. Lower config.train.learning_rate."
            )
        # The best goes first: a run killed between the two repeats these steps and loses nothing.
        if val is not None and val["loss"] < self._best_loss:
            self._write("best", int(step), val, params=params)
            self._best_loss = val["loss"]
        self._write("latest", int(step), val, params=params, optimizer=optimizer)

    def _write(self, which: str, step: int, val: Mapping[str, float] | None, **trees: Any) -> None:
        checkpoint = self._workdir / "checkpoints" / which / str(step)
        staged = checkpoint.with_suffix(_UNFINISHED)
        try:
            staged.mkdir(parents=True)
            for name, arrays in trees.items():
                save_arrays(staged / name, arrays)
            checksums = {path.relative_to(staged).as_posix(): checksum(path) for path in _files(staged)}
            (staged / MANIFEST).write_text(json.dumps({"val": val, "sha256": checksums}, indent=2) + "\n")
            sync_all(staged)
        except OSError as error:
            shutil.rmtree(staged, ignore_errors=True)
            raise OSError(
                f"step {step} is not saved ({error}). The earlier checkpoints are whole: make room, and run the same "
                "command again."
            ) from None
        if checkpoint.exists():  # The best, from steps that are being repeated with other settings.
            _delete(checkpoint)
        staged.rename(checkpoint)
        sync(checkpoint.parent)
        for old in [path for path in _newest_first(self._workdir, which) if path != checkpoint][_KEPT[which] - 1 :]:
            _delete(old)


def read_weights(workdir: Path, which: str) -> tuple[int, Any]:
    """The step and weights of the `latest` or `best` checkpoint. Without a best one, the latest stands in."""
    checkpoint = _newest_whole(workdir, which)[0]
    if checkpoint is None and which == "best":
        checkpoint = _newest_whole(workdir, "latest")[0]
    if checkpoint is None:
        raise InputError(f"{workdir} has no whole checkpoint yet. Train for longer.")
    return int(checkpoint.name), _load(checkpoint, "params")


def _newest_first(workdir: Path, which: str) -> list[Path]:
    named = (path for path in (workdir / "checkpoints" / which).glob("*") if path.name.isdecimal())
    return sorted(named, key=lambda path: -int(path.name))


def _newest_whole(workdir: Path, which: str) -> tuple[Path | None, list[Path]]:
    """That checkpoint, and the damaged ones that are newer."""
    damaged: list[Path] = []
    for checkpoint in _newest_first(workdir, which):
        if not (fault := _fault(checkpoint)):
            return checkpoint, damaged
        _log.warning("the %s checkpoint, of step %s, is damaged (%s) and is not used", which, checkpoint.name, fault)
        damaged.append(checkpoint)
    return None, damaged


def _fault(checkpoint: Path) -> str:
    try:
        checksums = _manifest(checkpoint)["sha256"]
        changed = (name for name, saved in checksums.items() if checksum(checkpoint / name) != saved)
        return next((f"{name} has changed" for name in changed), "")
    except PermissionError:
        raise
    except OSError as error:
        return f"{Path(error.filename or checkpoint).name}: {error.strerror}"
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"{MANIFEST} cannot be read"


def _manifest(checkpoint: Path) -> dict[str, Any]:
    return json.loads((checkpoint / MANIFEST).read_bytes())


def _load(checkpoint: Path, name: str, like: Any = None) -> Any:
    try:
        return load_arrays(checkpoint / name, like)
    except Exception as error:
        raise InputError(f"cannot read {checkpoint} ({str(error)[:200]}). Try again, or delete it.") from None


def _files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file())


def _delete(checkpoint: Path) -> None:
    """Renames it first, so that a kill leaves no half of a checkpoint under a step's name."""
    shutil.rmtree(checkpoint.rename(checkpoint.with_suffix(f".old{_UNFINISHED}")))

"""Reads and writes an exported model: a manifest, Orbax weights and the files that the model needs."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from sgcp_jax.errors import InputError
from sgcp_jax.runtime import buckets
from sgcp_jax.runtime.folders import FolderFormat, locked
from sgcp_jax.runtime.hub import find_model
from sgcp_jax.runtime.weights import load_arrays, save_arrays

FORMAT = FolderFormat("exported model", "model.json", version=1, made_by="sgcp export")

_WEIGHTS = "weights"


class Description(NamedTuple):
    """All of a model but its weights."""

    kind: str
    settings: Mapping[str, Any]  # What JSON can hold.
    files: Mapping[str, bytes]

    def write(self, folder: Path) -> dict[str, Any]:
        """Writes the files, and returns the rest for the folder's manifest."""
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return {"kind": self.kind, "settings": self.settings, "files": sorted(self.files)}

    @contextlib.contextmanager
    def of_kind(self, kind: str, name: str, location: object) -> Iterator[Mapping[str, Any]]:
        """Gives the settings to a block that interprets them, and reports its failure as damage."""
        if self.kind != kind:
            raise InputError(f"{location} holds a model of the kind {self.kind!r}. Give {name}.")
        try:
            yield self.settings
        except (RuntimeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{location} is damaged ({error}). Copy or export the model again.") from None

    @classmethod
    def read(cls, folder: Path, folder_format: FolderFormat) -> "Description":
        manifest = folder_format.read(folder)
        try:
            files = {name: (folder / Path(name).name).read_bytes() for name in manifest["files"]}
            return cls(manifest["kind"], manifest["settings"], files)
        except (OSError, LookupError, TypeError) as error:
            raise folder_format.damaged(folder, error) from None


def as_stored(params: Any, dtype: str) -> Any:
    with np.errstate(over="ignore"):
        stored = jax.tree.map(lambda array: np.asarray(array, dtype), params)
    if not all(np.isfinite(array).all() for array in jax.tree.leaves(stored)):
        raise InputError(f"some weights are not finite in {dtype}. Export in float32, or another checkpoint.")
    return stored


def write_model(folder: Path, description: Description, stored: Any, step: int, extras: Mapping[str, bytes]) -> None:
    """`extras` are further files, which reading the model does not need."""
    FORMAT.check_vacant(folder)
    with locked(folder):
        FORMAT.claim(folder)
        save_arrays(folder / _WEIGHTS, stored)
        for name, content in extras.items():
            (folder / name).write_bytes(content)
        FORMAT.write(
            folder, {**description.write(folder), "dtype": jax.tree.leaves(stored)[0].dtype.name, "step": step}
        )


def read_model(location: str | Path) -> tuple[Description, Any]:
    """The description and float32 weights of the model in a folder, a bucket or a Hugging Face repository."""
    with buckets.reading(location if buckets.in_bucket(location) else find_model(location), FORMAT) as folder:
        description = Description.read(folder, FORMAT)
        try:
            stored = load_arrays(folder / _WEIGHTS)
        except Exception as error:
            raise FORMAT.damaged(folder / _WEIGHTS, error) from None
    return description, jax.tree.map(lambda array: np.asarray(array, np.float32), stored)

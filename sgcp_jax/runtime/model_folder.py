"""Reads and writes an exported model: a manifest, Orbax weights and the files that the model needs."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from sgcp_jax.errors import InputError
from sgcp_jax.runtime import buckets, checksums, forks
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

    @classmethod
    def read(cls, folder: Path, folder_format: FolderFormat) -> "Description":
        """Reads the description in an export or a work folder."""
        manifest = folder_format.read(folder)
        try:
            files = {name: (folder / Path(name).name).read_bytes() for name in manifest["files"]}
            return cls(manifest["kind"], manifest["settings"], files)
        except (OSError, LookupError, TypeError) as error:
            raise folder_format.damaged(folder, error) from None


class Export(NamedTuple):
    """A trained model as it is stored."""

    description: Description
    params: Any
    location: str | Path  # Where it came from, for messages.

    @property
    def kind(self) -> str:
        """The name under which the registry knows the model's code."""
        return self.description.kind

    @contextlib.contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """Turns the failure of a block that interprets the description into a message for the user."""
        try:
            yield
        except InputError:
            raise
        except (AttributeError, RuntimeError, LookupError, TypeError, ValueError) as error:
            raise self.damaged(error) from None

    def damaged(self, error: Exception) -> InputError:
        """Returns the error to raise when making sense of the model has failed with `error`."""
        cause = f"it has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        return InputError(f"{self.location} is damaged ({cause:.300}). Copy or export the model again.")


class UnverifiedExport(Export):
    """An export for which no checksums vouch, so that its parts may be those of different models."""


def as_stored(params: Any, dtype: str) -> Any:
    """Returns the weights in `dtype`, and refuses those that it cannot hold."""
    with np.errstate(over="ignore"):
        stored = jax.tree.map(lambda array: np.asarray(array, dtype), params)
    if not _are_finite(stored):
        raise InputError(f"some weights are not finite in {dtype}. Export in float32, or another checkpoint.")
    return stored


def write_model(folder: Path, description: Description, stored: Any, step: int, extras: Mapping[str, bytes]) -> None:
    """Writes an export into a vacant folder. `extras` are further files, which reading the model does not need."""
    FORMAT.check_vacant(folder)
    with locked(folder):
        FORMAT.claim(folder)
        save_arrays(folder / _WEIGHTS, stored)
        for name, content in extras.items():
            (folder / name).write_bytes(content)
        manifest = description.write(folder)
        dtype = jax.tree.leaves(stored)[0].dtype.name
        recorded = checksums.of_export(folder, manifest, folder / _WEIGHTS)
        FORMAT.write(folder, {**manifest, "dtype": dtype, "step": step, checksums.KEY: recorded})


def read_model(location: str | Path) -> Export:
    """Reads a shipped model, or one in a folder, a bucket or a Hugging Face repository. Its weights are float32."""
    forks.check_not_forked()
    place = location if buckets.in_bucket(location) else find_model(location)
    with buckets.reading(place, FORMAT) as folder:
        manifest = FORMAT.read(folder)
        has_checksums = checksums.KEY in manifest  # Those of the first release have none.
        if has_checksums:
            _verify(folder, manifest)
        description = Description.read(folder, FORMAT)
        try:
            params = jax.tree.map(lambda array: np.asarray(array, np.float32), load_arrays(folder / _WEIGHTS))
        except Exception as error:  # Orbax raises no narrower type.
            raise FORMAT.damaged(folder / _WEIGHTS, error) from None
        if has_checksums:
            return Export(description, params, location)
        if not _are_finite(params):
            raise FORMAT.damaged(folder / _WEIGHTS, "some weights are not finite")
    return UnverifiedExport(description, params, location)


def _verify(folder: Path, manifest: Mapping[str, Any]) -> None:
    try:
        fault = checksums.find_fault(folder, manifest)
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise FORMAT.damaged(folder, error) from None
    if fault:
        raise FORMAT.damaged(folder, fault)


def _are_finite(params: Any) -> bool:
    return all(np.isfinite(array).all() for array in jax.tree.leaves(params))

"""Exports a trained model again, with something that was fitted after its training."""

import json
from pathlib import Path

from sgcp_jax.runtime import model_folder
from sgcp_jax.runtime.model_folder import Description, Export


def write_again(export: Export, folder: Path, description: Description, out: Path) -> None:
    """Writes the export that was read from `folder` to `out`, with the same weights and another description."""
    manifest = json.loads((folder / "model.json").read_text())
    stored = model_folder.as_stored(export.params, manifest["dtype"])
    model_folder.write_model(out, description, stored, manifest["step"], extras={})

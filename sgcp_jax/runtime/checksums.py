"""The checksums in an export's manifest: one of its settings, and one of each file that the model reads.

They find accidents, such as a cut-off copy. Whoever means to change a model can change them too.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sgcp_jax.runtime.folders import checksum

KEY = "sha256"

_SETTINGS = "settings"
_TEXT_ENDINGS = (".json", "_METADATA")  # The second is Orbax's JSON.


def of_export(folder: Path, manifest: Mapping[str, Any], weights: Path) -> dict[str, str]:
    """Returns the checksums of an export that has all its files, and is about to get `manifest`."""
    # An empty file holds nothing to read, and some ways of copying leave it out.
    weight_files = [path for path in weights.rglob("*") if path.is_file() and path.stat().st_size > 0]
    names = [*manifest["files"], *(path.relative_to(folder).as_posix() for path in weight_files)]
    return {_SETTINGS: _of_settings(manifest)} | {name: _of_file(folder / name) for name in sorted(names)}


def find_fault(folder: Path, manifest: Mapping[str, Any]) -> str | None:
    """Says what differs from the manifest's checksums, or returns None if nothing does."""
    recorded = dict(manifest[KEY])
    if recorded.pop(_SETTINGS) != _of_settings(manifest):
        return f"its settings have changed; if you changed them yourself, also delete the manifest's {KEY!r} entry"
    for name, recorded_checksum in recorded.items():
        path = folder / name
        if not _is_within_folder(name) or not path.is_file():
            return f"{name} is missing"
        if _of_file(path) != recorded_checksum:
            return f"{name} has changed"
    return None


def _of_settings(manifest: Mapping[str, Any]) -> str:
    """Returns a checksum that stays the same if an editor lays the manifest out anew, or writes 1 for 1.0."""
    described = json.dumps([manifest["kind"], manifest["settings"], manifest["files"]])
    canonical = json.dumps(json.loads(described, parse_int=float), sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _of_file(path: Path) -> str:
    """Returns a file's SHA-256. In a text file any line end counts as a line feed, since git may change them."""
    if path.name.endswith(_TEXT_ENDINGS):
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    return checksum(path)


def _is_within_folder(name: str) -> bool:
    return not Path(name).is_absolute() and ".." not in Path(name).parts

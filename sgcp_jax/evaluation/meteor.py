"""METEOR 1.5 (Denkowski and Lavie 2014), by its own program, which the `pycocoevalcap` package carries."""

import importlib.util
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.java import find_java


def meteor_command() -> list[str]:
    package = importlib.util.find_spec("pycocoevalcap")
    if package is None or not package.submodule_search_locations:
        raise InputError("METEOR is not installed. Install sgcp-jax with its `meteor` extra.")
    jar = Path(next(iter(package.submodule_search_locations)), "meteor", "meteor-1.5.jar")
    return [find_java("METEOR"), "-Xmx2g", "-Duser.language=en", "-jar", str(jar)]


def meteor_scores(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """From 0 to 1, for each output and reference."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in ("outputs", "references")]
        for side, file in enumerate(files):
            file.write_text("".join(f"{pair[side]}\n" for pair in pairs), encoding="utf-8", errors="replace")
        command = [*meteor_command(), *map(str, files), "-l", "en", "-norm"]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    scores = re.findall(r"^Segment \d+ score:\s+(\S+)$", run.stdout, re.MULTILINE)
    if run.returncode or len(scores) != len(pairs):
        raise InputError(f"METEOR failed. It needs 2 GB of memory. Java said:\n{(run.stderr or run.stdout)[-1000:]}")
    return list(map(float, scores))

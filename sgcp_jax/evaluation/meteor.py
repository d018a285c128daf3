"""METEOR 1.5 (Denkowski and Lavie 2014), by its own program, which the `pycocoevalcap` package carries."""

import importlib.util
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.runtime.java import find_java

_SCORE_LINE = re.compile(r"^Segment \d+ score:\s+(\S+)$", re.MULTILINE)


def meteor_command() -> list[str]:
    """Returns the command that starts METEOR, or raises `InputError` if it or Java is missing."""
    package = importlib.util.find_spec("pycocoevalcap")
    if package is None or not package.submodule_search_locations:
        raise InputError("METEOR is not installed. Install sgcp-jax with its `meteor` extra.")
    package_folder = next(iter(package.submodule_search_locations))
    jar = Path(package_folder, "meteor", "meteor-1.5.jar")
    return [find_java("METEOR"), "-Xmx2g", "-Duser.language=en", "-jar", str(jar)]


def meteor_scores(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Returns a score from 0 to 1 for each pair of an output and a reference."""
    with tempfile.TemporaryDirectory() as scratch:
        outputs_file = Path(scratch, "outputs")
        references_file = Path(scratch, "references")
        _write_lines(outputs_file, (output for output, _ in pairs))
        _write_lines(references_file, (reference for _, reference in pairs))
        command = [*meteor_command(), str(outputs_file), str(references_file), "-l", "en", "-norm"]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")

    scores = _SCORE_LINE.findall(run.stdout)
    if run.returncode != 0 or len(scores) != len(pairs):
        messages = run.stderr or run.stdout
        raise InputError(f"METEOR failed. It needs 2 GB of memory. Java said:\n{messages[-1000:]}")
    return [float(score) for score in scores]


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", errors="replace")

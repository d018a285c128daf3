"""Writes a report to a file, in the format that the file's suffix names."""

import dataclasses
import functools
import json
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

from sgcp_jax.errors import InputError
from sgcp_jax.probing.page import page
from sgcp_jax.probing.report import Case, Report
from sgcp_jax.runtime.folders import sync
from sgcp_jax.text.dialects import Dialect
from sgcp_jax.text.tables import inert


def check_writable(path: Path) -> None:
    """Refuses a name that gives no format, that is taken, or whose folder cannot be written."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: its suffix names no format of a report. Use one of {', '.join(_WRITERS)}.")
    try:
        if path.exists():
            raise InputError(f"{path} already exists. Name another file, or delete it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Name another file.") from None


def write_report(report: Report, path: Path) -> None:
    """Writes the file, which takes its name only when it is whole."""
    staged = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        staged.write_text(_WRITERS[path.suffix.lower()](report), encoding="utf-8", errors="replace", newline="")
        sync(staged)
        check_writable(path)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def _delimited(delimiter: str, report: Report) -> str:
    rows = [[field.name for field in dataclasses.fields(Case)]]
    for case in report.cases:
        rows.append([inert(value) if isinstance(value, str) else str(value) for value in dataclasses.astuple(case)])
    return "".join(Dialect(delimiter).join(cells) + "\n" for cells in rows)


def _json_lines(report: Report) -> str:
    return "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in report.to_dict()["cases"])


def _json_array(report: Report) -> str:
    return json.dumps(report.to_dict()["cases"], ensure_ascii=False, indent=2) + "\n"


_WRITERS: dict[str, Callable[[Report], str]] = {
    ".html": page,
    ".htm": page,
    ".csv": functools.partial(_delimited, ","),
    ".tsv": functools.partial(_delimited, "\t"),
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_array,
}

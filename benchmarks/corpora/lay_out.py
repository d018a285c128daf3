"""Lays downloaded corpora out as the benchmarks need them, and checks their row counts and checksums.

It downloads nothing, and never overwrites a file. docs/corpora.md lists the sources.
"""

import argparse
import enum
import hashlib
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import catalogue
from catalogue import Entry, Fingerprint
from converters import Row

from sgcp_jax.cli.console import run_command
from sgcp_jax.errors import InputError
from sgcp_jax.runtime.folders import sync
from sgcp_jax.text.files import TextFile, user_path


class State(enum.StrEnum):
    """The first word of a file's line."""

    MATCHES = "matches"
    DIFFERS = "differs"
    MISSING = "missing"
    DAMAGED = "damaged"


class Outcome(NamedTuple):
    """What became of one file."""

    state: State
    detail: str
    is_fault: bool = True


def lay_out(downloads: Path, data: Path, entries: Iterable[Entry], our_copies: Mapping[str, Fingerprint]) -> int:
    """Makes or checks each file, prints a line for it, and returns the exit status."""
    for folder in (downloads, data):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder.")

    states: Counter[State] = Counter()
    faulty_paths: set[str] = set()
    for entry in entries:
        ours = our_copies[entry.path]
        if os.path.lexists(data / entry.path):
            outcome = _check(entry, ours, data)
        else:
            outcome = _make(entry, ours, downloads, data, faulty_paths)
        print(f"{outcome.state}  {entry.path}: {outcome.detail}", flush=True)
        states[outcome.state] += 1
        if outcome.is_fault:
            faulty_paths.add(entry.path)

    tally = ", ".join(f"{state} {states[state]}" for state in State if states[state])
    verdict = f"{len(faulty_paths)} to put right; see docs/corpora.md" if faulty_paths else "`make tables` can run"
    print(f"{states.total()} files: {tally}. {verdict}.")
    return 1 if faulty_paths else 0


def fingerprint(path: str, lines: Sequence[str]) -> Fingerprint:
    """Returns the count of rows, which are graphs in an AMR bank, and the SHA-256 of the lines, each ended by LF."""
    rows = len(lines)
    if path.endswith(".amr"):
        rows = len([line for line in lines if line.startswith("# ::snt ")])
    elif path.endswith(".tsv"):
        rows = len(lines[1:])
    return Fingerprint(rows, hashlib.sha256(_encoded(lines)).hexdigest())


def _check(entry: Entry, ours: Fingerprint, data: Path) -> Outcome:
    try:
        lines = list(TextFile(data / entry.path))
    except InputError as error:
        return Outcome(State.DAMAGED, str(error))
    outcome = _compare(entry, ours, lines)
    if outcome.is_fault:
        return outcome._replace(detail=f"{outcome.detail}. Move {data / entry.path} away to have it made again")
    return outcome


def _make(entry: Entry, ours: Fingerprint, downloads: Path, data: Path, faulty_paths: Collection[str]) -> Outcome:
    if entry.by_hand_from:
        return Outcome(State.MISSING, f"optional, and made by hand from {entry.by_hand_from}", is_fault=False)

    paths = []
    for source in entry.sources:
        if not (matches := source.find(downloads)):
            wanted = downloads / source.download.folder / source.pattern
            return Outcome(State.MISSING, f"no {wanted}. In {downloads}, {source.download.instruction}")
        paths += matches
    for path in entry.held_out:
        if path in faulty_paths:
            return Outcome(State.MISSING, f"it must keep out the text of {path}. Put that file right first")

    try:
        rows = entry.convert(paths)
        if entry.draw:
            rows = entry.draw(rows, ours.rows, [data / path for path in entry.held_out])
        lines = _lines(entry, rows)
    except InputError as error:
        return Outcome(State.DAMAGED, f"{error} Fetch it again")

    outcome = _compare(entry, ours, lines)
    if outcome.is_fault:  # If it were written, it would stand in the way of a sound download.
        names = ", ".join(str(downloads / source.download.folder / source.pattern) for source in entry.sources)
        return outcome._replace(detail=f"{outcome.detail}. Not written: fetch {names} again")
    _write(data / entry.path, lines)
    return outcome


def _lines(entry: Entry, rows: Iterable[Row]) -> list[str]:
    if not entry.path.endswith(".amr"):
        header = [entry.header] if entry.header else []
        return ["\t".join(row) for row in (*header, *rows)]

    lines = []
    for number, (sentence, graph) in enumerate(rows):
        lines += [f"# ::id {Path(entry.path).stem}.{number}", f"# ::snt {sentence}", *graph.split("\n"), ""]
    return lines[:-1]


def _compare(entry: Entry, ours: Fingerprint, lines: Sequence[str]) -> Outcome:
    theirs = fingerprint(entry.path, lines)
    if theirs == ours:
        return Outcome(State.MATCHES, f"{ours.rows:,} rows", is_fault=False)

    counts = f"{theirs.rows:,} rows, ours {ours.rows:,}"
    if entry.is_exact:
        return Outcome(State.DIFFERS, f"{counts}; SHA-256 {theirs.sha256[:8]}, ours {ours.sha256[:8]}")
    if theirs.rows < entry.least_share * ours.rows:
        return Outcome(State.DIFFERS, f"{counts}; too few for another draw")
    if entry.header and tuple(lines[0].split("\t")) != entry.header:
        return Outcome(State.DIFFERS, f"{counts}; its header should be {', '.join(entry.header)}, with tabs between")
    for number, line in enumerate(lines, 1):
        if entry.header and line.count("\t") != len(entry.header) - 1:
            return Outcome(State.DIFFERS, f"{counts}; line {number} does not have {len(entry.header)} cells")
    return Outcome(State.DIFFERS, f"{counts}; another draw, so figures will differ a little", is_fault=False)


def _write(path: Path, lines: Sequence[str]) -> None:
    """Writes a file, which takes its name only when it is whole."""
    staged = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            staged.write_bytes(_encoded(lines))
            sync(staged)
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Name another folder for DATA.") from None


def _encoded(lines: Sequence[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")  # JSON can hold a lone surrogate.


def main() -> int:
    """Runs the command."""
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("downloads", type=user_path, metavar="DOWNLOADS", help="the folder of what you fetched")
    arguments.add_argument("data", type=user_path, metavar="DATA", help="the folder that the benchmarks read")
    args = arguments.parse_args()
    return run_command(lambda: lay_out(args.downloads, args.data, catalogue.ENTRIES, catalogue.our_copies()))


if __name__ == "__main__":
    sys.exit(main())

"""Checks what is to be scored, and lines it up in rows."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import STDIN, Lines, TextFile, align_lines
from sgcp_jax.text.tokens import MAX_CHARACTERS

_log = logging.getLogger(__name__)
_ATTACHED_END = re.compile(r"\w[.?!]$")


class Column(NamedTuple):
    name: str  # For messages.
    lines: Lines


class Row(NamedTuple):
    """One output and all that it is judged against. What was not given is empty."""

    output: str
    references: tuple[str, ...]
    source: str
    exemplar: str
    template: Tree | None


def read_columns(paths: Iterable[str]) -> dict[str, Column]:
    """Opens each file once, so that one may serve twice even if it is a pipe."""
    return {path: Column("standard input" if path == STDIN else path, TextFile(path)) for path in dict.fromkeys(paths)}


def read_rows(
    systems: list[Column],
    references: list[Column],
    sources: Column | None = None,
    exemplars: Column | None = None,
    templates: Column | None = None,
    exact: bool = False,
) -> list[list[Row]]:
    """The rows of each system. A line that is blank in every column is no row. `exact` is as for `align_lines`."""
    if exemplars and templates:
        raise InputError("give exemplars or templates, not both.")
    given = [column for column in (sources, exemplars, templates) if column]
    found: list[list[Row]] = [[] for _ in systems]
    for number, cells in aligned([*systems, *references, *given], exact):
        present = tuple(cells[column.name] for column in references if cells[column.name])
        for column in given + ([] if present else references):
            if not cells[column.name]:
                raise InputError(f"{column.name}, line {number}: it is blank. Fill it, or remove it from every file.")
        source, exemplar = (cells[column.name] if column else "" for column in (sources, exemplars))
        if exemplars and exemplar.replace(" ", "").startswith("(ROOT("):
            raise InputError(f"{exemplars.name}, line {number}: it is a tree, not a sentence. Give it as templates.")
        template = _template(templates.name, number, cells[templates.name]) if templates else None
        for rows, system in zip(found, systems, strict=True):
            rows.append(Row(cells[system.name], present, source, exemplar, template))
    for rows, system in zip(found, systems, strict=True):
        _warn(system, rows)
    return found


def aligned(columns: list[Column], exact: bool = False) -> list[tuple[int, Mapping[str, str]]]:
    """The number of each line that is not blank throughout, and each column's text there, with single spaces."""
    files, found = dict(columns), list[tuple[int, Mapping[str, str]]]()
    for number, lines in enumerate(align_lines(files, exact), 1):
        for name, line in zip(files, lines, strict=True):
            if len(line) > MAX_CHARACTERS:
                raise InputError(f"{name}, line {number}: it has over {MAX_CHARACTERS} characters. Give sentences.")
        cells = {name: " ".join(line.split()) for name, line in zip(files, lines, strict=True)}
        if any(cells.values()):
            found.append((number, cells))
    if not found:
        raise InputError(f"{columns[0].name} is empty. Give one sentence a line.")
    return found


def _template(name: str, number: int, text: str) -> Tree:
    try:
        return read_tree(text).without_words()
    except InputError as error:
        raise InputError(f"{name}, line {number}: {error}") from None


def _warn(system: Column, rows: list[Row]) -> None:
    def attached(sentences: Iterable[str]) -> int:
        return sum(bool(_ATTACHED_END.search(sentence[-2:])) for sentence in sentences)

    name = system.name
    if tabbed := sum("\t" in line.strip() for line in system.lines):
        _log.warning("%s: %d lines hold a tab. Each counts as one sentence; `cut -f1` keeps the first.", name, tabbed)
    if empty := sum(not row.output for row in rows):
        _log.warning("%s: %d of %d outputs are empty. They count, and score zero.", name, empty, len(rows))
    written = [row for row in rows if row.output]
    counts = attached(row.output for row in written), attached(row.references[0] for row in written)
    if abs(counts[0] - counts[1]) > len(written) / 2:
        _log.warning("%s and the references are not tokenised alike. BLEU splits on spaces alone, so it is low.", name)

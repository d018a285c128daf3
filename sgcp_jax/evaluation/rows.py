"""Checks what is to be scored, and lines it up in rows."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.named import read_template
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.arriving import STANDARD_INPUT
from sgcp_jax.text.files import STDIN, Lines, TextFile, align_lines
from sgcp_jax.text.tokens import MAX_CHARACTERS

_log = logging.getLogger(__name__)
_ATTACHED_END = re.compile(r"\w[.?!]$")  # Tokenised text has a space before its last mark.


class Column(NamedTuple):
    """The lines of one file, or of one argument of `evaluate`."""

    name: str  # For messages.
    lines: Lines
    line_numbers: Sequence[int] | None = None  # Where each is in its file, if some take several lines there.


class Line(NamedTuple):
    """What all the columns hold at one line number."""

    number: int  # From 1.
    cells: Mapping[str, str]  # By the columns' names.
    tabbed_cells: Mapping[str, str]  # Those that hold a tab between their words, as they were written.


class Row(NamedTuple):
    """One output and all that it is judged against. What was not given is empty."""

    output: str
    references: tuple[str, ...]
    source: str
    exemplar: str
    template: Tree | None


def read_columns(paths: Iterable[str]) -> dict[str, Column]:
    """Returns the column of each path. A file is opened once, so that it may serve twice even if it is a pipe."""
    columns = {}
    for path in dict.fromkeys(paths):
        name = STANDARD_INPUT if path == STDIN else path
        columns[path] = Column(name, TextFile(path))
    return columns


def read_rows(
    systems: list[Column],
    references: list[Column],
    sources: Column | None = None,
    exemplars: Column | None = None,
    templates: Column | None = None,
    exact: bool = False,
) -> list[list[Row]]:
    """Returns the rows of each system.

    A line that is blank in every column is no row. `exact` is as for `align_lines`.
    """
    if exemplars and templates:
        raise InputError("give exemplars or templates, not both.")
    inputs = [column for column in (sources, exemplars, templates) if column]

    rows_by_system: list[list[Row]] = [[] for _ in systems]
    for line in aligned([*systems, *references, *inputs], exact):
        _refuse_blanks(line, inputs)
        shared = Row(
            output="",
            references=_references(line, references),
            source=line.cells[sources.name] if sources else "",
            exemplar=_exemplar(line, exemplars) if exemplars else "",
            template=_template(line, templates) if templates else None,
        )
        for system, rows in zip(systems, rows_by_system, strict=True):
            rows.append(shared._replace(output=line.cells[system.name]))

    for column in references:
        if tabbed_count := _count_tabbed(column):
            _log.info("%s: %d lines hold a tab, which parts several references.", column.name, tabbed_count)
    for system, rows in zip(systems, rows_by_system, strict=True):
        _warn_of_odd_outputs(system, rows)
    return rows_by_system


def aligned(columns: list[Column], exact: bool = False) -> list[Line]:
    """Returns each line that is not blank in every column, with single spaces between its words.

    >>> aligned([Column("a", ["", "it  rains"]), Column("b", [" ", ""])])
    [Line(number=2, cells={'a': 'it rains', 'b': ''}, tabbed_cells={})]
    """
    files = {column.name: column.lines for column in columns}
    lines = []
    for number, texts in enumerate(align_lines(files, exact), start=1):
        cells = {}
        tabbed_cells = {}
        for name, text in zip(files, texts, strict=True):
            if len(text) > MAX_CHARACTERS:
                raise InputError(f"{name}, line {number}: it has over {MAX_CHARACTERS} characters. Give sentences.")
            cells[name] = " ".join(text.split())
            if "\t" in text.strip():
                tabbed_cells[name] = text
        if any(cells.values()):
            lines.append(Line(number, cells, tabbed_cells))
    if not lines:
        raise InputError(f"{columns[0].name} is empty. Give one sentence a line.")
    return lines


def _mistake(column: Column, line: Line, message: str) -> InputError:
    number = column.line_numbers[line.number - 1] if column.line_numbers else line.number
    return InputError(f"{column.name}, line {number}: {message}")


def _refuse_blanks(line: Line, columns: list[Column]) -> None:
    for column in columns:
        if not line.cells[column.name]:
            raise _mistake(column, line, "it is blank. Fill it, or remove it from every file.")


def _references(line: Line, columns: list[Column]) -> tuple[str, ...]:
    """Returns a line's references, which tabs may part. Some may be blank, as long as one is not."""
    references = []
    for column in columns:
        text = line.tabbed_cells.get(column.name, line.cells[column.name])
        references += [" ".join(part.split()) for part in text.split("\t") if part.strip()]
    if not references:
        _refuse_blanks(line, columns)
    return tuple(references)


def _exemplar(line: Line, column: Column) -> str:
    exemplar = line.cells[column.name]
    if exemplar.replace(" ", "").startswith("(ROOT("):
        raise _mistake(column, line, "it is a tree, not a sentence. Give it as templates.")
    return exemplar


def _template(line: Line, column: Column) -> Tree:
    try:
        return read_template(line.cells[column.name]).without_words()
    except InputError as error:
        raise _mistake(column, line, str(error)) from None


def _warn_of_odd_outputs(system: Column, rows: list[Row]) -> None:
    """Warns of what would lower a system's scores without being a fault of its paraphrases."""
    if tabbed_count := _count_tabbed(system):
        message = "%s: %d lines hold a tab. Each counts as one sentence; `cut -f1` keeps the first."
        _log.warning(message, system.name, tabbed_count)

    written = [row for row in rows if row.output]
    if len(written) < len(rows):
        message = "%s: %d of %d outputs are empty. They count, and score zero."
        _log.warning(message, system.name, len(rows) - len(written), len(rows))

    untokenised_outputs = _count_untokenised(row.output for row in written)
    untokenised_references = _count_untokenised(row.references[0] for row in written)
    if abs(untokenised_outputs - untokenised_references) > len(written) / 2:
        message = "%s and the references are not tokenised alike. BLEU splits on spaces alone, so it is low."
        _log.warning(message, system.name)


def _count_tabbed(column: Column) -> int:
    return sum(1 for text in column.lines if "\t" in text.strip())


def _count_untokenised(sentences: Iterable[str]) -> int:
    return sum(1 for sentence in sentences if _ATTACHED_END.search(sentence))

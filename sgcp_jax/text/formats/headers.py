"""Finds the header among the first rows of a CSV, TSV or xlsx file."""

import logging
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.text.dialects import Row

HeaderTest = Callable[[Sequence[str]], bool]
SAMPLE_ROWS = 50

_log = logging.getLogger(__name__)
_HEADER_WORD = re.compile(r"(?i)\b(sentence|question|text|source|target|original|paraphrase|label)s?\b")


class Match(NamedTuple):
    """A header that has the expected names."""

    header: Row
    first_line: int  # Of the first row that has them, which may be a title above the header.


class HeaderChoice(NamedTuple):
    """What the caller knows of the header."""

    is_header: HeaderTest
    has_header: bool | None  # None if the user has not said.

    def by_names(self, sample: Sequence[Row]) -> Match | None:
        """Returns the row that has the names that the caller expects, if there is one."""
        if self.has_header is False:
            return None
        first = next((row for row in sample if self.is_header(row.cells)), None)
        if first is None:
            return None
        below = [row for row in sample if row.line >= first.line]
        full_row = _first_full_row(below)
        if full_row and self.is_header(full_row.cells) and _heads(full_row, below):
            return Match(full_row, first.line)  # A title may be the very name of a column.
        return Match(first, first.line)

    def by_place(self, path: str | Path, sample: Sequence[Row], width: int) -> Row | None:
        """Returns the first full row, if the user says that it is a header or if it looks like one."""
        first = _first_full_row(sample) if width > 1 else next(iter(sample), None)
        if self.has_header is not None:
            return (first or next(iter(sample), None)) if self.has_header else None
        header = first if first and all(map(_is_name, first.cells)) else None
        if sample:
            _log.warning(
                "%s: its first row (line %d) is read as %s. Give --header or --no-header to say which it is.",
                path,
                (header or sample[0]).line,
                "a header, not as data" if header else "data, not as a header",
            )
        return header


def _first_full_row(rows: Sequence[Row]) -> Row | None:
    """Returns the first row that is no title. A title fills the first cell alone."""
    return next((row for row in rows if any(row.cells[1:])), None)


def _heads(row: Row, sample: Sequence[Row]) -> bool:
    """Tells whether most of the rows below `row` have as many cells as it has."""
    widths = [len(other.cells) for other in sample if other.line > row.line]
    return widths.count(len(row.cells)) > len(widths) / 2


def _is_name(cell: str) -> bool:
    if cell.endswith((".", "?", "!")):
        return False
    word_count = len(cell.split())
    return word_count <= 1 or (word_count <= 3 and _HEADER_WORD.search(cell) is not None)

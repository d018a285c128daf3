"""Warns of the columns that new rows would copy unchanged, though they describe the old text word by word."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from sgcp_jax.augmentation.annotations import suspected_option
from sgcp_jax.augmentation.annotations.cells import is_list, is_missing, read_cell, whole_number
from sgcp_jax.augmentation.annotations.keys import read_key
from sgcp_jax.augmentation.annotations.spans import is_on_word_edges
from sgcp_jax.augmentation.rows import Columns
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.tokens import gist

_log = logging.getLogger(__name__)
_HOLDS = {"--spans-column": "offsets into the text", "--tags-column": "a tag for each token"}
_KEPT_ON_PURPOSE = frozenset(["source", "original", "orig"])  # In the name of a copy of the text.
_WORD = re.compile(r"[^\W_]+")
_PAIR = re.compile(r"(?<![\d.])(\d{1,9})(?:[:,_-] ?| )(\d{1,9})(?![\d.])")


class StaleColumns:
    """Give it each readable row with `note`, and then call `report`."""

    def __init__(self, names: Sequence[str], columns: Columns) -> None:
        self._names = names
        self._text = columns.text
        self._unnamed = set(range(len(names))) - {columns.text, *columns.annotations}
        self._keys = [read_key(re.sub(r"\d", "_", name)) for name in names]  # "pos1" is a "pos".
        self._options: dict[int, str] = {}
        self._described_copies: dict[int, int] = {}  # For a column that fits only a copy of the text, that copy.
        # One row may show these signs by chance, so each counts in how many more rows it is present than absent.
        self._copies: Counter[int] = Counter()
        self._numbers_that_fit: Counter[int] = Counter()

    def note(self, row: Row) -> None:
        """Looks at a row's cells."""
        text_value = row.values.get(self._text)
        text = text_value if isinstance(text_value, str) else row.cells[self._text]
        cells = {column: row.values[column] for column in self._unnamed.intersection(row.values)}
        values = {column: read_cell(cell).value for column, cell in cells.items() if not is_missing(cell)}
        copies = [column for column, value in values.items() if _is_copy(value, text)]
        for column, value in values.items():
            if _KEPT_ON_PURPOSE.isdisjoint(self._keys[column].words):
                self._copies[column] += 1 if column in copies else -1
            if (fits := self._fits_as_offsets(column, value, text)) is not None:
                self._numbers_that_fit[column] += 1 if fits else -1
            if column not in self._options:
                self._look_for_annotations(column, row, copies)

    def report(self) -> None:
        """Warns once of each suspected column."""
        for column in sorted(self._unnamed):
            if self._copies[column] > 0:
                holds = "the text in another form"
                remedy = "Take it out, and make it again from the new text."
            elif option := self._options.get(column):
                holds = _HOLDS[option]
                remedy = f"Give it with {option} to have it follow the words."
                if column in self._described_copies:
                    remedy += f" Give {self._names[self._described_copies[column]]!r}, which it fits, as --column."
            elif self._numbers_that_fit.get(column, -1) >= 0:
                holds = _HOLDS["--spans-column"]
                remedy = (
                    "Give it with --spans-column, as [[start, end, label]] or with a column each for start and end."
                )
            else:
                continue
            name = self._names[column]
            _log.warning("the column %r seems to hold %s, which will not fit the new rows. %s", name, holds, remedy)

    def _look_for_annotations(self, column: int, row: Row, copies: Sequence[int]) -> None:
        if option := suspected_option(row.values[column], row.values.get(self._text)):
            self._options[column] = option
        if option == "--spans-column":
            return
        for copy in copies:
            is_split_otherwise = row.cells[copy].split() != row.cells[self._text].split()
            if is_split_otherwise and (option := suspected_option(row.values[column], row.values[copy])):
                self._options[column] = option
                self._described_copies[column] = copy

    def _fits_as_offsets(self, column: int, value: Any, text: str) -> bool | None:
        """Tells whether a cell's numbers point into the text. It returns None if the cell shows nothing either way."""
        key = self._keys[column]
        numbers = _whole_numbers(value)
        pairs = list(_runs(numbers)) if len(numbers) > 2 else []
        if isinstance(value, str) and not numbers:
            pairs = [(int(start), int(end)) for start, end in _PAIR.findall(value)]
            numbers = list(itertools.chain(*pairs))
        if not numbers:
            return None
        if key.names_an_offset:
            return all(-1 <= number <= len(text) for number in numbers)  # -1 is "no answer".
        if key.names_an_index and not pairs:  # It may number the rows or the classes.
            return all(number > 0 and text[number - 1 : number].isspace() for number in numbers)
        fits = (is_on_word_edges(start, end, text) or is_on_word_edges(start, end + 1, text) for start, end in pairs)
        return bool(pairs) and all(fits)


def _is_copy(value: Any, text: str) -> bool:
    """Tells whether a cell has the text's words and no others, or has them in order with markup among them."""
    cell = str(value)
    if len(cell) < len(gist(text)) or " " not in text.strip():
        return False
    if gist(cell) == gist(text):
        return True
    cell_words = iter(_WORD.findall(cell.casefold()))
    has_markup = text not in cell and any(mark in cell for mark in "[<({/|")
    return has_markup and all(word in cell_words for word in _WORD.findall(text.casefold()))


def _whole_numbers(value: Any) -> list[int]:
    """Returns the cell's number or its list of numbers, and nothing if it has anything else."""
    items = list(value) if is_list(value) else [value]
    numbers = [number for number in map(whole_number, items) if number is not None]
    return numbers if len(numbers) == len(items) else []


def _runs(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yields the first and the last of each run in a list that has the place of every character of some spans."""
    for _, run in itertools.groupby(enumerate(numbers), lambda item: item[1] - item[0]):
        places = [number for _, number in run]
        yield places[0], places[-1]

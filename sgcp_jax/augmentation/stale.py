"""Warns of the columns of offsets or tags that the user has not named, which new rows would copy unchanged."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from sgcp_jax.augmentation.annotations import suspected_option
from sgcp_jax.augmentation.annotations.cells import is_list, read_cell, whole_number
from sgcp_jax.augmentation.rows import Columns
from sgcp_jax.text.dialects import Row

_log = logging.getLogger(__name__)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OFFSET_WORDS = frozenset(["start", "starts", "begin", "end", "ends", "stop", "offset", "offsets"])
_TIME_WORDS = frozenset(["time", "date", "year", "month", "week", "day", "hour", "sec", "second", "ms", "frame"])
_HOLDS = {"--spans-column": "offsets into the text", "--tags-column": "a tag for each token"}


class StaleColumns:
    """Give it each readable row with `note`, and then call `report`."""

    def __init__(self, names: Sequence[str], columns: Columns) -> None:
        self._names = names
        self._text = columns.text
        self._unnamed = set(range(len(names))) - {columns.text, *columns.annotations}
        self._named_as_offsets = {column for column in self._unnamed if _is_named_as_offsets(names[column])}
        self._options: dict[int, str] = {}
        # For a column of plain numbers: in how many more rows they lie within the text than outside it.
        self._surplus_within: Counter[int] = Counter()

    def note(self, row: Row) -> None:
        """Looks at a row's cells."""
        text = row.values.get(self._text)
        length = len(text if isinstance(text, str) else row.cells[self._text])
        for column in self._unnamed.intersection(row.values).difference(self._options):
            value = row.values[column]
            if option := suspected_option(value, text):
                self._options[column] = option
            elif column in self._named_as_offsets and (numbers := _whole_numbers(value)):
                is_within = all(-1 <= number <= length for number in numbers)  # -1 is "no answer".
                self._surplus_within[column] += 1 if is_within else -1

    def report(self) -> None:
        """Warns once of each suspected column."""
        options = {column: "--spans-column" for column, surplus in self._surplus_within.items() if surplus >= 0}
        for column, option in sorted((options | self._options).items()):
            _log.warning(
                "the column %r seems to hold %s, which will not fit the new rows. Give it with %s to have it follow "
                "the words.",
                self._names[column],
                _HOLDS[option],
                option,
            )


def _is_named_as_offsets(name: str) -> bool:
    words = {word.lower() for word in _NAME_WORD.findall(name)}
    return bool(words & _OFFSET_WORDS) and not words & _TIME_WORDS


def _whole_numbers(cell: Any) -> list[int]:
    """Returns the cell's number or its list of numbers, and nothing if it has anything else."""
    value = read_cell(cell).value
    items = list(value) if is_list(value) else [value]
    numbers = [number for number in map(whole_number, items) if number is not None]
    return numbers if len(numbers) == len(items) else []

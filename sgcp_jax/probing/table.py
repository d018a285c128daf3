"""Reads the texts to probe, and their labels, from a user's table."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.tables import Nested, read_table

_log = logging.getLogger(__name__)


class Columns(NamedTuple):
    """One text and one label for each row. A row that cannot be read has an empty text."""

    texts: list[str]
    labels: list[Any] | None


def read_columns(path: str, column: str, label_column: str | None, header: bool | None) -> Columns:
    """Reads the columns, of which each is given by its name, in any case, or by its number from 1."""
    names = {name.strip().casefold() for name in (column, label_column) if name and not name.isdecimal()}

    def is_header(cells: Sequence[str]) -> bool:
        return not names.isdisjoint(map(str.casefold, cells))

    table = read_table(path, is_header, trusts_quotes=True, header=header)
    text_index = table.find(column, path)
    label_index = None if label_column is None else table.find(label_column, path)
    if label_index == text_index:
        raise InputError(f"{path}: --column and --label-column are the same column. Name two different ones.")

    texts = []
    labels: list[Any] = []
    problems = []
    for row in table.rows:
        problem = row.problem or (
            "its text is a list or an object" if isinstance(row.cells[text_index], Nested) else ""
        )
        if problem:
            problems.append(f"line {row.line}: {problem}")
        texts.append("" if problem else row.cells[text_index])
        if problem or label_index is None:
            labels.append(None)
        else:
            labels.append(row.values.get(label_index) if row.values else row.cells[label_index])
    if problems:
        _log.warning(
            "%s: %d rows cannot be read, and are not tested. The first is %s", path, len(problems), problems[0]
        )
    return Columns(texts, None if label_index is None else labels)

"""Reads the texts to probe, and their labels, from a user's table."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.tables import Nested, Table, read_table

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
    text_index = _index(table, column, path)
    label_index = None if label_column is None else _index(table, label_column, path)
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


def _index(table: Table, column: str, path: str) -> int:
    exact = [index for index, name in enumerate(table.columns) if name == column]
    alike = [index for index, name in enumerate(table.columns) if name.casefold() == column.strip().casefold()]
    matches = exact or alike
    if len(matches) > 1:
        numbers = " or ".join(str(index + 1) for index in matches)
        raise InputError(f"{path} has {len(matches)} columns named {column!r}. Give the number of one: {numbers}.")
    if matches:
        return matches[0]
    if column.isdecimal() and 1 <= int(column) <= table.width:
        return int(column) - 1
    raise InputError(
        f"{path} has no column {column!r}, only {table.describe_columns()}. Give a name, or a number from 1."
    )

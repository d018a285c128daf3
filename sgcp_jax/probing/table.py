"""Reads the texts to probe, and their labels, from a user's table."""

import logging
from typing import Any, NamedTuple

from sgcp_jax.augmentation.annotations.cells import is_list, read_cell
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.errors import InputError
from sgcp_jax.probing.spacing import JoinedTokens
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.formats.table import typed_row
from sgcp_jax.text.tables import Nested

_log = logging.getLogger(__name__)


class Columns(NamedTuple):
    """One text and one label for each row. A row that cannot be read has an empty text."""

    texts: list[str]
    labels: list[Any] | None


def read_columns(path: str, column: str | None, label_column: str | None, header: bool | None) -> Columns:
    """Reads the columns, of which each is given by its name, in any case, or by its number from 1."""
    sheet = Sheet(path, column, header, other_columns=[label_column] if label_column else [])
    label_index = None if label_column is None else sheet.find(label_column)
    if label_index == sheet.column:
        raise InputError(f"{path}: --column and --label-column are the same column. Name two different ones.")

    texts = []
    labels: list[Any] = []
    problems = []
    for row in sheet.rows():
        text = "" if row.problem else _text(row, sheet.column)
        problem = "its text is a list or an object" if isinstance(text, Nested) else row.problem
        if problem:
            problems.append(f"line {row.line}: {problem}")
        texts.append("" if problem else text)
        labels.append(None if problem or label_index is None else _value(row, label_index))
    if problems:
        _log.warning(
            "%s: %d rows cannot be read, and are not tested. The first is %s", path, len(problems), problems[0]
        )
    return Columns(texts, None if label_index is None else labels)


def _value(row: Row, column: int) -> Any:
    return row.values.get(column) if row.values else row.cells[column]


def _text(row: Row, column: int) -> str:
    """Returns a cell's text. It may be given as a list of tokens, which a CSV file has as JSON or Python prints it."""
    value = read_cell(_value(row, column)).value
    if not is_list(value) or not all(isinstance(item, str) for item in value):
        return row.cells[column]
    [text] = typed_row(row.line, {0: value}, width=1).cells
    return text if isinstance(text, Nested) or len(value) == 1 else JoinedTokens(text)

"""Reads a user's labelled table."""

import logging
from typing import NamedTuple

from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.data.sample import sample
from sgcp_jax.errors import InputError
from sgcp_jax.text.labels import warn_of_like_labels
from sgcp_jax.text.tokens import MAX_CHARACTERS

_log = logging.getLogger(__name__)


class Columns(NamedTuple):
    """The columns to read, each by its name or by its number from 1."""

    text: str  # The one to rewrite.
    label: str
    pair: str | None = None  # A second text, which stays as it is.
    header: bool | None = None  # Whether the first row names the columns. None if the user has not said.


class Row(NamedTuple):
    """One labelled text or pair."""

    text: str
    label: str
    pair: str | None = None

    def with_text(self, text: str, is_second: bool) -> tuple[str, ...]:
        """Returns what the classifier reads if `text` stands in for the row's own.

        >>> Row("It rains.", "yes", pair="It is wet.").with_text("Rain falls.", is_second=True)
        ('It is wet.', 'Rain falls.')
        """
        if self.pair is None:
            return (text,)
        return (self.pair, text) if is_second else (text, self.pair)


class Table(NamedTuple):
    """The usable rows of a file."""

    path: str
    rows: list[Row]
    text_is_second: bool
    labels: set[str]  # Of all its rows, drawn or not.


def read_labelled(path: str, columns: Columns, most: int | None = None, seed: int = 0) -> Table:
    """Reads at most `most` rows, drawn by the seed. Those without a text or a label are reported and left out."""
    other_names = [name for name in (columns.label, columns.pair) if name is not None]
    sheet = Sheet(path, columns.text, columns.header, other_names)
    other_places = [sheet.find(name) for name in other_names]
    if len({sheet.column, *other_places}) <= len(other_places):
        raise InputError(
            f"{path}: one column is named twice. Name a different one for each of its texts and its label."
        )

    rows = []
    problems = []
    for row in sheet.rows():
        cells = [] if row.problem else [sheet.sentence(row), *(row.cells[place] for place in other_places)]
        if cells and all(cells):
            rows.append(Row(*(cell[:MAX_CHARACTERS] for cell in cells)))
        else:
            problems.append(f"line {row.line}: {row.problem or 'a text or the label is empty'}")
    if problems:
        _log.warning("%s: left out %d rows. The first is %s", path, len(problems), problems[0])
    if not rows:
        raise InputError(f"{path} has no row with a text and a label. Check the columns.")

    labels = {row.label for row in rows}
    warn_of_like_labels(labels, path)
    if most:
        drawn_numbers = sample(map(str, range(len(rows))), most, seed)
        rows = [rows[int(number)] for number in drawn_numbers]
    text_is_second = columns.pair is not None and sheet.column > sheet.find(columns.pair)
    return Table(path, rows, text_is_second, labels)


def classes_of(train: Table, tests: list[Table]) -> list[str]:
    """Returns the sorted labels, after checking that they are classes and that the tests have no others."""
    classes = sorted(train.labels)
    if len(classes) < 2 or len(classes) > max(2, len(train.rows) // 2):
        raise InputError(
            f"{train.path} has {len(classes)} labels in {len(train.rows)} rows. Name a column of two or more classes "
            "with --label-column, and give at least two rows for each."
        )
    for test in tests:
        if unknown := sorted(test.labels.difference(classes)):
            raise InputError(
                f"{test.path} has the label {unknown[0]!r:.40}, which {train.path} lacks. Spell them alike."
            )
    _log.info("%s: the classes are %.300s", train.path, ", ".join(map(repr, classes)))
    return classes

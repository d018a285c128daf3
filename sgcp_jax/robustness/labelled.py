"""Reads a user's labelled table."""

import logging
from typing import NamedTuple

from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.data.sample import sample
from sgcp_jax.errors import InputError
from sgcp_jax.text.tokens import MAX_CHARACTERS

_log = logging.getLogger(__name__)


class Columns(NamedTuple):
    text: str  # The one to rewrite. Each is a name, or a number from 1.
    label: str
    pair: str | None = None


class Row(NamedTuple):
    text: str
    label: str
    pair: str | None

    def with_text(self, text: str, is_second: bool) -> tuple[str, ...]:
        """What the classifier reads."""
        return (text,) if self.pair is None else (self.pair, text) if is_second else (text, self.pair)


class Table(NamedTuple):
    path: str
    rows: list[Row]
    text_is_second: bool
    labels: set[str]  # Of all its rows, drawn or not.


def read_labelled(path: str, columns: Columns, most: int | None = None, seed: int = 0) -> Table:
    """At most `most` rows, drawn by the seed. Those without a text or a label are reported and left out."""
    sheet = Sheet(path, columns.text)
    places = [sheet.column, *(sheet.find(name) for name in columns[1:] if name is not None)]
    if len(set(places)) < len(places):
        raise InputError(
            f"{path}: one column is named twice. Name a different one for each of its texts and its label."
        )
    rows, unusable = [], []
    for row in sheet.rows():
        cells = [sheet.sentence(row), *(row.cells[place] for place in places[1:] if not row.problem)]
        if all(cells):
            text, label, *pair = (cell[:MAX_CHARACTERS] for cell in cells)
            rows.append(Row(text, label, pair[0] if pair else None))
        else:
            unusable.append(f"line {row.line}: {row.problem or 'a text or the label is empty'}")
    if unusable:
        _log.warning("%s: left out %d rows. The first is %s", path, len(unusable), unusable[0])
    if not rows:
        raise InputError(f"{path} has no row with a text and a label. Check the columns.")
    labels = {row.label for row in rows}
    if most:
        rows = [rows[int(number)] for number in sample(map(str, range(len(rows))), most, seed)]
    return Table(path, rows, places[0] > places[-1], labels)


def classes_of(train: Table, tests: list[Table]) -> list[str]:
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

"""The columns that augmenting reads and adds, and the rows that it makes."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.formats.kinds import Kind
from sgcp_jax.text.tables import Table

_MARK = "paraphrase_of"  # The new column, in which a paraphrase has the number of its row.


class NewRow(NamedTuple):
    """A new row is a copy of its source but for these values."""

    changed: dict[int, Any]  # By their columns.
    added: dict[str, Any]  # By the names of the new columns.


class Family(NamedTuple):
    """A row of the table, and the rows that are made from it."""

    source: Row
    new_rows: list[NewRow]


class Interleaving(NamedTuple):
    """The rows of some families in their order, for a format that is written column by column."""

    sources: list[int]  # For each row, the place of its family.
    new_rows: dict[int, NewRow]  # By their places among the rows.

    @classmethod
    def of(cls, families: Iterable[Family]) -> "Interleaving":
        """Puts each family's new rows after their source."""
        rows = cls(sources=[], new_rows={})
        for place, family in enumerate(families):
            rows.sources.append(place)
            for new_row in family.new_rows:
                rows.new_rows[len(rows.sources)] = new_row
                rows.sources.append(place)
        return rows

    def changed(self, column: int) -> dict[int, Any]:
        """Returns the values of one of the table's columns that are not the source's, by the places of their rows."""
        return {place: row.changed[column] for place, row in self.new_rows.items() if column in row.changed}

    def added(self, name: str) -> list[Any]:
        """Returns all the values of a new column, with None for each source."""
        places = range(len(self.sources))
        return [self.new_rows[place].added[name] if place in self.new_rows else None for place in places]


class Columns(NamedTuple):
    """The index of each column that has a role, and the names of the new columns."""

    text: int
    keep: list[int]
    label: int | None
    spans: list[int]
    tags: list[int]
    mark: str
    score: str | None
    shape: str | None

    @property
    def annotations(self) -> list[int]:
        """The columns whose values must follow the words."""
        return [*self.spans, *self.tags]

    @property
    def added(self) -> dict[str, type]:
        """The type of each new column, in their order."""
        types = [(self.mark, int), (self.score, float), (self.shape, str)]
        return {name: value_type for name, value_type in types if name is not None}


class ColumnNames(NamedTuple):
    """The columns as the user gives them: by name, or by number from 1."""

    text: str | None
    keep: list[str]
    label: str | None
    spans: list[str]
    tags: list[str]
    score: str | None
    shape: str | None

    @property
    def others(self) -> list[str]:
        """The table's columns that are named besides the text."""
        return [name for name in (*self.keep, self.label, *self.spans, *self.tags) if name is not None]

    def find(self, table: Table, text: int, origin: str) -> Columns:
        """Looks the columns up in a table whose column of sentences is `text`."""
        label = "intent" if self.label is None and table.kind is Kind.RASA else self.label
        columns = Columns(
            text=text,
            keep=[table.find(name, origin) for name in self.keep],
            label=None if label is None else table.find(label, origin),
            spans=list(dict.fromkeys(table.find(name, origin) for name in self.spans)),
            tags=list(dict.fromkeys(table.find(name, origin) for name in self.tags)),
            mark=unused_name(_MARK, table.columns),
            score=self.score,
            shape=self.shape,
        )
        if len({text, *columns.annotations}) <= len(columns.annotations):
            raise InputError(
                f"{origin}: --column, --spans-column and --tags-column name one column twice. Give each its own."
            )
        _check_new_name("--score-column", self.score, [*table.columns, columns.mark], origin)
        _check_new_name("--shape-column", self.shape, [*table.columns, columns.mark, self.score], origin)
        return columns


def name_list(given: str | int | Iterable[str | int] | None) -> list[str]:
    """Returns one column or several as a list of names.

    >>> name_list("slots"), name_list([2, "city"]), name_list(None)
    (['slots'], ['2', 'city'], [])
    """
    if given is None:
        return []
    return [str(given)] if isinstance(given, str) or not isinstance(given, Iterable) else list(map(str, given))


def unused_name(name: str, taken: Sequence[str]) -> str:
    """Returns `name`, with a number after it if it is taken.

    >>> unused_name("note", ["note", "note_2"])
    'note_3'
    """
    numbered_names = (f"{name}_{number}" for number in itertools.count(2))
    return next(candidate for candidate in itertools.chain([name], numbered_names) if candidate not in taken)


def distinct_names(table: Table) -> list[str]:
    """Returns a name for each column, for a format in which none may be missing or repeated.

    >>> distinct_names(Table(["", "text", "text"], [], 3))
    ['column_1', 'text', 'text_2']
    """
    names: list[str] = []
    for number, name in enumerate(table.columns or [""] * table.width, 1):
        if not name or name in names:
            name = unused_name(name or f"column_{number}", [*table.columns, *names])
        names.append(name)
    return names


def _check_new_name(option: str, name: Any, taken: list[str | None], origin: str) -> None:
    if name is None:
        return
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"{option} is {name!r:.40}. Give a name for the new column.")
    if name in taken:
        raise InputError(f"{origin} would have two columns named {name!r}. Give {option} a name of its own.")

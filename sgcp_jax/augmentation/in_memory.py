"""A list of dicts or a DataFrame as a table, and the same type again with the new rows."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from sgcp_jax.augmentation.rows import Columns, Family, Interleaving
from sgcp_jax.errors import InputError
from sgcp_jax.text.formats.table import key_places, keyed_row, typed_row
from sgcp_jax.text.tables import Table

_DTYPES = {int: "Int64", float: "float64", str: "object"}


class Dicts:
    """Rows that are given as a list of dicts."""

    origin = "the list"

    def __init__(self, records: Sequence[Any]) -> None:
        for index, record in enumerate(records):
            if not isinstance(record, Mapping):
                raise InputError(
                    f"`table`, item {index}: {record!r:.40} is not a dict. Give rows such as {{'text': 'Hello'}}, or "
                    "call Paraphraser.paraphrase_batch."
                )
        self._records = records
        places = key_places(records)
        self._keys = list(places)
        rows = [keyed_row(number, record, places) for number, record in enumerate(records, 1)]
        self.table = Table(list(map(str, places)), rows, len(places))

    def with_new_rows(self, families: Sequence[Family], columns: Columns) -> list[dict[Any, Any]]:
        """Returns new dicts, in which a source has None for each new key."""
        records = []
        for record, family in zip(self._records, families, strict=True):
            records.append({**record, **dict.fromkeys(columns.added)})
            for new_row in family.new_rows:
                changed = {self._keys[column]: value for column, value in new_row.changed.items()}
                records.append({**record, **changed, **new_row.added})
        return records


class Frame:
    """Rows that are given as a DataFrame."""

    origin = "the DataFrame"

    def __init__(self, frame: Any) -> None:
        if frame.columns.nlevels > 1:
            raise InputError("the DataFrame has several levels of column names. Give it one name for each column.")
        self._frame = frame
        width = len(frame.columns)
        values_by_column = [_values(frame.iloc[:, column]) for column in range(width)]
        all_values = zip(*values_by_column, strict=True)
        rows = [typed_row(number, dict(enumerate(values)), width) for number, values in enumerate(all_values, 1)]
        self.table = Table(list(map(str, frame.columns)), rows, width)

    def with_new_rows(self, families: Sequence[Family], columns: Columns) -> Any:
        """Returns a new frame. An index of plain numbers is counted afresh; any other repeats a source's label."""
        import pandas

        rows = Interleaving.of(families)
        frame = self._frame.take(rows.sources)
        for column in (columns.text, *columns.annotations):
            if changed := rows.changed(column):
                frame.isetitem(column, _with_values(frame.iloc[:, column], changed))
        for name, value_type in columns.added.items():
            frame[name] = pandas.Series(rows.added(name), index=frame.index, dtype=_DTYPES[value_type])
        if frame.index.name is None and pandas.api.types.is_integer_dtype(frame.index):
            return frame.reset_index(drop=True)
        return frame


def wrapped(rows: Any) -> Dicts | Frame:
    """Returns the rows under the class for their type."""
    pandas = sys.modules.get("pandas")  # Whoever has a DataFrame has imported it.
    if pandas and isinstance(rows, pandas.DataFrame):
        return Frame(rows)
    if isinstance(rows, list | tuple):
        return Dicts(rows)
    raise InputError(
        f"`table` is of type {type(rows).__name__}. Give a file's path, a list of dicts or a pandas DataFrame."
    )


def _values(series: Any) -> list[Any]:
    return [None if is_missing else value for value, is_missing in zip(series.tolist(), series.isna(), strict=True)]


def _with_values(series: Any, changed: Mapping[int, Any]) -> Any:
    """Returns a series of the same dtype, with other values at some places."""
    import pandas

    if isinstance(series.dtype, pandas.CategoricalDtype):
        new_categories = [value for value in dict.fromkeys(changed.values()) if value not in series.cat.categories]
        series = series.cat.add_categories(new_categories)
    values = [changed.get(place, value) for place, value in enumerate(series.tolist())]
    return pandas.Series(values, index=series.index, dtype=series.dtype)

"""Writes Parquet with pyarrow, which is an extra."""

import contextlib
import io
import itertools
import json
import logging
from collections.abc import Iterable, Sequence
from typing import IO, Any

from sgcp_jax.augmentation.rows import Columns, Family, Interleaving
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.augmentation.writers.converted import as_text, converted
from sgcp_jax.errors import InputError
from sgcp_jax.text.formats.parquet import opened

_log = logging.getLogger(__name__)
_TYPE_NAMES = {int: "int64", float: "float64", str: "string"}  # Arrow and Hugging Face spell them alike.
_HUGGING_FACE = b"huggingface"


def copy(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes a Parquet file's rows and the new ones, with its own column types and metadata."""
    import pyarrow.parquet

    remaining = iter(families)
    with opened(sheet.path) as source:
        schema = _new_schema(source.schema, columns)
        with pyarrow.parquet.ParquetWriter(file, schema) as writer:
            for batch in source.batches():
                batch_families = list(itertools.islice(remaining, batch.num_rows))
                try:
                    writer.write_table(_with_new_rows(batch, batch_families, columns, schema))
                except (pyarrow.ArrowInvalid, OverflowError) as error:  # Such as tags in a list of a fixed length.
                    raise InputError(
                        f"the types of {sheet.path} cannot hold the new rows ({str(error)[:200]}). Write .jsonl."
                    ) from None


def write(sheet: Sheet, columns: Columns, families: Iterable[Family], file: IO[bytes]) -> None:
    """Writes a table of another format. Each column has the type of its values, and text stays text."""
    import pyarrow.parquet

    table = converted(sheet, columns, families)
    rows = list(table.rows)
    arrays = []
    for name in table.names:
        values = [row.values.get(name) for row in rows]
        if name in columns.added:
            arrays.append(pyarrow.array(values, _TYPE_NAMES[columns.added[name]]))
        else:
            arrays.append(_inferred_array(name, values))
    pyarrow.parquet.write_table(pyarrow.table(arrays, names=list(map(as_text, table.names))), file)


def _inferred_array(name: str, values: list[Any]) -> Any:
    import pyarrow.parquet

    with contextlib.suppress(pyarrow.ArrowException, OverflowError, UnicodeError):
        array = pyarrow.array(values)
        pyarrow.parquet.write_table(pyarrow.table({"trial": array[:1]}), io.BytesIO())  # Arrow has more types.
        return array
    _log.warning("the column %r has values that fit no one type of Parquet's, so it holds them as text or JSON.", name)
    return pyarrow.array([None if value is None else as_text(value) for value in values], "string")


def _new_schema(schema: Any, columns: Columns) -> Any:
    import pyarrow

    text = schema.field(columns.text)
    if pyarrow.types.is_dictionary(text.type):  # The new texts may be too many for its codes.
        wider = pyarrow.dictionary(pyarrow.int32(), text.type.value_type, text.type.ordered)
        schema = schema.set(columns.text, text.with_type(wider))
    for name, value_type in columns.added.items():
        schema = schema.append(pyarrow.field(name, _TYPE_NAMES[value_type]))

    metadata = dict(schema.metadata or {})
    with contextlib.suppress(LookupError, TypeError, ValueError, AttributeError):  # It is absent, or not theirs.
        description = json.loads(metadata[_HUGGING_FACE])
        description.pop("fingerprint", None)  # Their cache would take the new rows for the old ones.
        for name, value_type in columns.added.items():
            description["info"]["features"][name] = {"dtype": _TYPE_NAMES[value_type], "_type": "Value"}
        metadata[_HUGGING_FACE] = json.dumps(description)
    return schema.with_metadata(metadata)


def _with_new_rows(batch: Any, families: Sequence[Family], columns: Columns, schema: Any) -> Any:
    """Returns an Arrow table in which each row of the batch is followed by its new rows."""
    import pyarrow

    rows = Interleaving.of(families)
    arrays = []
    for column, old_values in enumerate(batch.columns):
        column_type = schema.field(column).type
        values = old_values if column_type == old_values.type else old_values.cast(column_type)
        places = list(rows.sources)
        if changed := rows.changed(column):
            values = pyarrow.concat_arrays([values, pyarrow.array(list(changed.values()), column_type)])
            for index, place in enumerate(changed, len(old_values)):
                places[place] = index
        arrays.append(pyarrow.concat_arrays([values.slice(place, 1) for place in places]))  # `take` lacks some types.
    arrays += [pyarrow.array(rows.added(name), schema.field(name).type) for name in columns.added]
    return pyarrow.Table.from_arrays(arrays, schema=schema)

"""Reads a corpus from the TensorFlow Datasets catalogue, without TensorFlow."""

import contextlib
import importlib
import io
import logging
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import tensorflow_datasets as tfds

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.tables import Table

PREFIX = "tfds:"

_SPLITS = {"train": "train", "validation": "val", "dev": "val", "test": "test"}


class NamedTable(NamedTuple):
    """A split's table comes with the name that messages give it."""

    name: str
    table: Table


def read_catalogue(location: str) -> dict[str, NamedTable]:
    """Returns each split of `tfds:NAME`, which is downloaded into `TFDS_DATA_DIR` if it is not there."""
    sources = _data_sources(location)
    if "train" not in sources:
        raise InputError(f"{location} has no train split, only {', '.join(sources)}. Choose another data set.")
    tables = {}
    for split, source in sources.items():
        if split in _SPLITS:
            tables[_SPLITS[split]] = NamedTable(f"{location}[{split}]", _table(source))
    return tables


def _data_sources(location: str) -> Mapping[str, Any]:
    name = location.removeprefix(PREFIX)
    module = re.sub(r"[/:].*", "", name)  # The name may go on to a config and a version.
    # Older data sets, GLUE among them, enter the catalogue only when their module is imported.
    with contextlib.suppress(ImportError):
        importlib.import_module(f"tensorflow_datasets.text.{module}")
    try:
        with _reports_as_messages():
            return tfds.data_source(name)
    except Exception as error:  # TFDS has no base class for failures of look-up, download and build.
        message_lines = f"{type(error).__name__}: {str(error).strip()}".splitlines()
        cause = message_lines[0][:300]
        raise InputError(f"{location} could not be loaded ({cause}). Check its name and the network.") from None


@contextlib.contextmanager
def _reports_as_messages() -> Iterator[None]:
    """Sends what TFDS prints to standard error, or drops it and its bars if the package's messages are silenced."""
    is_silenced = logging.getLogger("sgcp_jax").level > logging.INFO
    if is_silenced:
        tfds.disable_progress_bar()
    with contextlib.redirect_stdout(io.StringIO() if is_silenced else sys.stderr):
        yield


def _table(records: Any) -> Table:
    columns = list(records.dataset_info.features)
    rows = (_row(number, record, columns) for number, record in enumerate(records, 1))
    return Table(columns, rows, len(columns))


def _row(number: int, record: Mapping[str, Any], columns: list[str]) -> Row:
    return Row(number, [_cell(record[column]) for column in columns])


def _cell(value: Any) -> str:
    return value.decode("utf-8", "replace").strip() if isinstance(value, bytes) else str(value)

"""Reads a corpus from the TensorFlow Datasets catalogue, without TensorFlow."""

import contextlib
import importlib
import re
import sys
from typing import Any

import tensorflow_datasets as tfds

from sgcp_jax.errors import InputError
from sgcp_jax.text.tables import Row, Table

PREFIX = "tfds:"

_SPLITS = {"train": "train", "validation": "val", "dev": "val", "test": "test"}


def read_catalogue(location: str) -> dict[str, tuple[str, Table]]:
    """Each split of `tfds:NAME` as a name and a table, downloaded into `TFDS_DATA_DIR` if it is not there."""
    name = location.removeprefix(PREFIX)
    # Older data sets, GLUE among them, enter the catalogue only when their module is imported.
    with contextlib.suppress(ImportError):
        importlib.import_module(f"tensorflow_datasets.text.{re.split(r'[/:]', name)[0]}")
    try:
        with contextlib.redirect_stdout(sys.stderr):
            sources = tfds.data_source(name)
    except Exception as error:  # TFDS has no base class for failures of look-up, download and build.
        cause = f"{type(error).__name__}: {str(error).strip()}".splitlines()[0][:300]
        raise InputError(f"{location} could not be loaded ({cause}). Check its name and the network.") from None
    if "train" not in sources:
        raise InputError(f"{location} has no train split, only {', '.join(sources)}. Choose another data set.")
    return {
        _SPLITS[split]: (f"{location}[{split}]", _table(source))
        for split, source in sources.items()
        if split in _SPLITS
    }


def _table(records: Any) -> Table:
    columns = list(records.dataset_info.features)
    rows = (Row(line, [_cell(record[column]) for column in columns]) for line, record in enumerate(records, 1))
    return Table(columns, rows, len(columns))


def _cell(value: Any) -> str:
    return value.decode("utf-8", "replace").strip() if isinstance(value, bytes) else str(value)

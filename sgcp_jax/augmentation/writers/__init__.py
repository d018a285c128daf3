"""Writes an augmented table, one file a format. The output's name decides which."""

import functools
from pathlib import Path

from sgcp_jax.augmentation.rows import Columns
from sgcp_jax.augmentation.sheet import Sheet
from sgcp_jax.augmentation.writers import json_text, parquet, plain, rasa, workbook
from sgcp_jax.augmentation.writers.lines import LineCopier
from sgcp_jax.augmentation.writers.routes import Journalled, Streamed, WriteWhole
from sgcp_jax.errors import InputError
from sgcp_jax.text.files import format_suffix, is_compressed
from sgcp_jax.text.formats.kinds import Kind, check_installed, named_kind

_SUFFIX_CHOICE = "End its name with .csv, .tsv, .jsonl, .json, .yml, any of those and .gz, .parquet or .xlsx."
_BINARY = (Kind.PARQUET, Kind.XLSX)
# Names that promise what is not written. Under any other unknown name, such as .txt, text keeps its format.
_FOREIGN_SUFFIXES = {
    *(".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".docx", ".pdf", ".html", ".xml", ".conll", ".spacy"),
    *(".arrow", ".feather", ".orc", ".avro", ".h5", ".npy", ".npz", ".pkl", ".pickle", ".db", ".sqlite", ".tfrecord"),
    *(".zip", ".gzip", ".bz2", ".xz", ".zst", ".7z", ".tar", ".tgz"),
}
# A copy keeps all that its file has. A conversion has the table's cells alone.
_COPIERS: dict[Kind, WriteWhole] = {
    Kind.JSON_ARRAY: json_text.copy_array,
    Kind.PARQUET: parquet.copy,
    Kind.XLSX: workbook.copy,
    Kind.RASA: rasa.copy,
}
CONVERTERS: dict[Kind, WriteWhole] = {
    Kind.CSV: functools.partial(plain.write_delimited, ","),
    Kind.TSV: functools.partial(plain.write_delimited, "\t"),
    Kind.JSON_LINES: plain.write_json_lines,
    Kind.JSON_ARRAY: plain.write_json_array,
    Kind.PARQUET: parquet.write,
    Kind.XLSX: workbook.write,
    Kind.RASA: rasa.write,
}


def choose(sheet: Sheet, columns: Columns, out: Path, most_added: int) -> Streamed | Journalled:
    """Returns the writer of `out`, or refuses an output that could not be written."""
    kind = _kind(sheet, out)
    check_installed(kind, out)
    rasa.check(sheet, columns, kind, out)
    if kind is Kind.XLSX:
        workbook.check_fits(sheet, out, most_added)

    if kind is not sheet.table.kind:
        is_spreadsheet_text = kind in (Kind.CSV, Kind.TSV)
        return Journalled(sheet, columns, CONVERTERS[kind], is_compressed(out), is_spreadsheet_text)
    if kind in _COPIERS:
        return Journalled(sheet, columns, _COPIERS[kind], is_compressed(out), is_spreadsheet_text=False)
    return Streamed(LineCopier(sheet, columns), is_compressed(out))


def _kind(sheet: Sheet, out: Path) -> Kind:
    source_kind = sheet.table.kind
    assert source_kind is not None
    kind = named_kind(out)
    if kind is None and (source_kind in _BINARY or format_suffix(out) in _FOREIGN_SUFFIXES):
        raise InputError(f"{out} names no format that can be written. {_SUFFIX_CHOICE}")
    if kind in _BINARY and is_compressed(out):
        raise InputError(f"{out}: {kind} is compressed already. Take .gz off its name.")
    # People call JSON Lines .json and TSV .csv. A list of sentences has no delimiter of its own to keep, though.
    is_list = sheet.table.dialect is not None and sheet.table.width == 1
    is_named_alike = format_suffix(out) == format_suffix(sheet.path) and kind not in _BINARY
    if kind is None or (is_named_alike and not is_list):
        return source_kind
    return kind

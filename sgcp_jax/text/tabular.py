"""Notices a table that was given where one sentence a line is expected."""

import csv
import itertools
import json
import logging
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

_log = logging.getLogger(__name__)
_SAMPLE_LINES = 50
_LEAST_SHARE = 0.75  # Of the sampled lines, which must look alike.
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".psv"}
_JSON_START = re.compile(r'\[?\s*\{\s*"[^"]*"\s*:.*[][{},]$|\[\s*\{?$|\{$|\[\s*".*"\s*\]$')
_COMMENT_STARTS = ("# ", "//", "```")  # Of the notes that an export may put above its rows.
_COLUMN_NAME = re.compile(r"(?i)(sentence|text|question|utterance|query|source|input)s?[ _]?\d?")
_NUMBER_WITH_COMMAS = re.compile(r"(?<![\d,])\d{1,3}(,\d{3})+(?!\d)")
_CODE = re.compile(r"[-+]?\w([\w.:/-]*\w)?")  # A label, an id or a number.
_SENTENCE_END = re.compile(r"[?!]$|[a-z]{2}\.$| \.$")  # Not the stop of "e.g." or "U.S.".


class _Table(NamedTuple):
    kind: str  # As a message names it.
    column: str  # The name or the number of the one that seems to hold sentences.


def warn_if_table(lines: Iterable[str], origin: str, has_tabbed_sentences: bool = False) -> None:
    """Warns if the first lines look like a table's rows, and names the command that reads one.

    With `has_tabbed_sentences`, the caller has a use for tabs, so they are no sign of a table.
    """
    filled_lines = (line.strip(" ") for line in lines if line.strip() and not line.startswith(_COMMENT_STARTS))
    sample = list(itertools.islice(filled_lines, _SAMPLE_LINES))
    if not sample:
        return
    is_named_table = not _TABLE_SUFFIXES.isdisjoint(suffix.lower() for suffix in Path(origin).suffixes[-2:])
    delimiters = ",;|" if has_tabbed_sentences else "\t,;|"
    table = _json_table(sample) or _delimited_table(sample, delimiters, is_named_table)
    if table is None and is_named_table:
        table = _single_column(sample)
    if table is None:
        return
    file = origin if Path(origin).suffix else "TABLE"
    command = shlex.join(["sgcp", "augment", file, "--column", table.column, "--out", "FILE"])
    _log.warning(
        "%s looks like a table (%s), but each whole line is taken for a sentence. Give one sentence a line, or "
        "paraphrase a table's column with `%s`.",
        origin,
        table.kind,
        command,
    )


def _json_table(sample: list[str]) -> _Table | None:
    first_line = sample[0]
    if not _JSON_START.match(first_line):
        return None
    try:
        record = json.loads(first_line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        return _Table("JSON", "NAME")
    keys = [key for key, value in record.items() if isinstance(value, str) and " " in value]
    return _Table("JSON Lines", keys[0][:40] if keys else "NAME")


def _delimited_table(sample: list[str], delimiters: str, is_named_table: bool) -> _Table | None:
    for delimiter in delimiters:
        all_rows = [_cells(line, delimiter) for line in sample]
        [(width, _)] = Counter(map(len, all_rows)).most_common(1)
        rows = [row for row in all_rows if len(row) == width]
        if width == 1:
            continue
        convincing_rows = [row for row in rows if delimiter == "\t" or _are_cells(row, is_named_table)]
        if len(convincing_rows) >= _LEAST_SHARE * len(sample):
            return _Table("TSV" if delimiter == "\t" else "CSV", _sentence_column(rows))
    return None


def _single_column(sample: list[str]) -> _Table | None:
    """Recognises a table of one column by its header, or by the quotes around a sentence that has a comma."""
    header = sample[0].strip('"')
    if _COLUMN_NAME.fullmatch(header):
        return _Table("CSV", header)
    is_quoted = any(line.startswith('"') and "," in line and len(_cells(line, ",")) == 1 for line in sample)
    return _Table("CSV", "1") if is_quoted else None


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "\t":
        return line.strip().split("\t")
    try:
        return next(csv.reader([_NUMBER_WITH_COMMAS.sub("0", line)], delimiter=delimiter, strict=True))
    except csv.Error:  # Such as the quotation marks of ordinary prose.
        return [line]


def _are_cells(parts: list[str], is_named_table: bool) -> bool:
    """Tells the cells of a row from the parts of a sentence, which may have commas and may even lack their spaces."""
    first, *others = parts
    ends_in_code = _CODE.fullmatch(parts[-1].strip()) is not None
    has_inner_end = any(_SENTENCE_END.search(part) for part in parts[:-1])
    if any(part.startswith(" ") for part in others):
        return ends_in_code and (has_inner_end or is_named_table)
    starts_with_code = _CODE.fullmatch(first) is not None and re.search(r"[\d_]", first) is not None
    return is_named_table or ends_in_code or has_inner_end or starts_with_code


def _sentence_column(rows: list[list[str]]) -> str:
    """Returns the name, or else the number, of the column that has the most words."""
    word_counts = [sum(len(cell.split()) for cell in column) for column in zip(*rows, strict=True)]
    index = word_counts.index(max(word_counts))
    name = rows[0][index].strip()
    return name if _COLUMN_NAME.fullmatch(name) else str(index + 1)

"""Reads TSV, CSV and JSON Lines files into rows of text cells."""

import csv
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import TextFile

_DELIMITERS = "\t;|,"  # A tie goes to the one that sentences hold least often.
_SAMPLE_ROWS = 50
_QUOTED_CELL = re.compile(r'"([^"]*(?:""[^"]*)*)"')
_HEADER_WORD = re.compile(r"(?i)\b(sentence|question|text|source|target|original|paraphrase|label)s?\b")


class Nested(str):
    """A JSON cell that holds an object or several sentences, and so is no sentence."""


class Row(NamedTuple):
    line: int
    cells: Sequence[str]
    problem: str = ""  # Why the row could not be read. Its cells are then whatever could be saved.


class Table(NamedTuple):
    columns: Sequence[str]  # Empty where the file has no header.
    rows: Sequence[Row]
    width: int


def read_table(path: str | Path, is_header: Callable[[Sequence[str]], bool]) -> Table:
    """Reads a table, whose kind is told from its content. Blank rows and those above the header are skipped.

    `is_header` recognises the header by the column names that the caller expects. If no row satisfies it,
    the first full row is the header when it looks like names, not sentences.
    """
    lines = list(TextFile(path))
    first = next((line.strip() for line in lines if line.strip()), None)
    if first is None:
        raise InputError(f"{path} is empty. Give a table with at least one row.")
    if re.match(r"\[\s*(\{|$)", first):
        raise InputError(f"{path} is one JSON array. Save it as JSON Lines, with one object on each line.")
    if re.match(r'\{\s*("|$)', first) or Path(path).suffix.lower() in (".jsonl", ".ndjson"):
        return _read_json_lines(lines)
    return _read_delimited(lines, is_header)


def _read_json_lines(lines: list[str]) -> Table:
    records: dict[int, Any] = {}
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
    keys = (key for record in records.values() if isinstance(record, dict) for key in record)
    columns = list(dict.fromkeys(keys))
    rows = [
        Row(number, [_json_cell(record.get(column)) for column in columns])
        if isinstance(record, dict)
        else Row(number, [lines[number - 1]], "the line is not a JSON object")
        for number, record in records.items()
    ]
    return Table(columns, rows, len(columns))


def _json_cell(value: Any) -> str:
    if isinstance(value, list) and (len(value) == 1 or not any(" " in str(item) for item in value)):
        value = " ".join(map(str, value))  # A sentence given as its tokens.
    if isinstance(value, list | dict):
        return Nested(json.dumps(value))
    # JSON can spell half of a surrogate pair, which no encoding can write.
    return "" if value is None else str(value).encode("utf-8", "replace").decode().strip()


def _read_delimited(lines: list[str], is_header: Callable[[Sequence[str]], bool]) -> Table:
    samples = {d: list(itertools.islice(_split(lines, d), _SAMPLE_ROWS)) for d in _DELIMITERS}
    for delimiter, sample in samples.items():
        for row in sample:
            if is_header(row.cells):
                return _table(lines, delimiter, len(row.cells), row)

    def agreement(delimiter: str) -> tuple[float, int]:
        """The share of rows that have the commonest width above one, and that width."""
        widths = Counter(len(row.cells) for row in samples[delimiter] if len(row.cells) > 1)
        return max(((n / len(samples[delimiter]), width) for width, n in widths.items()), default=(0, 1))

    # Sentences hold commas but hardly ever tabs, so tabs in most rows settle it.
    delimiter = "\t" if agreement("\t")[0] >= 0.5 else max(_DELIMITERS, key=lambda d: agreement(d)[0])
    share, width = agreement(delimiter)
    if share < (0.75 if delimiter == "," else 0.5):  # A list of sentences, some of which have commas.
        return _table(lines, "\t", 1, None)
    top = next((row for row in samples[delimiter] if sum(map(bool, row.cells)) > 1), None)
    return _table(lines, delimiter, width, top if top and all(map(_is_name, top.cells)) else None)


def _is_name(cell: str) -> bool:
    words = len(cell.split())
    return not cell.endswith(tuple(".?!")) and (words <= 1 or (words <= 3 and bool(_HEADER_WORD.search(cell))))


def _table(lines: list[str], delimiter: str, width: int, header: Row | None) -> Table:
    rows = []
    for row in _split(lines, delimiter):
        if header and (row.line <= header.line or row.cells == header.cells):
            continue
        if any(row.cells[width:]):
            problem = f"{len(row.cells)} cells for {width} columns; quote any cell that holds {delimiter!r}"
            row = row._replace(problem=problem)
        rows.append(row._replace(cells=[*row.cells, *[""] * (width - len(row.cells))]))
    return Table([*header.cells, *[""] * width][:width] if header else [], rows, width)


def _split(lines: list[str], delimiter: str) -> Iterator[Row]:
    is_quoted = delimiter != "\t" or _tsv_is_quoted(lines)
    for row in _split_quoted(lines, delimiter) if is_quoted else _split_at_tabs(lines):
        cells = [cell.strip() for cell in row.cells]
        if any(cells):
            yield row._replace(cells=cells)


def _split_at_tabs(lines: list[str]) -> Iterator[Row]:
    return (Row(number, line.split("\t")) for number, line in enumerate(lines, 1))


def _split_quoted(lines: list[str], delimiter: str) -> Iterator[Row]:
    """CSV rows. A row with a stray quote is reported alone and does not swallow those after it."""
    start = 0
    while start < len(lines):
        rest = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            row, used = Row(start + 1, next(reader)), reader.line_num
            widths = {line.count(delimiter) + 1 for line in lines[start : start + used]}
            if used > 1 and widths == {len(row.cells)}:  # Whole rows, between two stray quotes.
                raise csv.Error("a quote is not closed")
        except csv.Error as error:
            row, used = Row(start + 1, [lines[start]], f"broken quoting ({error})"), 1
        yield row
        start += used


def _tsv_is_quoted(lines: list[str]) -> bool:
    """Whether a program quoted this TSV as it would a CSV. In most TSV files `"` is an ordinary character."""
    cells = [cell for line in lines for cell in line.split("\t")]
    if not any(cell.startswith('"') for cell in cells):
        return False
    if _misfits(_split_quoted(lines, "\t")) < _misfits(_split_at_tabs(lines)):
        return True  # Some cells hold tabs or line breaks.
    # A program quotes either every sentence or only the cells that need it.
    quoted = [match[1] for match in map(_QUOTED_CELL.fullmatch, cells) if match]
    needed = sum('"' in cell or "," in cell for cell in quoted)
    sentences, with_quotes = (sum(mark in cell for cell in cells) for mark in ' "')
    return 2 * len(quoted) > sentences or 2 * needed > with_quotes


def _misfits(rows: Iterator[Row]) -> int:
    """How many rows are broken, or not of the commonest width."""
    widths = Counter(1 if row.problem else len(row.cells) for row in rows if any(row.cells))
    return widths.total() - max((count for width, count in widths.items() if width > 1), default=0)

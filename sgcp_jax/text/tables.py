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
from sgcp_jax.text.files import read_lines

_DELIMITERS = "\t,;|"
_SAMPLE_ROWS = 50
_QUOTED_TSV_CELL = re.compile(r'(?<![^\t\n])"[^"]*(?:""[^"]*)*"(?![^\t\n])')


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
    lines = read_lines(path)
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
    if isinstance(value, list):  # A sentence given as its tokens.
        return " ".join(map(str, value))
    # JSON can spell half of a surrogate pair, which no encoding can write.
    return "" if value is None else str(value).encode("utf-8", "replace").decode().strip()


def _read_delimited(lines: list[str], is_header: Callable[[Sequence[str]], bool]) -> Table:
    samples = {d: list(itertools.islice(_split(lines, d), _SAMPLE_ROWS)) for d in _DELIMITERS}
    for delimiter, sample in samples.items():
        for row in sample:
            if is_header(row.cells):
                return _table(lines, delimiter, row, has_header=True)

    def agreement(delimiter: str) -> tuple[float, int]:
        """The share of rows that have the commonest width above one, and that width."""
        widths = Counter(len(row.cells) for row in samples[delimiter] if len(row.cells) > 1)
        return max(((n / len(samples[delimiter]), width) for width, n in widths.items()), default=(0, 1))

    # Sentences hold commas but hardly ever tabs, so tabs in most rows settle it.
    delimiter = "\t" if agreement("\t")[0] >= 0.5 else max(_DELIMITERS, key=lambda d: agreement(d)[0])
    width = agreement(delimiter)[1]
    top = next((row for row in samples[delimiter] if len(row.cells) == width), None)
    if top is None:
        return Table([], [], 0)
    has_header = all(re.fullmatch(r"([^\W\d][\w-]*( [\w-]+)?)?", cell) for cell in top.cells)
    return _table(lines, delimiter, top if has_header else top._replace(line=0), has_header)


def _table(lines: list[str], delimiter: str, top: Row, has_header: bool) -> Table:
    width = len(top.cells)
    rows = []
    for row in _split(lines, delimiter):
        if row.line <= top.line or (has_header and row.cells == top.cells):
            continue
        if any(row.cells[width:]):
            problem = f"{len(row.cells)} cells for {width} columns; quote any cell that holds {delimiter!r}"
            row = row._replace(problem=problem)
        rows.append(row._replace(cells=[*row.cells, *[""] * (width - len(row.cells))]))
    return Table(top.cells if has_header else [], rows, width)


def _split(lines: list[str], delimiter: str) -> Iterator[Row]:
    if delimiter == "\t" and not _tsv_is_quoted(lines):
        rows: Iterator[Row] = (Row(number, line.split("\t")) for number, line in enumerate(lines, 1))
    else:
        rows = _split_quoted(lines, delimiter)
    for row in rows:
        cells = [cell.strip() for cell in row.cells]
        if any(cells):
            yield row._replace(cells=cells)


def _split_quoted(lines: list[str], delimiter: str) -> Iterator[Row]:
    """CSV rows. A row with a stray quote is reported alone and does not swallow those after it."""
    start = 0
    while start < len(lines):
        rest = (lines[index].rstrip(" ") + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            row, used = Row(start + 1, next(reader)), reader.line_num
        except csv.Error as error:
            row, used = Row(start + 1, [lines[start]], f"not valid CSV ({error})"), 1
        yield row
        start += used


def _tsv_is_quoted(lines: list[str]) -> bool:
    """Whether a program quoted this TSV as it would a CSV. In most TSV files `"` is an ordinary character."""
    text = "\n".join(lines)
    cells, unquoted = _QUOTED_TSV_CELL.findall(text), _QUOTED_TSV_CELL.sub("", text)
    if not cells or '"' in unquoted:
        return False
    is_rectangular = len({line.count("\t") for line in lines if line.strip()}) == 1
    if is_rectangular and any(re.search("[\t\n]", cell) for cell in cells):
        return False  # Two stray quotes, not a cell that spans lines.
    # A program quotes either every sentence or only the cells that need it.
    return not re.search(r"[^\d\s] \w+ ", unquoted) or all(re.search('[",\t\n]', c[1:-1]) for c in cells)

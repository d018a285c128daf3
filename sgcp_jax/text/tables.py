"""Reads TSV, CSV and JSON Lines files into rows of text cells."""

import csv
import itertools
import json
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.files import TextFile

_DELIMITERS = "\t;|,"  # A tie goes to the one that sentences hold least often.
_SAMPLE_ROWS = 50
_LONGEST_ROW = 1 << 20  # How many characters are searched for the end of a row that spans lines.
_QUOTED_CELL = re.compile(r'"([^"]*(?:""[^"]*)*)"')
_HEADER_WORD = re.compile(r"(?i)\b(sentence|question|text|source|target|original|paraphrase|label)s?\b")


class Nested(str):
    """A JSON cell that holds an object or several sentences, and so is no sentence."""


class Row(NamedTuple):
    line: int
    cells: Sequence[str]
    problem: str = ""  # Why the row could not be read. Its cells are then whatever could be saved.
    line_count: int = 1


class Table(NamedTuple):
    columns: Sequence[str]  # Empty where the file has no header.
    rows: Iterable[Row]  # Read as they are needed, and only once.
    width: int
    delimiter: str = ""  # Empty for JSON Lines.
    is_quoted: bool = False
    header: Row | None = None


def read_table(
    file: str | Path | TextFile, is_header: Callable[[Sequence[str]], bool], trusts_quotes: bool = False
) -> Table:
    """Reads a table, whose kind is told from its content. Blank rows and those above the header are skipped.

    `is_header` recognises the header by the column names that the caller expects. If no row satisfies it,
    the first full row is the header when it looks like names, not sentences. With `trusts_quotes`, a validly quoted
    row is never taken for several with stray quotes.
    """
    lines = file if isinstance(file, TextFile) else TextFile(file)
    path = lines.path
    first = next((line.strip() for line in lines if line.strip()), None)
    if first is None:
        raise InputError(f"{path} is empty. Give a table with at least one row.")
    if re.match(r"\[\s*(\{|$)", first):
        raise InputError(f"{path} is one JSON array. Save it as JSON Lines, with one object on each line.")
    if re.match(r'\{\s*("|$)', first) or Path(path).suffix.lower() in (".jsonl", ".ndjson"):
        return _read_json_lines(lines)
    return _read_delimited(lines, is_header, Path(path).suffix.lower() == ".csv", trusts_quotes)


def inert(text: str) -> str:
    """`text` as a cell that no spreadsheet runs as a formula."""
    return f"'{text}" if re.match(r'[\s"]*[-=+@]', text) else text


def _read_json_lines(lines: TextFile) -> Table:
    columns = list(dict.fromkeys(key for line in lines for key in _json_object(line) or ()))
    rows = (
        Row(number, [line], "the line is not a JSON object")
        if (record := _json_object(line)) is None
        else Row(number, [_json_cell(record.get(column)) for column in columns])
        for number, line in enumerate(lines, 1)
        if line.strip()
    )
    return Table(columns, rows, len(columns))


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _json_cell(value: Any) -> str:
    if isinstance(value, list) and (len(value) == 1 or not any(" " in str(item) for item in value)):
        value = " ".join(map(str, value))  # A sentence given as its tokens.
    if isinstance(value, list | dict):
        return Nested(json.dumps(value))
    # JSON can spell half of a surrogate pair, which no encoding can write.
    return "" if value is None else str(value).encode("utf-8", "replace").decode().strip()


def _read_delimited(
    lines: TextFile, is_header: Callable[[Sequence[str]], bool], is_csv: bool, trusts_quotes: bool
) -> Table:
    tsv_is_quoted = _tsv_is_quoted(lines)

    def is_quoted(delimiter: str) -> bool:
        return delimiter != "\t" or tsv_is_quoted

    def split(delimiter: str, trusting: bool = False) -> Iterator[Row]:
        return _stripped(_split_quoted(lines, delimiter, trusting) if is_quoted(delimiter) else _split_at_tabs(lines))

    def table(delimiter: str, width: int, header: Row | None) -> Table:
        columns = [*header.cells, *[""] * width][:width] if header else []
        rows = _body(split(delimiter, trusts_quotes), delimiter, width, header)
        return Table(columns, rows, width, delimiter, is_quoted(delimiter), header)

    samples = {d: list(itertools.islice(split(d), _SAMPLE_ROWS)) for d in _DELIMITERS}
    headers = {d: row for d, sample in samples.items() for row in reversed(sample) if is_header(row.cells)}
    if headers:
        # A header of one cell looks the same with any delimiter, and then the file's name tells.
        delimiter = min(headers, key=lambda d: (headers[d].line, -len(headers[d].cells), (d == ",") != is_csv))
        return table(delimiter, len(headers[delimiter].cells), headers[delimiter])

    def agreement(delimiter: str) -> tuple[float, int]:
        """The share of rows that have the commonest width above one, and that width."""
        widths = Counter(len(row.cells) for row in samples[delimiter] if len(row.cells) > 1)
        return max(((n / len(samples[delimiter]), width) for width, n in widths.items()), default=(0, 1))

    # Sentences hold commas but hardly ever tabs, so tabs in most rows settle it.
    delimiter = "\t" if agreement("\t")[0] >= 0.5 else max(_DELIMITERS, key=lambda d: agreement(d)[0])
    share, width = agreement(delimiter)
    if share < (0.75 if delimiter == "," else 0.5):  # A list of sentences, some of which have commas.
        return table("\t", 1, None)
    top = next((row for row in samples[delimiter] if sum(map(bool, row.cells)) > 1), None)
    return table(delimiter, width, top if top and all(map(_is_name, top.cells)) else None)


def _is_name(cell: str) -> bool:
    words = len(cell.split())
    return not cell.endswith(tuple(".?!")) and (words <= 1 or (words <= 3 and bool(_HEADER_WORD.search(cell))))


def _body(rows: Iterable[Row], delimiter: str, width: int, header: Row | None) -> Iterator[Row]:
    def padded(row: Row) -> Row:
        problem = row.problem
        if any(row.cells[width:]):
            problem = f"{len(row.cells)} cells for {width} columns; quote any cell that holds {delimiter!r}"
        return row._replace(cells=[*row.cells, *[""] * (width - len(row.cells))], problem=problem)

    return (padded(row) for row in rows if not header or (row.line > header.line and row.cells != header.cells))


def _stripped(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        cells = [cell.strip() for cell in row.cells]
        if any(cells):
            yield row._replace(cells=cells)


def _split_at_tabs(lines: TextFile) -> Iterator[Row]:
    return (Row(number, line.split("\t")) for number, line in enumerate(lines, 1))


def _split_quoted(lines: TextFile, delimiter: str, trusts_quotes: bool = False) -> Iterator[Row]:
    """CSV rows. A row with a stray quote is reported alone and does not swallow those after it."""
    unread, number = iter(lines), 1
    returned: deque[str] = deque()  # Lines that a broken row ran into, which are read again.
    taken: list[str] = []

    def take() -> Iterator[str]:
        length = 0
        while length < _LONGEST_ROW and (line := returned.popleft() if returned else next(unread, None)) is not None:
            taken.append(line)
            length += len(line) + 1
            yield line.rstrip(" ") + "\n"
        if trusts_quotes and length >= _LONGEST_ROW:
            raise InputError(
                f"{lines.path}, line {number}: a quote is not closed within {_LONGEST_ROW:,} characters. Close it, or "
                "shorten the cell."
            )

    csv.field_size_limit(max(csv.field_size_limit(), 2 * _LONGEST_ROW))
    while True:
        taken.clear()
        try:
            cells = next(csv.reader(take(), delimiter=delimiter, strict=True, skipinitialspace=True), None)
            if cells is None:
                return
            if not trusts_quotes and len(taken) > 1 and {line.count(delimiter) + 1 for line in taken} == {len(cells)}:
                raise csv.Error("a quote is not closed")  # Whole rows, between two stray quotes.
            row = Row(number, cells, line_count=len(taken))
        except csv.Error as error:
            row = Row(number, taken[:1], f"broken quoting ({error})")
            returned.extendleft(reversed(taken[1:]))
        yield row
        number += row.line_count


def _tsv_is_quoted(lines: TextFile) -> bool:
    """Whether a program quoted this TSV as it would a CSV. In most TSV files `"` is an ordinary character."""
    if not any(line.startswith('"') or '\t"' in line for line in lines):
        return False
    if _misfits(_split_quoted(lines, "\t")) < _misfits(_split_at_tabs(lines)):
        return True  # Some cells hold tabs or line breaks.
    # A program quotes either every sentence or only the cells that need it.
    sentences = with_quotes = quoted = needed = 0
    for cell in (cell for line in lines for cell in line.split("\t")):
        sentences += " " in cell
        with_quotes += '"' in cell
        if match := _QUOTED_CELL.fullmatch(cell):
            quoted += 1
            needed += '"' in match[1] or "," in match[1]
    return 2 * quoted > sentences or 2 * needed > with_quotes


def _misfits(rows: Iterator[Row]) -> int:
    """How many rows are broken, or not of the commonest width."""
    widths = Counter(1 if row.problem else len(row.cells) for row in rows if any(row.cells))
    return widths.total() - max((count for width, count in widths.items() if width > 1), default=0)

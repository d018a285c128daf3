"""Reads TSV, CSV and JSON Lines files into rows of text cells."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import CellTooLongError, Dialect, Row, tsv_dialect
from sgcp_jax.text.files import TextFile

HeaderTest = Callable[[Sequence[str]], bool]

_SAMPLE_ROWS = 50
_HEADER_WORD = re.compile(r"(?i)\b(sentence|question|text|source|target|original|paraphrase|label)s?\b")
_JSON_ARRAY_START = re.compile(r"\[\s*(\{|$)")
_JSON_OBJECT_START = re.compile(r'\{\s*("|$)')
_FORMULA_START = re.compile(r'[\s"]*[-=+@]')


class Nested(str):
    """A JSON cell that holds an object or several sentences is marked by this type, since it is no sentence."""


class Table(NamedTuple):
    """A table has its rows, each padded to its width, and what is known of the file's layout."""

    columns: Sequence[str]  # Empty where the file has no header.
    rows: Iterable[Row]  # Read as they are needed, and only once.
    width: int
    dialect: Dialect | None = None  # None for JSON Lines.
    header: Row | None = None

    def describe_columns(self) -> str:
        """Returns the columns as a message names them.

        >>> Table(["text", "label"], [], 2).describe_columns()
        'the columns text, label'
        """
        if not self.columns:
            return f"{self.width} unnamed column(s)"
        return f"the columns {', '.join(self.columns)[:300]}"


class _Layout(NamedTuple):
    dialect: Dialect
    width: int
    header: Row | None


class _Agreement(NamedTuple):
    share: float  # Of the rows that have the width.
    width: int  # The commonest above one.


def read_table(file: str | Path | TextFile, is_header: HeaderTest, trusts_quotes: bool = False) -> Table:
    """Reads a table, whose kind is told from its content. Blank rows and those above the header are skipped.

    `is_header` recognises the header by the column names that the caller expects. If no row satisfies it,
    the first full row is the header when it looks like names, not sentences. With `trusts_quotes`, a validly quoted
    row is never taken for several with stray quotes.
    """
    lines = file if isinstance(file, TextFile) else TextFile(file)
    first_line = next((line.strip() for line in lines if line.strip()), None)
    if first_line is None:
        raise InputError(f"{lines.path} is empty. Give a table with at least one row.")
    if _JSON_ARRAY_START.match(first_line):
        raise InputError(f"{lines.path} is one JSON array. Save it as JSON Lines, with one object on each line.")
    if _JSON_OBJECT_START.match(first_line) or Path(lines.path).suffix.lower() in (".jsonl", ".ndjson"):
        return _read_json_lines(lines)
    return _read_delimited(lines, is_header, trusts_quotes)


def inert(text: str) -> str:
    """Returns `text` as a cell that no spreadsheet runs as a formula.

    >>> inert("=1+1"), inert("one")
    ("'=1+1", 'one')
    """
    return f"'{text}" if _FORMULA_START.match(text) else text


def padded(cells: Sequence[str], width: int) -> list[str]:
    """Returns the cells, followed by as many empty ones as make up `width`.

    >>> padded(["a"], 3)
    ['a', '', '']
    """
    return [*cells, *[""] * (width - len(cells))]


def _read_json_lines(lines: TextFile) -> Table:
    objects = filter(None, map(_json_object, lines))
    columns = list(dict.fromkeys(itertools.chain.from_iterable(objects)))
    rows = (_json_row(number, line, columns) for number, line in enumerate(lines, 1) if line.strip())
    return Table(columns, rows, len(columns))


def _json_row(number: int, line: str, columns: Sequence[str]) -> Row:
    record = _json_object(line)
    if record is None:
        return Row(number, [line], "the line is not a JSON object")
    return Row(number, [_json_cell(record.get(column)) for column in columns])


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _json_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and (len(value) == 1 or not any(" " in str(item) for item in value)):
        value = " ".join(map(str, value))  # A sentence given as its tokens.
    if isinstance(value, list | dict):
        return Nested(json.dumps(value))
    # JSON can spell half of a surrogate pair, which no encoding can write.
    return str(value).encode("utf-8", "replace").decode().strip()


def _read_delimited(lines: TextFile, is_header: HeaderTest, trusts_quotes: bool) -> Table:
    # A tie goes to the delimiter that sentences hold least often.
    dialects = [tsv_dialect(lines), Dialect(";"), Dialect("|"), Dialect(",")]
    samples = {dialect: list(itertools.islice(dialect.rows(lines), _SAMPLE_ROWS)) for dialect in dialects}
    is_named_csv = Path(lines.path).suffix.lower() == ".csv"
    layout = _layout_by_header(samples, is_header, is_named_csv) or _layout_by_widths(samples)
    columns = padded(layout.header.cells, layout.width)[: layout.width] if layout.header else []
    return Table(columns, _body(lines, layout, trusts_quotes), layout.width, layout.dialect, layout.header)


def _layout_by_header(
    samples: Mapping[Dialect, list[Row]], is_header: HeaderTest, is_named_csv: bool
) -> _Layout | None:
    """Returns the layout in which the expected header comes soonest and has the most cells, if there is one."""
    headers = {}
    for dialect, sample in samples.items():
        if header := next((row for row in sample if is_header(row.cells)), None):
            headers[dialect] = header
    if not headers:
        return None

    def rank(dialect: Dialect) -> tuple[int, int, bool]:
        # A header of one cell looks the same with any delimiter, and then the file's name tells.
        contradicts_name = (dialect.delimiter == ",") != is_named_csv
        return headers[dialect].line, -len(headers[dialect].cells), contradicts_name

    best = min(headers, key=rank)
    return _Layout(best, len(headers[best].cells), headers[best])


def _layout_by_widths(samples: Mapping[Dialect, list[Row]]) -> _Layout:
    """Returns the layout in which the most rows have the same number of cells."""
    agreements = {dialect: _agreement(sample) for dialect, sample in samples.items()}
    tabs = next(dialect for dialect in samples if dialect.delimiter == "\t")
    best = max(agreements, key=lambda dialect: agreements[dialect].share)
    if agreements[tabs].share >= 0.5:  # Sentences hold commas but hardly ever tabs, so tabs in most rows settle it.
        best = tabs
    least_share = 0.75 if best.delimiter == "," else 0.5
    if agreements[best].share < least_share:  # A list of sentences, some of which have commas.
        return _Layout(tabs, width=1, header=None)
    return _Layout(best, agreements[best].width, _header_by_looks(samples[best]))


def _agreement(sample: list[Row]) -> _Agreement:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    agreements = [_Agreement(count / len(sample), width) for width, count in widths.items()]
    return max(agreements, default=_Agreement(share=0, width=1))


def _header_by_looks(sample: list[Row]) -> Row | None:
    """Returns the first row with several filled cells, if they all look like the names of columns."""
    for row in sample:
        filled_cells = [cell for cell in row.cells if cell]
        if len(filled_cells) > 1:
            return row if all(map(_is_name, filled_cells)) else None
    return None


def _is_name(cell: str) -> bool:
    if cell.endswith((".", "?", "!")):
        return False
    word_count = len(cell.split())
    return word_count <= 1 or (word_count <= 3 and _HEADER_WORD.search(cell) is not None)


def _body(lines: TextFile, layout: _Layout, trusts_quotes: bool) -> Iterator[Row]:
    """Yields the rows below the header, less any that repeat it."""
    dialect, width, header = layout
    try:
        for row in dialect.rows(lines, trusts_quotes):
            if header and (row.line <= header.line or row.cells == header.cells):
                continue
            problem = row.problem
            if any(row.cells[width:]):
                problem = f"{len(row.cells)} cells for {width} columns; quote any cell that holds {dialect.delimiter!r}"
            yield Row(row.line, padded(row.cells, width), problem, row.line_count)
    except CellTooLongError as error:
        raise InputError(f"{lines.path}, {error}") from None

"""Reads CSV and TSV files, whose delimiter is told from their first rows."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import CellTooLongError, Dialect, Row, tsv_dialect
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.formats.headers import SAMPLE_ROWS, HeaderChoice
from sgcp_jax.text.formats.kinds import Kind, named_kind
from sgcp_jax.text.formats.table import Rereadable, Table, padded

_COMMAS = Dialect(",")

_Samples = Mapping[Dialect, list[Row]]


class _Layout(NamedTuple):
    dialect: Dialect
    width: int
    header: Row | None = None


class _Agreement(NamedTuple):
    share: float  # Of the rows that have the width.
    width: int  # The commonest above one.


def read(lines: TextFile, choice: HeaderChoice, trusts_quotes: bool) -> Table:
    """Reads the table, as `read_table` describes."""
    # A tie goes to the delimiter that sentences hold least often.
    dialects = [tsv_dialect(lines), Dialect(";"), Dialect("|"), _COMMAS]
    samples = {dialect: list(itertools.islice(dialect.rows(lines), SAMPLE_ROWS)) for dialect in dialects}
    is_named_csv = named_kind(lines.path) is Kind.CSV
    layout = _layout_by_header(samples, choice, is_named_csv)
    if layout is None:
        layout = _layout_by_widths(samples, is_named_csv)
        layout = layout._replace(header=choice.by_place(lines.path, samples[layout.dialect], layout.width))

    columns = padded(layout.header.cells, layout.width)[: layout.width] if layout.header else []
    rows = Rereadable(lambda: _body(lines, layout, trusts_quotes))
    kind = Kind.TSV if layout.dialect.delimiter == "\t" else Kind.CSV
    return Table(columns, rows, layout.width, layout.dialect, layout.header, kind)


def _layout_by_header(samples: _Samples, choice: HeaderChoice, is_named_csv: bool) -> _Layout | None:
    """Returns the layout in which the expected header comes soonest and has the most cells, if there is one."""
    matches = {dialect: match for dialect, sample in samples.items() if (match := choice.by_names(sample))}
    if not matches:
        return None

    def rank(dialect: Dialect) -> tuple[int, int, bool]:
        # A header of one cell looks the same with any delimiter, and then the file's name tells.
        contradicts_name = (dialect.delimiter == ",") != is_named_csv
        return matches[dialect].first_line, -len(matches[dialect].header.cells), contradicts_name

    best = min(matches, key=rank)
    header = matches[best].header
    return _Layout(best, len(header.cells), header)


def _layout_by_widths(samples: _Samples, is_named_csv: bool) -> _Layout:
    """Returns the layout in which the most rows have the same number of cells."""
    agreements = {dialect: _agreement(sample) for dialect, sample in samples.items()}
    tabs = next(dialect for dialect in samples if dialect.delimiter == "\t")
    best = max(agreements, key=lambda dialect: agreements[dialect].share)
    if agreements[tabs].share >= 0.5:  # Sentences hold commas but hardly ever tabs, so tabs in most rows settle it.
        best = tabs
    least_share = 0.75 if best.delimiter == "," else 0.5
    if agreements[best].share >= least_share:
        return _Layout(best, agreements[best].width)
    # It is a list of sentences: either a CSV of one column, or plain lines whose commas and quotes are their own.
    is_csv = is_named_csv and all(len(row.cells) == 1 and not row.problem for row in samples[_COMMAS])
    return _Layout(_COMMAS if is_csv else tabs, width=1)


def _agreement(sample: list[Row]) -> _Agreement:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    agreements = [_Agreement(count / len(sample), width) for width, count in widths.items()]
    return max(agreements, default=_Agreement(share=0, width=1))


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

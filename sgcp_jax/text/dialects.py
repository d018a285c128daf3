"""Splits the lines of a CSV or TSV file into rows of cells, and joins cells again, with Python's `csv`."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sgcp_jax.text.files import Lines

_LONGEST_CELL = 1 << 21  # In characters. It bounds the search for a closing quote.
_QUOTED_CELL = re.compile(r'"(?P<content>[^"]*(?:""[^"]*)*)"')


class Row(NamedTuple):
    """A row of a table has its cells, and the number of the line on which it begins."""

    line: int
    cells: Sequence[str]
    problem: str = ""  # Why the row could not be read. Its cells are then whatever could be saved.
    line_count: int = 1
    # By column, what a format with types has in the cells. A key that a JSON object lacks is absent here too.
    values: Mapping[int, Any] = {}


class CellTooLongError(Exception):
    """The end of a cell was not found within the limit. The message gives the line and the remedy."""


class Dialect(NamedTuple):
    """A dialect says how a file's cells are separated, and whether `"` quotes them or is an ordinary character."""

    delimiter: str
    is_quoted: bool = True

    def rows(self, lines: Iterable[str], trusts_quotes: bool = False, first_line: int = 1) -> Iterator[Row]:
        """Yields the rows that are not blank, with their cells stripped.

        A row with a stray quote is reported alone, and each line that it ran into is then read by itself. With
        `trusts_quotes`, a validly quoted row is never taken for several with stray quotes, and a cell that may be
        valid but is too long to tell raises `CellTooLongError`.

        >>> [row.problem or row.cells for row in Dialect(",").rows(['"a, b", c', '"d,e', "f,g"])]
        [['a, b', 'c'], 'broken quoting (unexpected end of data)', ['f', 'g']]
        """
        for row, row_lines in self._csv_rows(lines, first_line):
            if row.problem and trusts_quotes and sum(len(line) + 1 for line in row_lines) > _LONGEST_CELL:
                raise CellTooLongError(
                    f"line {row.line}: a quote is not closed, or a cell does not end, within {_LONGEST_CELL:,} "
                    "characters. Close it, or shorten the cell."
                )
            if not trusts_quotes and self._are_whole_rows(row_lines, len(row.cells)):
                row = row._replace(problem="broken quoting (a quote is not closed)")
            if row.problem:
                yield Row(row.line, [row_lines[0].strip()], row.problem)
                for number, line in enumerate(row_lines[1:], row.line + 1):
                    yield from self.rows([line], first_line=number)
            elif any(row.cells):
                yield row

    def split(self, text: str) -> list[str]:
        """Returns the cells of one readable row, with their spaces.

        >>> Dialect(",").split("a, b"), Dialect(",").split('a, "b, c"')
        (['a', ' b'], ['a', 'b, c'])
        """
        without_spaces = next(csv.reader([text], skipinitialspace=True, **self._options()))
        try:
            with_spaces = next(csv.reader([text], **self._options()))
        except csv.Error:  # A space hides the quotation mark before a cell that has a line break.
            return without_spaces
        # A space before a cell is its own, unless it hides the quotation mark that opens the cell.
        return with_spaces if _stripped(with_spaces) == _stripped(without_spaces) else without_spaces

    def join(self, cells: Sequence[str], quotes_all: bool = False) -> str:
        """Returns a row's text, without a line end.

        >>> Dialect(";").join(["a, b", "c; d"])
        'a, b;"c; d"'
        """
        options = self._options()
        if quotes_all and self.is_quoted:
            options["quoting"] = csv.QUOTE_ALL
        text = io.StringIO()
        csv.writer(text, **options).writerow(cells)
        return text.getvalue().removesuffix("\r\n")

    def may_be_several(self, row: Row) -> bool:
        r"""Tells whether a readable row's lines could each be a row, were it not for two stray quotes.

        >>> [Dialect(",").may_be_several(Row(1, [cell, "x"], line_count=2)) for cell in ("a,y\nb", "a\nb")]
        [True, False]
        """
        if row.line_count == 1 or row.problem:
            return False
        lines = [line for line in self.delimiter.join(row.cells).split("\n") if line.strip()]
        return all(line.count(self.delimiter) + 1 >= len(row.cells) for line in lines)

    def _options(self) -> dict[str, Any]:
        if self.is_quoted:
            return {"delimiter": self.delimiter}
        return {"delimiter": self.delimiter, "quoting": csv.QUOTE_NONE, "quotechar": None}

    def _csv_rows(self, lines: Iterable[str], first_line: int) -> Iterator[tuple[Row, list[str]]]:
        """Yields each row as `csv` reads it, with the lines that it took."""
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
        lines_to_parse, lines_to_report = itertools.tee(lines)
        ended_lines = (line.rstrip(" ") + "\n" for line in lines_to_parse)  # Spaces may follow a closing quote.
        reader = csv.reader(ended_lines, strict=True, skipinitialspace=True, **self._options())
        while True:
            lines_before = reader.line_num
            try:
                cells = _stripped(next(reader))
                problem = ""
            except StopIteration:
                return
            except csv.Error as error:
                cells = []
                problem = f"broken quoting ({error})"
            row_lines = list(itertools.islice(lines_to_report, reader.line_num - lines_before))
            yield Row(first_line + lines_before, cells, problem, len(row_lines)), row_lines

    def _are_whole_rows(self, lines: list[str], width: int) -> bool:
        """Returns whether what `csv` took for one row is several, between two stray quotes."""
        return len(lines) > 1 and all(line.count(self.delimiter) + 1 == width for line in lines)


def tsv_dialect(lines: Lines) -> Dialect:
    r"""Returns the quoted dialect if a program quoted this TSV as it would a CSV. In most, `"` is just a character.

    >>> tsv_dialect(['"Go" is a verb\t1']).is_quoted, tsv_dialect(['"Say ""go"" now"\t1']).is_quoted
    (False, True)
    """
    plain = Dialect("\t", is_quoted=False)
    quoted = Dialect("\t", is_quoted=True)
    if not any(line.startswith('"') or '\t"' in line for line in lines):
        return plain
    if _count_misfits(quoted.rows(lines)) < _count_misfits(plain.rows(lines)):
        return quoted  # Some cells hold tabs or line breaks.
    return quoted if _is_quoted_by_a_program(plain.rows(lines)) else plain


def _count_misfits(rows: Iterable[Row]) -> int:
    """Returns how many rows are broken, or not of the commonest width."""
    widths = Counter(len(row.cells) for row in rows)  # A broken row has one cell.
    return widths.total() - max((count for width, count in widths.items() if width > 1), default=0)


def _is_quoted_by_a_program(unquoted_rows: Iterable[Row]) -> bool:
    """Returns whether quotes stand where a program puts them: round every sentence, or the cells that need them."""
    counts = Counter[str]()
    for cell in itertools.chain.from_iterable(row.cells for row in unquoted_rows):
        if " " in cell:
            counts["sentences"] += 1
        if '"' in cell:
            counts["with a quote"] += 1
        if match := _QUOTED_CELL.fullmatch(cell):
            counts["quoted"] += 1
            if '"' in match["content"] or "," in match["content"]:
                counts["quoted of need"] += 1
    return counts["quoted"] > counts["sentences"] / 2 or counts["quoted of need"] > counts["with a quote"] / 2


def _stripped(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells]

"""Finds the sentences, labels and parses among a table's columns."""

import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sgcp_jax.data.pairs import Entry, Pair, Sentence, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.text.dialects import Row
from sgcp_jax.text.tables import Nested, Table

NOT_A_PARAPHRASE = "not a paraphrase"

_log = logging.getLogger(__name__)
_SAMPLE_ROWS = 1000  # The columns are told apart by this many rows.

# Names are compared in lower case, by their letters and digits alone. Earlier ones are preferred.
_SOURCES = (
    *("sentence1", "question1", "text1", "texta", "sentencea", "1string", "s1", "q1"),
    *("source", "src", "original", "input", "sentence", "text"),
)
_TARGETS = (
    *("sentence2", "question2", "text2", "textb", "sentenceb", "2string", "s2", "q2"),
    *("target", "tgt", "paraphrase", "reference", "ref", "output"),
)
_SINGLES = ("sentence", "sentences", "text", "texts", "question", "questions", "utterance", "query")
_LABELS = ("label", "labels", "isduplicate", "isparaphrase", "quality")
_YES = frozenset(["1", "true", "yes", "y", "duplicate", "paraphrase", "equivalent"])
_NO = frozenset(["0", "false", "no", "n", "notduplicate", "notparaphrase", "notequivalent"])


class ColumnChoice(NamedTuple):
    """The user may choose the columns of the source and the target, by name or by number from 1."""

    source: str | None = None
    target: str | None = None
    header: bool | None = None  # Whether the first row names the columns. None if the user has not said.

    @property
    def names_a_column(self) -> bool:
        """Whether the user has chosen either column."""
        return self.source is not None or self.target is not None

    def is_header(self, cells: Sequence[str]) -> bool:
        """Returns whether the cells name a label's column among others, or the source's and the target's.

        >>> ColumnChoice().is_header(["Question 1", "Question 2"])
        True
        >>> ColumnChoice(source="old").is_header(["source", "target"])
        False
        """
        filled_cells = [cell for cell in cells if cell]
        is_row_of_names = len(filled_cells) > 2 and all(len(cell.split()) <= 3 for cell in cells)
        if is_row_of_names and _find(cells, _LABELS) is not None:
            return True
        source = _find(cells, _expected_names(self.source, _SOURCES))
        target = _find(cells, _expected_names(self.target, _TARGETS))
        is_only_source_named = self.source is not None and not self.source.isdecimal() and self.target is None
        return source is not None and (target is not None or is_only_source_named)


def heads_single_sentences(cells: Sequence[str]) -> bool:
    """Tells whether a row holds nothing but a usual name for a column of sentences.

    >>> heads_single_sentences(["Sentence", ""]), heads_single_sentences(["Sentence."])
    (True, False)
    """
    return cells[0].lower() in _SINGLES and not any(cells[1:])


class _Roles(NamedTuple):
    """The index of the column that plays each role."""

    source: int
    target: int | None  # None in a table of single sentences.
    label: int | None
    source_parse: int | None
    target_parse: int | None


def table_entries(file: str, table: Table, choice: ColumnChoice, reader: SentenceReader) -> Iterator[Entry]:
    """Returns an entry for each row. The columns are found by this call, and the rows are read as they are needed."""
    rows = iter(table.rows)
    sample = table._replace(rows=list(itertools.islice(rows, _SAMPLE_ROWS)))
    source, target = _sentence_columns(file, sample, choice)
    if target is None:
        source_parse = _parse_column(sample, source, ("source", "src", ""))
        roles = _Roles(source, target=None, label=None, source_parse=source_parse, target_parse=None)
        _log.info("%s: reading single sentences from %s", file, _describe_column(sample, source))
    else:
        roles = _Roles(
            source=source,
            target=target,
            label=_label_column(file, sample, used={source, target}),
            source_parse=_parse_column(sample, source, ("source", "src")),
            target_parse=_parse_column(sample, target, ("target", "tgt")),
        )
        _log.info("%s: reading %s", file, _describe_roles(sample, roles))
    return (_entry(file, row, roles, reader) for row in itertools.chain(sample.rows, rows))


def _entry(file: str, row: Row, roles: _Roles, reader: SentenceReader) -> Entry:
    if row.problem:
        return Entry(file, row.line, Pair(Sentence(" ".join(row.cells))), "malformed", row.problem)
    source = row.cells[roles.source]
    target = "" if roles.target is None else row.cells[roles.target]
    unchecked = Entry(file, row.line, Pair(Sentence(source), Sentence(target)))
    if isinstance(source, Nested) or isinstance(target, Nested):
        return unchecked._replace(reason="malformed", detail="a cell is a list or an object, not one sentence")
    if roles.label is not None:
        label = row.cells[roles.label]
        if _verdict(label) not in _YES:
            reason = NOT_A_PARAPHRASE if _verdict(label) in _NO else "unknown label"
            return unchecked._replace(reason=reason, detail=f"the label is {label[:40]!r}, not 1")
    texts_and_parses = [(source, _optional_cell(row, roles.source_parse))]
    if roles.target is not None:
        texts_and_parses.append((target, _optional_cell(row, roles.target_parse)))
    return reader.entry(file, row.line, texts_and_parses)


def _optional_cell(row: Row, column: int | None) -> str | None:
    if column is None:
        return None
    return row.cells[column] or None


def _sentence_columns(file: str, table: Table, choice: ColumnChoice) -> tuple[int, int | None]:
    """Returns the columns of the source and the target. A table of single sentences has no target."""
    with_sentences = [column for column in range(table.width) if _mostly(table, column, _is_sentence)]
    source = _locate(table, choice.source, _SOURCES, with_sentences)
    target = _locate(table, choice.target, _TARGETS, with_sentences)
    if not choice.names_a_column and None in (source, target) and len(with_sentences) == 2:
        left, right = with_sentences
        if target == left or source == right:
            return right, left
        return left, right
    if not choice.names_a_column and (only_column := _only_sentence_column(table, with_sentences)) is not None:
        return only_column, None
    if choice.source is not None and choice.target is None and source is not None and target in (None, source):
        return source, None
    if source is None or target is None or source == target:
        raise InputError(
            f"{file}: cannot find the source and target among {table.describe_columns()}. Pairs need two columns; "
            "head them source and target, or give `sgcp prepare` --source-column and --target-column, by name or by "
            "number from 1. For single sentences, give --source-column alone."
        )
    return source, target


def _only_sentence_column(table: Table, with_sentences: list[int]) -> int | None:
    """Returns the column of single sentences, unless the names suggest pairs of which a column is missing."""
    if table.width == 1:
        return 0
    has_names_of_pairs = _find(table.columns, (*_TARGETS, *_LABELS)) is not None
    return with_sentences[0] if len(with_sentences) == 1 and not has_names_of_pairs else None


def _locate(table: Table, chosen: str | None, usual_names: Sequence[str], with_sentences: list[int]) -> int | None:
    """Returns the column that the user chose, or else one that has a usual name."""
    if chosen and chosen.isdecimal():
        return int(chosen) - 1 if 1 <= int(chosen) <= table.width else None
    candidates = _find_all(table.columns, _expected_names(chosen, usual_names))
    for column in candidates:
        if column in with_sentences:  # Beside `text`, a column called `source` may only say where the row came from.
            return column
    return candidates[0] if candidates else None


def _expected_names(chosen: str | None, usual_names: Sequence[str]) -> Sequence[str]:
    return [chosen] if chosen and not chosen.isdecimal() else usual_names


def _parse_column(table: Table, sentence_column: int, usual_names: Sequence[str]) -> int | None:
    if not table.columns:
        return None
    names = [table.columns[sentence_column], *usual_names]
    return _find(table.columns, [f"{name}parse" for name in names])


def _label_column(file: str, table: Table, used: set[int]) -> int | None:
    named = _find(table.columns, _LABELS)
    if named is not None and named not in used:
        return named
    unused = [column for column in range(table.width) if column not in used]
    with_labels = [column for column in unused if _mostly(table, column, _is_label)]
    if not with_labels:
        return None
    if table.columns:
        name = _describe_column(table, with_labels[0])
        _log.warning("%s: %s is ignored. If it marks the paraphrases, rename it to label.", file, name)
        return None
    # Labels follow the sentences; before them, a short table's row numbers could pass for labels.
    return with_labels[-1]


def _mostly(table: Table, column: int, test: Callable[[str], bool]) -> bool:
    """Returns whether more than half of a column's filled cells pass the test."""
    cells = [row.cells[column] for row in table.rows if not row.problem and row.cells[column]]
    passing = [cell for cell in cells if test(cell)]
    return len(passing) > len(cells) / 2


def _is_sentence(cell: str) -> bool:
    return " " in cell and not cell.startswith("(")  # That is a parse.


def _is_label(cell: str) -> bool:
    return _verdict(cell) in _YES | _NO


def _describe_roles(table: Table, roles: _Roles) -> str:
    descriptions = []
    for role, column in roles._asdict().items():
        if column is not None:
            descriptions.append(f"{role.replace('_', ' ')} from {_describe_column(table, column)}")
    return ", ".join(descriptions)


def _describe_column(table: Table, column: int) -> str:
    if not table.columns:
        return f"column {column + 1}"
    return f"column {column + 1} ({table.columns[column][:40]})"


def _find(columns: Sequence[str], names: Sequence[str]) -> int | None:
    """Returns the column that has the earliest of the names."""
    return next(iter(_find_all(columns, names)), None)


def _find_all(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    keys = [_key(column) for column in columns]
    return [keys.index(key) for key in map(_key, names) if key in keys]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _verdict(label: str) -> str:
    """Returns a label less its decoration: `1.0` is `1` and `Not_Duplicate` is `notduplicate`, but `-1` stays."""
    try:
        return f"{float(label.replace(',', '.')):g}"
    except ValueError:
        return _key(label)

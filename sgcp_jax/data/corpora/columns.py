"""Finds the sentences, labels and parses among a table's columns."""

import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sgcp_jax.data.pairs import Entry, Pair, Sentence, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.text.tables import Nested, Row, Table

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
_LABELS = ("label", "labels", "isduplicate", "isparaphrase", "quality")
_YES = frozenset(["1", "true", "yes", "y", "duplicate", "paraphrase", "equivalent"])
_NO = frozenset(["0", "false", "no", "n", "notduplicate", "notparaphrase", "notequivalent"])


class ColumnChoice(NamedTuple):
    """The columns that the user asked for, by name or by number from 1."""

    source: str | None = None
    target: str | None = None

    def is_header(self, cells: Sequence[str]) -> bool:
        is_row_of_names = sum(map(bool, cells)) > 2 and all(len(cell.split()) <= 3 for cell in cells)
        if is_row_of_names and _find(cells, _LABELS) is not None:
            return True
        wanted = ((self.source, _SOURCES), (self.target, _TARGETS))
        names = ([chosen] if chosen and not chosen.isdecimal() else usual for chosen, usual in wanted)
        return all(_find(cells, either) is not None for either in names)


def table_entries(file: str, table: Table, choice: ColumnChoice, reader: SentenceReader) -> Iterator[Entry]:
    rows = iter(table.rows)
    table = table._replace(rows=list(itertools.islice(rows, _SAMPLE_ROWS)))
    source, target = _sentence_columns(file, table, choice)
    parses = [
        _find(table.columns, [f"{name}parse" for name in (*table.columns[column : column + 1], *usual)])
        for column, usual in ((source, ("source", "src")), (target, ("target", "tgt")))
    ]
    label = _label_column(file, table, used={source, target})
    roles = {"source": source, "target": target, "label": label, "source parse": parses[0], "target parse": parses[1]}
    found = (f"{role} from {_name(table, column)}" for role, column in roles.items() if column is not None)
    _log.info("%s: reading %s", file, ", ".join(found))

    def entry(row: Row) -> Entry:
        if row.problem:
            return Entry(file, row.line, Pair(Sentence(" ".join(row.cells)), Sentence()), "malformed", row.problem)
        texts = [row.cells[source], row.cells[target]]
        as_found = Entry(file, row.line, Pair(*map(Sentence, texts)))
        if any(isinstance(text, Nested) for text in texts):
            return as_found._replace(reason="malformed", detail="a cell is a list or an object, not one sentence")
        if label is not None and _verdict(row.cells[label]) not in _YES:
            reason = NOT_A_PARAPHRASE if _verdict(row.cells[label]) in _NO else "unknown label"
            return as_found._replace(reason=reason, detail=f"the label is {row.cells[label][:40]!r}, not 1")
        given = [None if column is None else row.cells[column] or None for column in parses]
        return reader.entry(file, row.line, list(zip(texts, given, strict=True)))

    return map(entry, itertools.chain(table.rows, rows))


def _sentence_columns(file: str, table: Table, choice: ColumnChoice) -> tuple[int, int]:
    def locate(chosen: str | None, usual: Sequence[str]) -> int | None:
        if chosen and chosen.isdecimal():
            return int(chosen) - 1 if 1 <= int(chosen) <= table.width else None
        named = [_find(table.columns, [name]) for name in ([chosen] if chosen else usual)]
        found = [column for column in named if column is not None]
        # Beside `text`, a column called `source` may only say where the row came from.
        return min(found, key=lambda column: column not in sentences, default=None)

    sentences = [column for column in range(table.width) if _mostly(table, column, _is_sentence)]
    source, target = locate(choice.source, _SOURCES), locate(choice.target, _TARGETS)
    if choice == ColumnChoice() and None in (source, target) and len(sentences) == 2:
        source, target = sentences[::-1] if target == sentences[0] or source == sentences[1] else sentences
    if source is None or target is None or source == target:
        has = f"the columns {', '.join(table.columns)[:300]}" if table.columns else f"{table.width} unnamed column(s)"
        raise InputError(
            f"{file}: cannot find the source and target among {has}. Pairs need two columns; head them source and "
            "target, or give `sgcp prepare` --source-column and --target-column, by name or by number from 1. "
            "Single sentences go in a .txt file, one a line."
        )
    return source, target


def _label_column(file: str, table: Table, used: set[int]) -> int | None:
    named = _find(table.columns, _LABELS)
    if named is not None and named not in used:
        return named
    unnamed = [column for column in range(table.width) if column not in used and _mostly(table, column, _is_label)]
    if unnamed and table.columns:
        name = _name(table, unnamed[0])
        _log.warning("%s: %s is ignored. If it marks the paraphrases, rename it to label.", file, name)
        return None
    # Labels follow the sentences; before them, a short table's row numbers could pass for labels.
    return unnamed[-1] if unnamed else None


def _mostly(table: Table, column: int, test: Callable[[str], bool]) -> bool:
    cells = [row.cells[column] for row in table.rows if not row.problem and row.cells[column]]
    return 2 * sum(map(test, cells)) > len(cells)


def _is_sentence(cell: str) -> bool:
    return " " in cell and not cell.startswith("(")  # That is a parse.


def _is_label(cell: str) -> bool:
    return _verdict(cell) in _YES | _NO


def _name(table: Table, column: int) -> str:
    return f"column {column + 1}" + (f" ({table.columns[column][:40]})" if table.columns else "")


def _find(columns: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [_key(column) for column in columns]
    return next((keys.index(_key(name)) for name in names if _key(name) in keys), None)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _verdict(label: str) -> str:
    """A label less its decoration: `1.0` is `1` and `Not_Duplicate` is `notduplicate`, but `-1` stays."""
    try:
        return f"{float(label.replace(',', '.')):g}"
    except ValueError:
        return _key(label)

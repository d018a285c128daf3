"""Finds the sentences, labels and parses among a table's columns."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.data.pairs import Entry, Pair, Sentence, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.text.tables import Row, Table

_log = logging.getLogger(__name__)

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
        wanted = ((self.source, _SOURCES), (self.target, _TARGETS))
        return all(_find(cells, [chosen] if chosen else usual) is not None for chosen, usual in wanted)


def table_entries(file: str, table: Table, choice: ColumnChoice, reader: SentenceReader) -> list[Entry]:
    source, target = _sentence_columns(file, table, choice)
    parses = [
        _find(table.columns, [f"{name}parse" for name in (*table.columns[column : column + 1], *usual)])
        for column, usual in ((source, ("source", "src")), (target, ("target", "tgt")))
    ]
    label = _label_column(file, table, used={source, target})

    def entry(row: Row) -> Entry:
        if row.problem:
            return Entry(file, row.line, Pair(Sentence(" ".join(row.cells)), Sentence()), "malformed", row.problem)
        texts = [row.cells[source], row.cells[target]]
        if label is not None and _verdict(row.cells[label]) not in _YES:
            reason = "not a paraphrase" if _verdict(row.cells[label]) in _NO else "unknown label"
            pair = Pair(*map(Sentence, texts))
            return Entry(file, row.line, pair, reason, f"the label is {row.cells[label][:40]!r}, not 1")
        given = [None if column is None else row.cells[column] or None for column in parses]
        return reader.entry(file, row.line, list(zip(texts, given, strict=True)))

    return [entry(row) for row in table.rows]


def _sentence_columns(file: str, table: Table, choice: ColumnChoice) -> tuple[int, int]:
    def locate(chosen: str | None, usual: Sequence[str]) -> int | None:
        found = _find(table.columns, [chosen] if chosen else usual)
        if found is None and chosen and chosen.isdecimal() and 1 <= int(chosen) <= table.width:
            return int(chosen) - 1
        return found

    source, target = locate(choice.source, _SOURCES), locate(choice.target, _TARGETS)
    if choice == ColumnChoice() and None in (source, target):
        candidates = [column for column in range(table.width) if not _holds_labels(table, column)]
        if len(candidates) == 2:
            source, target = candidates[::-1] if target == candidates[0] else candidates
            _log.info("%s: taking column %d as the source and %d as the target", file, source + 1, target + 1)
    if source is None or target is None or source == target:
        has = f"the columns {', '.join(table.columns)[:300]}" if table.columns else f"{table.width} unnamed column(s)"
        raise InputError(
            f"{file}: cannot find the source and target among {has}. Pairs need two columns; choose them with "
            "--source-column and --target-column, by name or by number from 1."
        )
    return source, target


def _label_column(file: str, table: Table, used: set[int]) -> int | None:
    named = _find(table.columns, _LABELS)
    if named is not None and named not in used:
        return named
    unnamed = [column for column in range(table.width) if column not in used and _holds_labels(table, column)]
    if unnamed and not table.columns:
        _log.info("%s: taking column %d as the label", file, unnamed[0] + 1)
        return unnamed[0]
    if unnamed:
        name = table.columns[unnamed[0]]
        _log.warning("%s: column %r is ignored. If it marks the paraphrases, rename it to label.", file, name)
    return None


def _holds_labels(table: Table, column: int) -> bool:
    verdicts = {_verdict(row.cells[column]) for row in table.rows if not row.problem} - {""}
    return bool(verdicts) and verdicts <= _YES | _NO


def _find(columns: Sequence[str], names: Sequence[str]) -> int | None:
    keys = [_key(column) for column in columns]
    return next((keys.index(_key(name)) for name in names if _key(name) in keys), None)


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _verdict(label: str) -> str:
    """A label less its decoration: `1.0` is `1` and `Not_Duplicate` is `notduplicate`, but `-1` stays."""
    return re.sub(r"[.,]0+$|(?<=[a-z])[ _-]", "", label.lower())

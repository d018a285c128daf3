"""Reads a file of lines for the part that it plays: as outputs, sources, references, exemplars or templates."""

import json
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.rows import Column
from sgcp_jax.syntax.tree_files import split_trees
from sgcp_jax.text.tabular import warn_if_table


class _Record(NamedTuple):
    """What counts of a line of `sgcp paraphrase --format jsonl`."""

    source: str
    output: str  # The best paraphrase, or the source if there is none, as in the text format.


def as_outputs(column: Column, has_tabbed_sentences: bool = True) -> Column:
    """Returns a file's sentences, or the best paraphrases if it is JSON Lines from `sgcp paraphrase`."""
    if records := _own_records(column):
        return Column(column.name, [record.output for record in records])
    warn_if_table(column.lines, column.name, has_tabbed_sentences)
    return column


def as_sources(column: Column) -> Column:
    """Returns a file's sentences, or the sources if it is JSON Lines from `sgcp paraphrase`."""
    if records := _own_records(column):
        return Column(f"{column.name} (its sources)", [record.source for record in records])
    warn_if_table(column.lines, column.name)
    return column


def as_templates(column: Column, expected_count: int) -> Column:
    """Returns a file's trees, each on one line."""
    trees = split_trees(column.lines, expected_count)
    if len(trees) == len(column.lines):
        return column
    return Column(f"{column.name} (its trees)", [tree.text for tree in trees], [tree.line for tree in trees])


def _own_records(column: Column) -> list[_Record]:
    """Returns a record for each line, or none if `sgcp paraphrase` did not write the file."""
    first_line = next((line for line in column.lines if line.strip()), "")
    if _record(first_line) is None:
        return []
    records = []
    for number, line in enumerate(column.lines, 1):
        record = _record(line) if line.strip() else _Record("", "")
        if record is None:
            raise InputError(
                f"{column.name}, line {number}: it is not a whole line of `sgcp paraphrase --format jsonl`, as the "
                "first is. Write the file again."
            )
        records.append(record)
    return records


def _record(line: str) -> _Record | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    match value:
        case {"source": str(source), "paraphrases": [{"text": str(output)}, *_]}:
            return _Record(_writable(source), _writable(output))
        case {"source": str(source), "paraphrases": []}:
            return _Record(_writable(source), _writable(source))
    return None


def _writable(text: str) -> str:
    """Returns a text as the text format has it. JSON can also spell tabs, line breaks and half a surrogate pair."""
    return " ".join(text.encode(errors="replace").decode().split())

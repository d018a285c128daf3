"""Reads corpora without pairs: plain sentences, one a line, and PENMAN files."""

import itertools
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import Entry, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.amr import on_one_line, read_graph
from sgcp_jax.text.files import TextFile

_log = logging.getLogger(__name__)
_SAMPLE_LINES = 200
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r'\[?\s*\{\s*("|$)|\[$')
_GRAPH_START = re.compile(r"\(\s*[^\s()/]+(\s+/|/\s|/[^\s()]+\s+:)")
_BETWEEN_CELLS = re.compile(r'\t|\||"[,;]"|[^\s\d][,;][^\s\d]')
_SENTENCE_COMMENT = re.compile(r"#.*::(snt|tok)\s")
_SENTENCE_FIELD = re.compile(r"::(snt|tok)\s(.*?)(?=\s::\w|$)")


class _Block(NamedTuple):
    """One sentence's part of a PENMAN file."""

    line: int  # The number of its first line.
    comments: list[str]
    graph_lines: list[str]


def read_sentences(lines: TextFile, choice: ColumnChoice, reader: SentenceReader) -> Iterator[Entry] | None:
    """Returns the entries of a file of single sentences, or None if the file is a table."""
    filled_lines = (line.strip() for line in lines if line.strip())
    sample = list(itertools.islice(filled_lines, _SAMPLE_LINES))
    if not sample or choice != ColumnChoice():
        return None
    if _is_penman(sample):
        _log.info("%s: reading sentences and their graphs in PENMAN notation", lines.path)
        return _penman_entries(lines, reader)
    if Path(lines.path).suffix.lower() in _TABLE_SUFFIXES or _is_table(sample):
        return None
    _log.info("%s: reading one sentence a line", lines.path)
    return _plain_entries(lines, reader)


def _is_penman(sample: list[str]) -> bool:
    if any(map(_SENTENCE_COMMENT.match, sample)):
        return True
    first_line = next((line for line in sample if not line.startswith("#")), "")
    return _GRAPH_START.match(first_line) is not None


def _is_table(sample: list[str]) -> bool:
    first_line = sample[0]
    first_cells = [cell.strip('" ') for cell in re.split(r"[,;]", first_line)]
    if _JSON_START.match(first_line) or ColumnChoice().is_header(first_cells):
        return True
    with_cells = [line for line in sample if _BETWEEN_CELLS.search(line)]
    return len(with_cells) >= len(sample) / 2


def _plain_entries(lines: TextFile, reader: SentenceReader) -> Iterator[Entry]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield reader.entry(str(lines.path), number, [(line, None)])


def _penman_entries(lines: TextFile, reader: SentenceReader) -> Iterator[Entry]:
    for block in _blocks(lines):
        fields: dict[str, str] = {}
        for comment in block.comments:
            fields.update(_SENTENCE_FIELD.findall(comment))
        if not fields and not block.graph_lines:  # A file's own heading.
            continue
        sentence = fields.get("snt") or fields.get("tok", "")
        entry = reader.entry(str(lines.path), block.line, [(sentence, None)])
        if fields:
            yield _with_graph(entry, "\n".join(block.graph_lines))
        else:
            yield entry._replace(detail="the graph has no `# ::snt` line")


def _with_graph(entry: Entry, graph: str) -> Entry:
    try:
        read_graph(graph)
    except InputError as error:
        return entry._replace(reason="broken graph", detail=str(error))
    source = entry.pair.source._replace(graph=on_one_line(graph))
    return entry._replace(pair=entry.pair._replace(source=source))


def _blocks(lines: TextFile) -> Iterator[_Block]:
    """Yields the blocks of a PENMAN file. Blank lines between them are not needed."""
    block = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if block and _begins_next_block(line, block):
            yield block
            block = None
        if line and not block:
            block = _Block(number, comments=[], graph_lines=[])
        if block and line.startswith("#"):
            block.comments.append(line)
        elif block and (line or block.graph_lines):
            block.graph_lines.append(line)
    if block:
        yield block


def _begins_next_block(line: str, block: _Block) -> bool:
    if not line.startswith("#"):
        follows_blank_line = bool(block.graph_lines) and not block.graph_lines[-1]
        return follows_blank_line and _GRAPH_START.match(line) is not None
    if block.graph_lines:
        return "::" in line
    return "::snt " in line and any("::snt " in comment for comment in block.comments)

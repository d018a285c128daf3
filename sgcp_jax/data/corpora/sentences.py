"""Reads corpora without pairs: plain sentences, one a line, and PENMAN files."""

import itertools
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import Entry, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.amr import on_one_line, read_graph
from sgcp_jax.text.files import TextFile

_log = logging.getLogger(__name__)
_SAMPLE_LINES = 200
_TABLES = (".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".json")
_GRAPH_START = re.compile(r"\(\s*[^\s()/]+(\s+/|/\s|/[^\s()]+\s+:)")
_BETWEEN_CELLS = re.compile(r'\t|\||"[,;]"|[^\s\d][,;][^\s\d]')
_SENTENCE = re.compile(r"::(snt|tok)\s(.*?)(?=\s::\w|$)")


def read_sentences(lines: TextFile, choice: ColumnChoice, reader: SentenceReader) -> Iterator[Entry] | None:
    """None if the file is a table."""
    sample = list(itertools.islice(filter(None, map(str.strip, lines)), _SAMPLE_LINES))
    if not sample or choice != ColumnChoice():
        return None
    first = next((line for line in sample if not line.startswith("#")), "")
    if any(re.match(r"#.*::(snt|tok)\s", line) for line in sample) or _GRAPH_START.match(first):
        _log.info("%s: reading sentences and their graphs in PENMAN notation", lines.path)
        return _penman_entries(lines, reader)
    is_table = Path(lines.path).suffix.lower() in _TABLES or re.match(r'\[?\s*\{\s*("|$)|\[$', sample[0])
    has_columns = 2 * sum(bool(_BETWEEN_CELLS.search(line)) for line in sample) >= len(sample)
    if is_table or has_columns or choice.is_header([cell.strip('" ') for cell in re.split(r"[,;]", sample[0])]):
        return None
    _log.info("%s: reading one sentence a line", lines.path)
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    return (reader.entry(str(lines.path), number, [(line, None)]) for number, line in numbered)


def _penman_entries(lines: TextFile, reader: SentenceReader) -> Iterator[Entry]:
    for number, comments, body in _blocks(lines):
        fields = {key: value for comment in comments for key, value in _SENTENCE.findall(comment)}
        if not (fields or body):  # A file's own heading.
            continue
        entry = reader.entry(str(lines.path), number, [(fields.get("snt") or fields.get("tok", ""), None)])
        if not fields:
            yield entry._replace(detail="the graph has no `# ::snt` line")
            continue
        try:
            read_graph("\n".join(body))
        except InputError as error:
            yield entry._replace(reason="broken graph", detail=str(error))
        else:
            source = entry.pair.source._replace(graph=on_one_line("\n".join(body)))
            yield entry._replace(pair=entry.pair._replace(source=source))


def _blocks(lines: TextFile) -> Iterator[tuple[int, list[str], list[str]]]:
    """The first line's number, the comments and the graph's lines. Blank lines between them are not needed."""
    first, comments, body = 1, list[str](), list[str]()
    for number, line in enumerate(map(str.strip, lines), 1):
        is_comment = line.startswith("#")
        is_next_sentence = "::snt " in line and any("::snt " in comment for comment in comments)
        is_next_graph = body[-1:] == [""] and _GRAPH_START.match(line)
        if is_next_graph or (is_comment and (is_next_sentence or (body and "::" in line))):
            yield first, comments, body
            comments, body = [], []
        first = first if comments or body else number
        if is_comment:
            comments.append(line)
        elif line or body:
            body.append(line)
    yield first, comments, body

"""Reads corpora without pairs: plain sentences, one a line, treebanks and PENMAN files."""

import itertools
import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import Entry, Pair, Sentence, SentenceReader
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.amr import on_one_line, read_graph
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree_files import treebank_trees
from sgcp_jax.text.files import TextFile
from sgcp_jax.text.formats.kinds import named_kind

_log = logging.getLogger(__name__)
_SAMPLE_LINES = 200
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
    if not sample or choice.names_a_column:
        return None
    if _is_penman(sample):
        _log.info("%s: reading sentences and their graphs in PENMAN notation", lines.path)
        return _penman_entries(lines, reader)
    if _is_treebank(lines):
        _log.info("%s: reading sentences from their parses", lines.path)
        return _treebank_entries(lines, reader)
    if named_kind(lines.path) is not None or _is_table(sample):
        return None
    _log.info("%s: reading one sentence a line", lines.path)
    return itertools.islice(_plain_entries(lines, reader), 1 if choice.header else 0, None)


def _is_penman(sample: list[str]) -> bool:
    if any(map(_SENTENCE_COMMENT.match, sample)):
        return True
    first_line = next((line for line in sample if not line.startswith("#")), "")
    return _GRAPH_START.match(first_line) is not None


def _is_treebank(lines: TextFile) -> bool:
    try:
        first_tree = read_tree(next(treebank_trees(lines)).text)
    except InputError:
        return False
    return first_tree.height > 1 and bool(first_tree.tokens())  # "(in brackets)" reads as a tag and its word.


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


def _treebank_entries(lines: TextFile, reader: SentenceReader) -> Iterator[Entry]:
    for tree in treebank_trees(lines):
        try:
            words = read_tree(tree.text).tokens()
        except InputError as error:
            yield Entry(str(lines.path), tree.line, Pair(Sentence(tree.text)), "unparsable", str(error))
        else:
            yield reader._replace(tokenized=True).entry(str(lines.path), tree.line, [(" ".join(words), tree.text)])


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

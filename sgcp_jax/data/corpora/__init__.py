"""Reads the kinds of corpus that `sgcp prepare` takes."""

import itertools
from collections.abc import Iterator

from sgcp_jax.data.corpora.catalogue import PREFIX, read_catalogue
from sgcp_jax.data.corpora.columns import ColumnChoice, heads_single_sentences, table_entries
from sgcp_jax.data.corpora.folder import read_folder
from sgcp_jax.data.corpora.sentences import read_sentences
from sgcp_jax.data.pairs import Entry, SentenceReader
from sgcp_jax.text.files import TextFile, user_path
from sgcp_jax.text.tables import is_binary_table, read_table

_MOST_TITLE_LINES = 4


def read_corpus(location: str, choice: ColumnChoice, reader: SentenceReader) -> dict[str, Iterator[Entry]]:
    """Returns the rows of each split that the corpus has. A corpus without splits is all `train`.

    Files and columns are checked by this call; rows are read as they are needed.
    """
    if location.startswith(PREFIX):
        tables = read_catalogue(location)
        return {split: table_entries(named.name, named.table, choice, reader) for split, named in tables.items()}
    if (folder := user_path(location)).is_dir():
        return read_folder(folder, reader)
    return {"train": _file_entries(location, choice, reader)}


def _file_entries(location: str, choice: ColumnChoice, reader: SentenceReader) -> Iterator[Entry]:
    if is_binary_table(location):
        return table_entries(location, read_table(location, choice.is_header, header=choice.header), choice, reader)
    lines = TextFile(location)
    entries = read_sentences(lines, choice, reader)
    if entries is not None:
        return entries
    is_header = heads_single_sentences if _is_one_named_column(lines) else choice.is_header
    return table_entries(location, read_table(lines, is_header, header=choice.header), choice, reader)


def _is_one_named_column(lines: TextFile) -> bool:
    """Tells whether a name such as "sentence" heads a table's only column, and is no title over several."""
    opening_lines = itertools.islice(lines, _MOST_TITLE_LINES + 1)
    if not any(heads_single_sentences([line.strip('",; \t')]) for line in opening_lines):
        return False
    table = read_table(lines, is_header=lambda cells: False, header=False)
    return table.width == 1 or not any(any(row.cells[1:]) for row in table.rows)

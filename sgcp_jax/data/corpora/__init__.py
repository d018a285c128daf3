"""Reads the kinds of corpus that `sgcp prepare` takes."""

from collections.abc import Iterator

from sgcp_jax.data.corpora.catalogue import PREFIX, read_catalogue
from sgcp_jax.data.corpora.columns import ColumnChoice, is_sentence_name, table_entries
from sgcp_jax.data.corpora.folder import read_folder
from sgcp_jax.data.corpora.sentences import read_sentences
from sgcp_jax.data.pairs import Entry, SentenceReader
from sgcp_jax.text.files import TextFile, user_path
from sgcp_jax.text.tables import is_binary_table, read_table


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
    header = choice.header
    if header is None and is_sentence_name(next(iter(lines), "")):
        header = True
    return table_entries(location, read_table(lines, choice.is_header, header=header), choice, reader)

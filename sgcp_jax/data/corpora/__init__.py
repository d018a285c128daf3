"""Reads the kinds of corpus that `sgcp prepare` takes."""

from collections.abc import Iterator

from sgcp_jax.data.corpora.catalogue import PREFIX, read_catalogue
from sgcp_jax.data.corpora.columns import ColumnChoice, table_entries
from sgcp_jax.data.corpora.folder import read_folder
from sgcp_jax.data.corpora.sentences import read_sentences
from sgcp_jax.data.pairs import Entry, SentenceReader
from sgcp_jax.text.files import TextFile, user_path
from sgcp_jax.text.tables import read_table


def read_corpus(location: str, choice: ColumnChoice, reader: SentenceReader) -> dict[str, Iterator[Entry]]:
    """Returns the rows of each split that the corpus has. A corpus without splits is all `train`.

    Files and columns are checked by this call; rows are read as they are needed.
    """
    if location.startswith(PREFIX):
        tables = read_catalogue(location)
        return {split: table_entries(named.name, named.table, choice, reader) for split, named in tables.items()}
    if (folder := user_path(location)).is_dir():
        return read_folder(folder, reader)
    lines = TextFile(location)
    entries = read_sentences(lines, choice, reader)
    if entries is None:
        entries = table_entries(location, read_table(lines, choice.is_header), choice, reader)
    return {"train": entries}

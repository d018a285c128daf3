"""Parses a corpus, keeping each tree on disk so that no sentence is parsed twice, even across runs."""

import contextlib
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from sgcp_jax.errors import InputError
from sgcp_jax.parsers.protocol import Parser
from sgcp_jax.syntax.brackets import write_tree

_log = logging.getLogger(__name__)
_CHUNK = 500  # The most work that an interruption can lose.


def parse_all(sentences: Iterable[str], parser: Parser, cache: Path) -> dict[str, str]:
    """Maps each tokenised sentence to its parse in brackets, or to "" if it has none."""
    wanted = dict.fromkeys(sentences)
    if not wanted:
        return {}
    identity = parser.identity
    with _opened(cache) as database:
        database.execute("CREATE TABLE IF NOT EXISTS parses (parser TEXT, sentence TEXT, tree TEXT)")
        trees = dict(database.execute("SELECT sentence, tree FROM parses WHERE parser = ?", [identity]))
        missing = [sentence for sentence in wanted if sentence not in trees]
        done = len(wanted) - len(missing)
        if done:
            _log.info("resuming: %d of %d sentences are already parsed", done, len(wanted))
        with tqdm(total=len(wanted), initial=done, desc="parsing", unit=" sentences", disable=None) as bar:
            for start in range(0, len(missing), _CHUNK):
                chunk = missing[start : start + _CHUNK]
                parsed = parser.parse([sentence.split() for sentence in chunk])
                for sentence, tree in zip(chunk, parsed, strict=True):
                    trees[sentence] = write_tree(tree) if tree else ""
                with database:
                    rows = [(identity, sentence, trees[sentence]) for sentence in chunk]
                    database.executemany("INSERT INTO parses VALUES (?, ?, ?)", rows)
                bar.update(len(chunk))
    return {sentence: trees[sentence] for sentence in wanted}


@contextlib.contextmanager
def _opened(cache: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(cache)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"{cache}: {error}. Make room on the disk, or delete the file to parse afresh.") from None

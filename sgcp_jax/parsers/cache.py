"""Parses a corpus, keeping each tree on disk so that no sentence is parsed twice, even across runs."""

import contextlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from sgcp_jax.errors import InputError
from sgcp_jax.parsers.protocol import Parser
from sgcp_jax.syntax.brackets import write_tree

_log = logging.getLogger(__name__)
_CHUNK = 500  # The most work that an interruption can lose.

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS parses (parser TEXT, sentence TEXT, tree TEXT);
    CREATE INDEX IF NOT EXISTS by_sentence ON parses (sentence);
    DROP TABLE IF EXISTS wanted;
    CREATE TABLE wanted (sentence TEXT UNIQUE);
"""
_MISSING = "NOT EXISTS (SELECT 1 FROM parses WHERE parses.sentence = wanted.sentence AND parser = ?)"


@contextlib.contextmanager
def parsed(sentences: Iterable[str], parser: Parser, cache: Path) -> Iterator[Callable[[str], str]]:
    """Gives a function from each of the tokenised sentences to its parse in brackets, or to "" if it has none."""
    identity = parser.identity
    with _opened(cache) as database:
        database.executescript(_SCHEMA)
        with database:
            database.executemany("INSERT OR IGNORE INTO wanted VALUES (?)", zip(sentences))
        _parse_missing(database, parser, identity)
        query = "SELECT tree FROM parses WHERE sentence = ? AND parser = ?"
        yield lambda sentence: database.execute(query, [sentence, identity]).fetchone()[0]


def _parse_missing(database: sqlite3.Connection, parser: Parser, identity: str) -> None:
    total, missing = database.execute(f"SELECT count(*), total({_MISSING}) FROM wanted", [identity]).fetchone()
    done = total - int(missing)
    if done:
        _log.info("resuming: %d of %d sentences are already parsed", done, total)
    query = f"SELECT rowid, sentence FROM wanted WHERE rowid > ? AND {_MISSING} ORDER BY rowid LIMIT ?"
    last = 0
    with tqdm(total=total, initial=done, desc="parsing", unit=" sentences", disable=None) as bar:
        while chunk := database.execute(query, [last, identity, _CHUNK]).fetchall():
            trees = parser.parse([sentence.split() for _, sentence in chunk])
            rows = [
                (identity, sentence, write_tree(tree) if tree else "")
                for (_, sentence), tree in zip(chunk, trees, strict=True)
            ]
            with database:
                database.executemany("INSERT INTO parses VALUES (?, ?, ?)", rows)
            last = chunk[-1][0]
            bar.update(len(chunk))


@contextlib.contextmanager
def _opened(cache: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(cache)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"{cache}: {error}. Make room on the disk, or delete the file to parse afresh.") from None

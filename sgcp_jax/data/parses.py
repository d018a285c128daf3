"""Parses a corpus, keeping each tree or graph on disk so that no sentence is parsed twice, even across runs."""

import contextlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from sgcp_jax.contracts import GraphParser, Parser
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.brackets import read_tree, write_tree

_log = logging.getLogger(__name__)
_CHUNK = 500  # The most work that an interruption can lose.

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS parses (parser TEXT, sentence TEXT, tree TEXT);
    CREATE INDEX IF NOT EXISTS by_sentence ON parses (sentence);
    DROP TABLE IF EXISTS wanted;
    CREATE TABLE wanted (sentence TEXT UNIQUE);
"""
_MISSING = "NOT EXISTS (SELECT 1 FROM parses WHERE parses.sentence = wanted.sentence AND parser = ?)"

Lookup = contextlib.AbstractContextManager[Callable[[str], str]]


def parsed(sentences: Iterable[str], parser: Parser, cache: Path) -> Lookup:
    """Gives a function from each of the tokenised sentences to its parse in brackets, or to "" if it has none."""

    def parse(texts: list[str]) -> list[str]:
        return [write_tree(tree) if tree else "" for tree in parser.parse([text.split() for text in texts])]

    return _cached(sentences, parse, parser.identity, cache)


def graphed(parses: Iterable[str], parser: GraphParser, cache: Path) -> Lookup:
    """Likewise from each parse in brackets to its sentence's graph."""

    def parse(texts: list[str]) -> list[str]:
        return [graph or "" for graph in parser.parse(list(map(read_tree, texts)))]

    return _cached(parses, parse, parser.identity, cache)


@contextlib.contextmanager
def _cached(
    sentences: Iterable[str], parse: Callable[[list[str]], list[str]], identity: str, cache: Path
) -> Iterator[Callable[[str], str]]:
    with _opened(cache) as database:
        database.executescript(_SCHEMA)
        with database:
            database.executemany("INSERT OR IGNORE INTO wanted VALUES (?)", zip(sentences))
        _parse_missing(database, parse, identity)
        query = "SELECT tree FROM parses WHERE sentence = ? AND parser = ?"
        yield lambda sentence: database.execute(query, [sentence, identity]).fetchone()[0]


def _parse_missing(database: sqlite3.Connection, parse: Callable[[list[str]], list[str]], identity: str) -> None:
    total, missing = database.execute(f"SELECT count(*), total({_MISSING}) FROM wanted", [identity]).fetchone()
    done = total - int(missing)
    if done:
        _log.info("resuming: %d of %d sentences are already parsed", done, total)
    query = f"SELECT rowid, sentence FROM wanted WHERE rowid > ? AND {_MISSING} ORDER BY rowid LIMIT ?"
    last = 0
    with tqdm(total=total, initial=done, desc="parsing", unit=" sentences", disable=None) as bar:
        while chunk := database.execute(query, [last, identity, _CHUNK]).fetchall():
            texts = [sentence for _, sentence in chunk]
            rows = [(identity, *row) for row in zip(texts, parse(texts), strict=True)]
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

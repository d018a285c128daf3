"""Draws at most as many rows as our copy has, with nothing that is held out. The same downloads give the same draw."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from converters import Row, copy_lines

from sgcp_jax.data.sample import sample
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.amr import read_graph
from sgcp_jax.text.tokens import gist

sys.path.append(str(Path(__file__).resolve().parents[2] / "recipes"))
from corpora import Guard, sentences_of, strict_gist  # recipes/corpora.py, and not this folder.

MOST_AMR_WORDS = 39
_SEPARATOR = "\0"  # The reader refuses a file that holds one.


def unseen_pairs(rows: Iterable[Row], count: int, held_out: Sequence[Path]) -> list[Row]:
    """Draws pairs that are not held out in either order. `held_out` has files of sources and references in turn."""
    barred_pairs = set()
    for sources, references in zip(held_out[::2], held_out[1::2], strict=True):
        barred_pairs.update(frozenset(map(strict_gist, pair)) for pair in copy_lines([sources, references]))

    def is_allowed(row: Row) -> bool:
        return frozenset(map(strict_gist, row[:2])) not in barred_pairs

    return _draw(rows, count, is_allowed)


def unseen_sentences(rows: Iterable[Row], count: int, held_out: Sequence[Path]) -> list[Row]:
    """Draws pairs whose two sentences differ, and are not held out."""
    guard = _guard(held_out)

    def is_allowed(row: Row) -> bool:
        source, target = row[:2]
        return gist(source) != gist(target) and guard.allows([source, target])

    return _draw(rows, count, is_allowed)


def unseen_graphs(rows: Iterable[Row], count: int, held_out: Sequence[Path]) -> list[Row]:
    """Draws short sentences that are not held out, with graphs that can be read."""
    guard = _guard(held_out)

    def is_allowed(row: Row) -> bool:
        sentence, graph = row
        try:
            read_graph(graph)
        except InputError:
            return False
        return sentence not in guard

    short_rows = ((sentence, graph) for sentence, graph in rows if len(sentence.split()) <= MOST_AMR_WORDS)
    return _draw(short_rows, count, is_allowed)


def _guard(held_out: Sequence[Path]) -> Guard:
    return Guard(sentence for path in held_out for sentence in sentences_of(path))


def _draw(rows: Iterable[Row], count: int, is_allowed: Callable[[Row], bool]) -> list[Row]:
    # Only twice the count are examined, since ParaNMT has five million rows and few of any corpus are barred.
    candidates = sample((_SEPARATOR.join(row) for row in rows if all(row)), 2 * count, seed=0)
    allowed = (candidate for candidate in candidates if is_allowed(tuple(candidate.split(_SEPARATOR))))
    return [tuple(chosen.split(_SEPARATOR)) for chosen in sample(allowed, count, seed=0)]

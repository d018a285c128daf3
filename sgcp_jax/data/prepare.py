"""From a user's corpus to a prepared data set: read, parse, split, write."""

import contextlib
import hashlib
import json
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from sgcp_jax.data.corpora import read_corpus
from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import SPLITS, Entry, Pair, Sentence, SentenceReader
from sgcp_jax.data.prepared import FORMAT, write_prepared
from sgcp_jax.errors import InputError
from sgcp_jax.parsers.cache import parse_all
from sgcp_jax.parsers.protocol import Parser
from sgcp_jax.runtime.folders import locked

LEFT_OUT = "left-out.jsonl"

_log = logging.getLogger(__name__)
_PARSE_CACHE = "parses.sqlite"
_MOST_DRAWN = 3000  # The size of QQP-Pos's validation and test sets.

Corpus = dict[str, list[Entry]]


def prepare(
    location: str,
    out: Path,
    *,
    held_out: Mapping[str, str | int | None],
    columns: ColumnChoice,
    reader: SentenceReader,
    parser: Parser,
    seed: int,
) -> None:
    """`held_out` gives `val` and `test` each a corpus to read, a number of pairs to draw, or None."""
    FORMAT.check_vacant(out)
    corpus = read_corpus(location, columns, reader)
    for split, given in held_out.items():
        if isinstance(given, str):
            other = read_corpus(given, columns, reader)
            if split not in other and len(other) > 1:
                raise InputError(f"{given} has no {split} split, only {', '.join(other)}. Name one split's folder.")
            corpus[split] = other.get(split, other["train"])
            _require_pairs(given, corpus[split])
        elif given is not None:
            corpus.pop(split, None)
    _require_pairs(location, corpus["train"])
    _draw_sizes(corpus, held_out)  # An impossible request should fail before the long parse.

    with locked(out), contextlib.closing(parser):
        FORMAT.claim(out)
        unparsed = [s.text for entry in _kept(_all(corpus)) for s in entry.pair if s.text and not s.parse]
        parses = parse_all(unparsed, parser, out / _PARSE_CACHE)
        corpus = {split: [_with_parses(entry, parses) for entry in rows] for split, rows in corpus.items()}
        _require_pairs(location, corpus["train"])
        _draw(corpus, _draw_sizes(corpus, held_out), seed)

        left_out = _write_left_out(out / LEFT_OUT, _all(corpus))
        splits = {split: [entry.pair for entry in _kept(corpus.get(split, []))] for split in SPLITS}
        write_prepared(out, splits, {"left_out": left_out, "parser": parser.identity if parses else None})
        (out / _PARSE_CACHE).unlink(missing_ok=True)

    _log.info("wrote %s: %s pairs", out, _tally({split: len(pairs) for split, pairs in splits.items()}))
    if left_out:
        _log.info("left out %d rows (%s); see %s", sum(left_out.values()), _tally(left_out), out / LEFT_OUT)


def _all(corpus: Corpus) -> Iterable[Entry]:
    return (entry for rows in corpus.values() for entry in rows)


def _kept(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.reason]


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _require_pairs(location: str, entries: list[Entry]) -> None:
    if not entries:
        raise InputError(f"{location} has no rows. Give a corpus with at least one pair.")
    if not _kept(entries):
        first = entries[0]
        raise InputError(
            f"{location} has no usable pair ({_tally(Counter(entry.reason for entry in entries))}). Correct the "
            f"rows or the choice of columns. The first is {first.file}, line {first.line}: {first.detail}"
        )


def _with_parses(entry: Entry, parses: Mapping[str, str]) -> Entry:
    if entry.reason:
        return entry
    pair = Pair(*(Sentence(text, parse or parses.get(text, "")) for text, parse in entry.pair))
    for role, sentence in pair._asdict().items():
        if sentence.text and not sentence.parse:
            return entry._replace(reason="unparsable", detail=f"the parser found no tree for the {role}")
    return entry._replace(pair=pair)


def _identity(pair: Pair) -> str:
    """The same for a pair and its reverse, since training uses both."""
    return "\t".join(sorted([pair.source.text.lower(), pair.target.text.lower()]))


def _draw_sizes(corpus: Corpus, held_out: Mapping[str, str | int | None]) -> dict[str, int]:
    """How many pairs to draw for each split that has none yet: as asked, or else a twentieth."""
    available = len({_identity(entry.pair) for entry in _kept(corpus["train"])})
    sizes = {
        split: given if isinstance(given, int) else min(available // 20, _MOST_DRAWN)
        for split, given in held_out.items()
        if not _kept(corpus.get(split, []))
    }
    if sum(sizes.values()) >= available:
        raise InputError(
            f"drawing {_tally(sizes)} pairs from {available} leaves none to train on. Lower --val or --test."
        )
    return sizes


def _draw(corpus: Corpus, sizes: Mapping[str, int], seed: int) -> None:
    """Moves pairs out of `train`. Which ones depends on the seed and their text, not on the order of rows."""
    if not any(sizes.values()):
        return
    identities = {_identity(entry.pair) for entry in _kept(corpus["train"])}
    order = sorted(identities, key=lambda identity: hashlib.sha256(f"{seed}\t{identity}".encode()).digest())
    drawn = dict(zip(order, (split for split, size in sizes.items() for _ in range(size)), strict=False))
    rows, corpus["train"], moved = corpus["train"], [], set()
    for entry in rows:
        identity = _identity(entry.pair)
        split = "train" if entry.reason else drawn.get(identity, "train")
        if split != "train":
            if identity in moved:
                entry = entry._replace(reason="repeated", detail=f"the same pair was drawn for {split}")
            moved.add(identity)
        corpus.setdefault(split, []).append(entry)


def _write_left_out(path: Path, entries: Iterable[Entry]) -> Counter[str]:
    rows = sorted((entry for entry in entries if entry.reason), key=lambda entry: (entry.file, entry.line))
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row in rows:
            record = {"file": row.file, "line": row.line, "reason": row.reason, "detail": row.detail}
            record |= {"source": row.pair.source.text, "target": row.pair.target.text}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return Counter(row.reason for row in rows)

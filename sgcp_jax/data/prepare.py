"""From a user's corpus to a prepared data set: read, parse, split, write."""

import contextlib
import heapq
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from tqdm import tqdm

from sgcp_jax.contracts import GraphParser, Parser
from sgcp_jax.data.corpora import read_corpus
from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import SPLITS, Entry, Pair, Sentence, SentenceReader
from sgcp_jax.data.parses import graphed, parsed
from sgcp_jax.data.prepared import FORMAT, write_prepared
from sgcp_jax.data.sample import sample
from sgcp_jax.data.spool import Spool
from sgcp_jax.data.triples import write_triples
from sgcp_jax.errors import InputError
from sgcp_jax.runtime import buckets
from sgcp_jax.runtime.folders import locked

LEFT_OUT = "left-out.jsonl"

_log = logging.getLogger(__name__)
_PARSE_CACHE = "parses.sqlite"
_MOST_DRAWN = 3000  # The size of QQP-Pos's validation and test sets.
_DRAWN_ONE_IN = 20
_MOST_MINED = 100_000  # The time grows with its square.

Corpus = dict[str, Spool]


def prepare(
    location: str,
    destination: str | Path,
    *,
    held_out: Mapping[str, str | int | None],
    columns: ColumnChoice,
    reader: SentenceReader,
    parser: Parser,
    amr_parser: GraphParser,
    seed: int,
    mine_exemplars: bool = False,
) -> None:
    """`held_out` gives `val` and `test` each a corpus to read, a number of pairs to draw, or None."""
    with buckets.writing(destination, FORMAT) as (out, _):
        FORMAT.check_vacant(out)
        corpus = _read(location, out, held_out, columns, reader)
        sizes = _draw_sizes(corpus, held_out)  # An impossible request should fail before the long parse.
        is_single = _is_single(corpus, mine_exemplars)
        if mine_exemplars:
            _check_minable(sum(sizes[split] if split in sizes else corpus[split].kept for split in held_out))

        with locked(out), contextlib.closing(parser):
            FORMAT.claim(out)
            needs_parser = any(rows.unparsed for rows in corpus.values())
            if needs_parser:
                _parse(corpus, out, parser)
                _require_pairs(location, corpus["train"])
            if is_single and any(not pair.source.graph for rows in corpus.values() for pair in rows.pairs()):
                _add_graphs(corpus, out, amr_parser)
                _require_pairs(location, corpus["train"])
            _draw(corpus, out, _draw_sizes(corpus, held_out), seed)
            if mine_exemplars:
                _mine(corpus, out, [split for split in held_out if split in corpus and corpus[split].kept])

            left_out = _write_left_out(out / LEFT_OUT, corpus)
            splits = {split: corpus.get(split) or Spool(out) for split in SPLITS}
            write_prepared(out, splits, {"left_out": left_out, "parser": parser.identity if needs_parser else None})
            (out / _PARSE_CACHE).unlink(missing_ok=True)

    counts = _tally({split: rows.kept for split, rows in splits.items()})
    _log.info("wrote %s: %s %s", destination, counts, "sentences" if is_single else "pairs")
    if left_out:
        _log.info("left out %d rows (%s); see %s there", sum(left_out.values()), _tally(left_out), LEFT_OUT)


def _read(
    location: str, out: Path, held_out: Mapping[str, str | int | None], columns: ColumnChoice, reader: SentenceReader
) -> Corpus:
    def spooled(split: str, entries: Iterable[Entry]) -> Spool:
        return Spool(out, tqdm(entries, desc=f"reading {split}", unit=" rows", leave=False, disable=None))

    own = read_corpus(location, columns, reader)
    corpus = {}
    for split, given in held_out.items():
        if isinstance(given, str):
            other = read_corpus(given, columns, reader)
            if split not in other and len(other) > 1:
                raise InputError(f"{given} has no {split} split, only {', '.join(other)}. Name one split's folder.")
            corpus[split] = spooled(split, other.get(split, other["train"]))
            _require_pairs(given, corpus[split])
    corpus = {split: spooled(split, entries) for split, entries in own.items() if held_out.get(split) is None} | corpus
    _require_pairs(location, corpus["train"])
    return corpus


def _is_single(corpus: Corpus, mine_exemplars: bool) -> bool:
    """Whether the rows are single sentences, and not pairs."""
    kinds = {bool(rows.single) for rows in corpus.values() if rows.kept}
    if len(kinds) > 1:
        raise InputError("some splits are pairs, and others single sentences. Give files of one kind.")
    if mine_exemplars and True in kinds:
        raise InputError("--mine-exemplars needs pairs, and these are single sentences. Leave it out.")
    return True in kinds


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


def _require_pairs(location: str, rows: Spool) -> None:
    if rows.kept:
        return
    first = next(iter(rows), None)
    if first is None:
        raise InputError(f"{location} has no rows. Give a corpus with at least one pair or sentence.")
    raise InputError(
        f"{location} has no usable row ({_tally(rows.reasons)}). Correct the rows or the choice of columns. "
        f"The first is {first.file}, line {first.line}: {first.detail}"
    )


def _parse(corpus: Corpus, out: Path, parser: Parser) -> None:
    splits = [split for split, rows in corpus.items() if rows.unparsed]
    pairs = (pair for split in splits for pair in corpus[split].pairs())
    sentences = (text for pair in pairs for text, tree, _ in pair if text and not tree)
    with parsed(sentences, parser, out / _PARSE_CACHE) as parse_of:
        for split in splits:
            corpus[split] = Spool(out, (_with_parses(entry, parse_of) for entry in corpus[split]))


def _with_parses(entry: Entry, parse_of: Callable[[str], str]) -> Entry:
    if entry.reason:
        return entry
    pair = Pair(*(own._replace(parse=parse_of(own.text)) if own.text and not own.parse else own for own in entry.pair))
    for role, sentence in pair._asdict().items():
        if sentence.text and not sentence.parse:
            return entry._replace(reason="unparsable", detail=f"the parser found no tree for the {role}")
    return entry._replace(pair=pair)


def _add_graphs(corpus: Corpus, out: Path, parser: GraphParser) -> None:
    def with_graph(entry: Entry) -> Entry:
        source = entry.pair.source
        if entry.reason or source.graph:
            return entry
        if graph := graph_of(source.parse):
            return entry._replace(pair=Pair(source._replace(graph=graph)))
        return entry._replace(reason="no graph", detail="the AMR parser found no graph")

    parses = (pair.source.parse for rows in corpus.values() for pair in rows.pairs() if not pair.source.graph)
    with graphed(parses, parser, out / _PARSE_CACHE) as graph_of:
        corpus.update({split: Spool(out, map(with_graph, rows)) for split, rows in corpus.items()})


def _identity(pair: Pair) -> str:
    """The same for a pair and its reverse, since training uses both."""
    return "\t".join(sorted([pair.source.text.lower(), pair.target.text.lower()]))


def _draw_sizes(corpus: Corpus, held_out: Mapping[str, str | int | None]) -> dict[str, int]:
    """How many pairs to draw for each split that has none yet: as asked, or else a twentieth."""
    # Beyond this many distinct pairs, their number changes nothing.
    enough = _DRAWN_ONE_IN * _MOST_DRAWN + sum(given for given in held_out.values() if isinstance(given, int))
    seen = set()
    for pair in corpus["train"].pairs():
        seen.add(_identity(pair))
        if len(seen) == enough:
            break
    available = len(seen)
    sizes = {
        split: given if isinstance(given, int) else min(available // _DRAWN_ONE_IN, _MOST_DRAWN)
        for split, given in held_out.items()
        if split not in corpus or not corpus[split].kept
    }
    if sum(sizes.values()) >= available:
        raise InputError(
            f"drawing {_tally(sizes)} pairs from {available} leaves none to train on. Lower --val or --test."
        )
    return sizes


def _draw(corpus: Corpus, out: Path, sizes: Mapping[str, int], seed: int) -> None:
    """Moves pairs out of `train`. Which ones depends on the seed and their text, not on the order of rows."""
    if not any(sizes.values()):
        return
    ranks = sample(map(_identity, corpus["train"].pairs()), sum(sizes.values()), seed)
    order = sorted(ranks, key=ranks.__getitem__)
    drawn = dict(zip(order, (split for split, size in sizes.items() for _ in range(size)), strict=True))
    corpus.update({split: Spool(out) for split in sizes if split not in corpus})
    rows, corpus["train"], moved = corpus["train"], Spool(out), set()
    for entry in rows:
        identity = _identity(entry.pair)
        if entry.reason or identity not in drawn:
            corpus["train"].append(entry)
        elif identity in moved:
            detail = f"the same pair was drawn for {drawn[identity]}"
            corpus["train"].append(entry._replace(reason="repeated", detail=detail))
        else:
            corpus[drawn[identity]].append(entry)
            moved.add(identity)


def _check_minable(count: int) -> None:
    if not 2 <= count <= _MOST_MINED:
        raise InputError(
            f"--mine-exemplars takes from 2 to {_MOST_MINED} validation and test pairs, and there are {count}. Set "
            "--val and --test."
        )


def _mine(corpus: Corpus, out: Path, splits: list[str]) -> None:
    """Gives each pair of `splits` an exemplar from among them all, in place of any that it had."""
    from sgcp_jax.data.exemplars import mine_exemplars  # Its imports are slow.

    pairs = [pair for split in splits for pair in corpus[split].pairs()]
    found = iter(tqdm(mine_exemplars(pairs), "mining", len(pairs), unit=" pairs", leave=False, disable=None))

    def mined(entry: Entry) -> Entry:
        return entry if entry.reason else entry._replace(pair=entry.pair._replace(exemplar=next(found) or Sentence()))

    for split in splits:
        corpus[split] = Spool(out, map(mined, corpus[split]))
        if missing := corpus[split].kept - write_triples(out / split, corpus[split].pairs()):
            _log.warning("%d %s pairs have no fitting exemplar, and are not in the files of %s/", missing, split, split)


def _write_left_out(path: Path, corpus: Corpus) -> Counter[str]:
    # The rows that a split leaves out are from one file and in its order, so merging them sorts them.
    splits = [(entry for entry in rows if entry.reason) for rows in corpus.values() if rows.reasons]
    reasons: Counter[str] = Counter()
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for row in heapq.merge(*splits, key=lambda entry: (entry.file, entry.line)):
            record = {"file": row.file, "line": row.line, "reason": row.reason, "detail": row.detail}
            record |= {"source": row.pair.source.text, "target": row.pair.target.text}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
            reasons[row.reason] += 1
    return reasons

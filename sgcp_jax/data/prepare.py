"""Turns a user's corpus into a prepared data set: it reads, parses, splits and writes."""

import contextlib
import heapq
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sgcp_jax.contracts import GraphParser, Parser
from sgcp_jax.data.corpora import read_corpus
from sgcp_jax.data.corpora.columns import ColumnChoice
from sgcp_jax.data.pairs import SPLITS, Entry, Pair, Sentence, SentenceReader
from sgcp_jax.data.parses import Lookup, graphed, parsed
from sgcp_jax.data.prepared import FORMAT, write_prepared
from sgcp_jax.data.splits import Corpus, HeldOut, draw_splits, sizes_to_draw, tally
from sgcp_jax.data.spool import Spool
from sgcp_jax.data.triples import write_triples
from sgcp_jax.errors import InputError
from sgcp_jax.runtime import buckets
from sgcp_jax.runtime.folders import locked
from sgcp_jax.runtime.progress import progress_bar

LEFT_OUT = "left-out.jsonl"

_log = logging.getLogger(__name__)
_PROGRESS_FILE = "parses.sqlite"
_MOST_MINED = 100_000  # The time grows with its square.


def prepare(
    location: str,
    destination: str | Path,
    *,
    held_out: HeldOut,
    columns: ColumnChoice,
    reader: SentenceReader,
    parser: Parser,
    amr_parser: GraphParser,
    seed: int,
    mine_exemplars: bool = False,
) -> None:
    """Prepares the corpus at `location` in the folder `destination`.

    `held_out` gives `val` and `test` each a corpus to read, a number of pairs to draw, or None.
    """
    with buckets.writing(destination, FORMAT) as output:
        out = output.path
        FORMAT.check_vacant(out)
        corpus = _read_splits(location, out, held_out, columns, reader)

        # An impossible request should fail before the long parse.
        planned_sizes = sizes_to_draw(corpus, held_out)
        is_single = _is_single_sentences(corpus)
        if mine_exemplars:
            _check_minable(corpus, held_out, planned_sizes, is_single)

        with locked(out), contextlib.closing(parser):
            FORMAT.claim(out)
            parser_identity = None
            if any(rows.unparsed for rows in corpus.values()):
                _add_parses(corpus, out, parser)
                _require_pairs(location, corpus["train"])
                parser_identity = parser.identity
            if is_single and any(not pair.source.graph for pair in _all_pairs(corpus)):
                _add_graphs(corpus, out, amr_parser)
                _require_pairs(location, corpus["train"])

            # The sizes are worked out again, as the parsers may have left rows out.
            draw_splits(corpus, out, sizes_to_draw(corpus, held_out), seed)
            if mine_exemplars:
                _add_exemplars(corpus, out, held_out)

            left_out = _write_left_out(out / LEFT_OUT, corpus)
            splits = {split: corpus.get(split) or Spool(out) for split in SPLITS}
            write_prepared(out, splits, {"left_out": left_out, "parser": parser_identity})
            (out / _PROGRESS_FILE).unlink(missing_ok=True)

    counts = {split: rows.kept for split, rows in splits.items()}
    _log.info("wrote %s: %s %s", destination, tally(counts), "sentences" if is_single else "pairs")
    if left_out:
        _log.info("left out %d rows (%s); see %s there", left_out.total(), tally(left_out), LEFT_OUT)


def _read_splits(location: str, out: Path, held_out: HeldOut, columns: ColumnChoice, reader: SentenceReader) -> Corpus:
    """Reads the corpus at `location`. A split that `held_out` names a corpus or a number for is not taken from it."""
    main_splits = read_corpus(location, columns, reader)

    given_splits = {}
    for split, request in held_out.items():
        if isinstance(request, str):
            entries = _choose_split(request, read_corpus(request, columns, reader), split)
            given_splits[split] = _spool_split(out, split, entries)
            _require_pairs(request, given_splits[split])

    corpus = {}
    for split, entries in main_splits.items():
        if held_out.get(split) is None:
            corpus[split] = _spool_split(out, split, entries)
    corpus.update(given_splits)
    _require_pairs(location, corpus["train"])
    return corpus


def _choose_split(location: str, splits: Mapping[str, Iterable[Entry]], split: str) -> Iterable[Entry]:
    """Returns the rows of the split with that name, or all rows of a corpus that is not split."""
    if split in splits:
        return splits[split]
    if len(splits) > 1:
        raise InputError(f"{location} has no {split} split, only {', '.join(splits)}. Name one split's folder.")
    return splits["train"]


def _spool_split(out: Path, split: str, entries: Iterable[Entry]) -> Spool:
    return Spool(out, progress_bar(entries, desc=f"reading {split}", unit=" rows", leave=False))


def _require_pairs(location: str, rows: Spool) -> None:
    """Refuses a split of which no row is kept, and says why."""
    if rows.kept:
        return
    first = next(iter(rows), None)
    if first is None:
        raise InputError(f"{location} has no rows. Give a corpus with at least one pair or sentence.")
    raise InputError(
        f"{location} has no usable row ({tally(rows.reasons)}). Correct the rows or the choice of columns. "
        f"The first is {first.file}, line {first.line}: {first.detail}"
    )


def _is_single_sentences(corpus: Corpus) -> bool:
    """Returns whether the rows are single sentences, and not pairs. Refuses a corpus with splits of both kinds."""
    are_single = [rows.single > 0 for rows in corpus.values() if rows.kept]
    if any(are_single) and not all(are_single):
        raise InputError("some splits are pairs, and others single sentences. Give files of one kind.")
    return any(are_single)


def _check_minable(corpus: Corpus, held_out: HeldOut, planned_sizes: Mapping[str, int], is_single: bool) -> None:
    if is_single:
        raise InputError("--mine-exemplars needs pairs, and these are single sentences. Leave it out.")
    already_held_out = sum(corpus[split].kept for split in held_out if split in corpus)
    count = already_held_out + sum(planned_sizes.values())
    if not 2 <= count <= _MOST_MINED:
        raise InputError(
            f"--mine-exemplars takes from 2 to {_MOST_MINED} validation and test pairs, and there are {count}. Set "
            "--val and --test."
        )


def _all_pairs(corpus: Corpus) -> Iterator[Pair]:
    for rows in corpus.values():
        yield from rows.pairs()


def _add_parses(corpus: Corpus, out: Path, parser: Parser) -> None:
    """Parses every sentence that came without a parse, and leaves out the rows on which the parser fails."""
    unparsed_splits = {split: rows for split, rows in corpus.items() if rows.unparsed}
    with parsed(_unparsed_texts(unparsed_splits), parser, out / _PROGRESS_FILE) as parse_of:
        for split, rows in unparsed_splits.items():
            corpus[split] = Spool(out, (_with_parses(entry, parse_of) for entry in rows))


def _unparsed_texts(corpus: Corpus) -> Iterator[str]:
    for pair in _all_pairs(corpus):
        for sentence in pair:
            if sentence.needs_parse:
                yield sentence.text


def _with_parses(entry: Entry, parse_of: Lookup) -> Entry:
    if entry.reason:
        return entry
    sentences = entry.pair._asdict()
    for role, sentence in sentences.items():
        if not sentence.needs_parse:
            continue
        parse = parse_of(sentence.text)
        if not parse:
            return entry._replace(reason="unparsable", detail=f"the parser found no tree for the {role}")
        sentences[role] = sentence._replace(parse=parse)
    return entry._replace(pair=Pair(**sentences))


def _add_graphs(corpus: Corpus, out: Path, parser: GraphParser) -> None:
    """Gives a graph to every sentence that came without one, and leaves out the rows on which the parser fails."""
    parses = (pair.source.parse for pair in _all_pairs(corpus) if not pair.source.graph)
    with graphed(parses, parser, out / _PROGRESS_FILE) as graph_of:
        for split, rows in corpus.items():
            corpus[split] = Spool(out, (_with_graph(entry, graph_of) for entry in rows))


def _with_graph(entry: Entry, graph_of: Lookup) -> Entry:
    source = entry.pair.source
    if entry.reason or source.graph:
        return entry
    graph = graph_of(source.parse)
    if not graph:
        return entry._replace(reason="no graph", detail="the AMR parser found no graph")
    return entry._replace(pair=Pair(source._replace(graph=graph)))


def _add_exemplars(corpus: Corpus, out: Path, held_out: HeldOut) -> None:
    """Gives each held-out pair an exemplar from among them all, in place of any that it had, and writes the triples."""
    from sgcp_jax.data.exemplars import mine_exemplars  # Its imports are slow.

    splits = {split: corpus[split] for split in held_out if split in corpus and corpus[split].kept}
    pairs = list(_all_pairs(splits))
    exemplars = iter(progress_bar(mine_exemplars(pairs), "mining", len(pairs), unit=" pairs", leave=False))
    for split, rows in splits.items():
        corpus[split] = Spool(out, (_with_next_exemplar(entry, exemplars) for entry in rows))
        written = write_triples(out / split, corpus[split].pairs())
        missing = corpus[split].kept - written
        if missing:
            _log.warning("%d %s pairs have no fitting exemplar, and are not in the files of %s/", missing, split, split)


def _with_next_exemplar(entry: Entry, exemplars: Iterator[Sentence | None]) -> Entry:
    if entry.reason:
        return entry
    exemplar = next(exemplars) or Sentence()
    return entry._replace(pair=entry.pair._replace(exemplar=exemplar))


def _write_left_out(path: Path, corpus: Corpus) -> Counter[str]:
    """Writes the rows that are left out, by file and line, and returns how many there are for each reason."""
    # The rows that a split leaves out are from one file and in its order, so merging them sorts them.
    by_split = [rows.left_out() for rows in corpus.values() if rows.reasons]
    reasons: Counter[str] = Counter()
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        for entry in heapq.merge(*by_split, key=lambda entry: (entry.file, entry.line)):
            record = {
                "file": entry.file,
                "line": entry.line,
                "reason": entry.reason,
                "detail": entry.detail,
                "source": entry.pair.source.text,
                "target": entry.pair.target.text,
            }
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
            reasons[entry.reason] += 1
    return reasons

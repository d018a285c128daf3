"""Prepares the shipped paraphraser's pairs in RUNS/sgcp/faithful and loose. Run taught.py first.

RUNS/qqp-pos must be QQP-Pos, prepared with `--parser corenlp`. Judging and parsing resume where they stopped.
"""

import itertools
from collections.abc import Iterator
from pathlib import Path

import bart_judged
import bart_pairs
import command
import corpora
import judge_examples
import ruled
import taught
import written
from parsed_pairs import prepare_modes, write_pairs
from scoring import TextPair

from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory

PAIRS_OF_A_RULE = 3000
LOOSE_VALIDATION_PAIRS = 400


def write(data: Path, runs: Path) -> None:
    """Prepares both folders, and prints how many faithful pairs of each kind there are."""
    reuse_freed_memory()
    keep_compilations()
    barred = corpora.held_out(data)
    out = runs / "sgcp"
    out.mkdir(parents=True, exist_ok=True)
    write_faithful(data, runs, barred)
    write_loose(data, runs, barred)
    prepare_modes(out)


def write_faithful(data: Path, runs: Path, barred: corpora.Guard) -> None:
    """Writes the tables of pairs that keep their meaning, with the shipped parser's trees."""
    rows = written.rows(data, barred)
    groups = {
        "model-written": bart_pairs.written_pairs(row for row in rows if not row.is_validation),
        "model-labelled": list(_good_outputs()),
        "everyday": bart_judged.everyday_pairs(data, runs, barred),
        "taught": [pair for pair, score in taught.read(runs).items() if score >= bart_judged.LEAST_SCORE],
        "by rule": [pair for pairs in ruled.pairs_by_rule(data, barred).values() for pair in pairs[:PAIRS_OF_A_RULE]],
    }
    train = []
    for name, pairs in groups.items():
        allowed = list(filter(barred.allows, pairs))
        print(f"{name}: {len(allowed)} pairs", flush=True)
        train += allowed
    val = bart_pairs.written_pairs(row for row in rows if row.is_validation)
    for split, pairs in (("train", train), ("val", val)):
        write_pairs(
            runs / f"sgcp/faithful-{split}.tsv", list(dict.fromkeys(pairs)), runs / "sgcp/parses.sqlite", "chart"
        )


def write_loose(data: Path, runs: Path, barred: corpora.Guard) -> None:
    """Writes the tables of the benchmarks' pairs, with CoreNLP's trees, as the benchmarks' templates are.

    QQP-Pos's training set shares sentences with its other splits. Every published figure on it is of a model that
    learnt from the whole of that set, and so does this one.
    """
    quora = PreparedData(runs / "qqp-pos")
    paranmt = bart_pairs.paranmt_pairs(data, barred)
    write_pairs(runs / "sgcp/loose-train.tsv", paranmt, runs / "sgcp/parses.sqlite", "corenlp")
    write_pairs(runs / "sgcp/loose-val.tsv", [], runs / "sgcp/parses.sqlite", "corenlp")
    splits = {"train": quora.pairs("train"), "val": itertools.islice(quora.pairs("val"), LOOSE_VALIDATION_PAIRS)}
    for split, pairs in splits.items():
        with (runs / f"sgcp/loose-{split}.tsv").open("a", encoding="utf-8") as table:
            for source, target, _exemplar in pairs:
                table.write(f"{source.text}\t{source.parse}\t{target.text}\t{target.parse}\n")


def _good_outputs() -> Iterator[TextPair]:
    """Yields the outputs of our generators that a reader found right, and really in another shape."""
    for row in judge_examples.table(judge_examples.LABELLED_OUTPUTS):
        if (row["grammar"], row["meaning"], row["shape"]) == ("y", "y", "r"):
            yield row["source"], row["output"]


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)

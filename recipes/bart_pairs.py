"""Prepares the pairs of `sgcp-bart`'s first stage, which needs no judge, in RUNS/bart-1/faithful and loose.

The faithful pairs are the model-written ones. The loose ones are a sample of the benchmarks' corpora.
"""

import itertools
import random
from collections.abc import Iterable
from pathlib import Path

import command
import corpora
import written
from parsed_pairs import prepare_modes, write_pairs
from scoring import TextPair

from sgcp_jax.text.files import TextFile

QUORA_PAIRS = 8000
PARANMT_PAIRS = 2000
LOOSE_VALIDATION_PAIRS = 250


def write(data: Path, runs: Path) -> None:
    """Prepares both folders."""
    barred = corpora.held_out(data)
    rows = written.rows(data, barred)
    rng = random.Random(0)
    loose = rng.sample(quora_pairs(data, barred), QUORA_PAIRS) + rng.sample(paranmt_pairs(data, barred), PARANMT_PAIRS)
    prepare(data, runs / "bart-1", faithful=written_pairs(row for row in rows if not row.is_validation), loose=loose)


def written_pairs(rows: Iterable[written.Row]) -> list[TextPair]:
    """Returns every two sentences of each row, in one order."""
    return [pair for row in rows for pair in itertools.combinations(row.sentences, 2)]


def quora_pairs(data: Path, barred: corpora.Guard) -> list[TextPair]:
    """Returns the training pairs of QQP-Pos that have no barred sentence."""
    pairs = zip(TextFile(data / "qqp-pos/train/src.txt"), TextFile(data / "qqp-pos/train/tgt.txt"), strict=True)
    return list(filter(barred.allows, pairs))


def paranmt_pairs(data: Path, barred: corpora.Guard) -> list[TextPair]:
    """Returns the pairs of ParaNMT that have no barred sentence."""
    return list(filter(barred.allows, (pair.sentences for pair in corpora.pairs_of(data / "pairs/paranmt-sample.tsv"))))


def prepare(data: Path, out: Path, faithful: list[TextPair], loose: list[TextPair]) -> None:
    """Parses and prepares the pairs of each mode, with the same validation pairs at every stage."""
    rows = written.rows(data, corpora.held_out(data))
    quora = zip(TextFile(data / "qqp-pos/val/src.txt"), TextFile(data / "qqp-pos/val/ref.txt"), strict=True)
    tables = {
        "faithful-train": faithful,
        "faithful-val": written_pairs(row for row in rows if row.is_validation),
        "loose-train": loose,
        "loose-val": list(itertools.islice(quora, LOOSE_VALIDATION_PAIRS)),
    }
    progress_file = out.parent / "everyday/parses.sqlite"
    progress_file.parent.mkdir(parents=True, exist_ok=True)
    out.mkdir(exist_ok=True)
    for name, pairs in tables.items():
        write_pairs(out / f"{name}.tsv", pairs, progress_file, "corenlp")
    prepare_modes(out)


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)

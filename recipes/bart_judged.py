"""Prepares the pairs of `sgcp-bart`'s later stages in RUNS/bart-judged, with the judge `large` to tag them.

Faithful are the model-written pairs, and those that the judge passes among the corpora's and the model's own earlier
outputs. Loose are the benchmarks' corpora, since that mode is to write as their references do. Judging resumes where it
stopped.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import bart_pairs
import command
import corpora
import judge_examples
import scoring
import written
from scoring import TextPair

from sgcp_jax.models.judge import meaning
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.text.change import Change, change
from sgcp_jax.text.files import chunks
from sgcp_jax.text.tokens import tokenize

# The most pairs of each corpus to judge. Judging a pair costs about as much as learning from it.
EVERYDAY = {
    "tatoeba": 5000,
    "paranlu": 2000,
    "spider": 1000,
    "minimal": 600,
    "webnlg": 600,
    "asset": 1200,
    "wmt-references": 400,
}
OTHERS = {"qqp-pos": 3000, "paranmt": 1200, "own": 8000}
LEAST_SCORE = 0.7

_MOST_WORDS = 36
_LEAST_OVERLAP = 0.7


def write(data: Path, runs: Path) -> None:
    """Prepares both folders, and prints how many pairs of each corpus were judged and passed."""
    reuse_freed_memory()
    keep_compilations()
    barred = corpora.held_out(data)
    quora = bart_pairs.quora_pairs(data, barred)
    paranmt = bart_pairs.paranmt_pairs(data, barred)
    faithful = bart_pairs.written_pairs(row for row in written.rows(data, barred) if not row.is_validation)
    faithful += everyday_pairs(data, runs, barred)
    others = {"qqp-pos": quora, "paranmt": paranmt, "own": list(filter(barred.allows, _own_pairs()))}
    for name, pairs in others.items():
        faithful += _passed(pairs, OTHERS[name], runs, name)
    bart_pairs.prepare(data, runs / "bart-judged", faithful, loose=quora + paranmt)


def everyday_pairs(data: Path, runs: Path, barred: corpora.Guard) -> list[TextPair]:
    """Returns the pairs of the everyday corpora that the judge passes."""
    passed = []
    for name, most in EVERYDAY.items():
        passed += _passed(list(filter(barred.allows, _pairs(data / f"pairs/{name}.tsv"))), most, runs, name)
    return passed


def _passed(pairs: Sequence[TextPair], most: int, runs: Path, name: str) -> list[TextPair]:
    scores = scoring.scores(_to_judge(pairs, most), runs, name)
    passed = [pair for pair, score in scores.items() if score >= LEAST_SCORE]
    print(f"{name}: {len(pairs)} pairs, {len(scores)} judged, {len(passed)} passed", flush=True)
    return passed


def is_worth_judging(pair: TextPair) -> bool:
    """Tells whether a pair changes its shape and keeps most of its content words. The rest seldom pass.

    >>> is_worth_judging(("Tom has big hands.", "Tom's hands are big.")), is_worth_judging(("Go home.", "Walk home."))
    (True, False)
    """
    first, second = ([word.lower() for word in tokenize(sentence)] for sentence in pair)
    if max(len(first), len(second)) > _MOST_WORDS or change(first, second) != Change.SHAPE:
        return False
    first_stems, second_stems = (set(map(meaning.stem, filter(meaning.is_content, words))) for words in (first, second))
    return len(first_stems & second_stems) >= _LEAST_OVERLAP * max(len(first_stems), len(second_stems))


def _to_judge(pairs: Sequence[TextPair], most: int) -> list[TextPair]:
    distinct = list(dict.fromkeys(pairs))
    random.Random(0).shuffle(distinct)
    return next(chunks(filter(is_worth_judging, distinct), most), [])


def _own_pairs() -> Iterator[TextPair]:
    """Yields this model's outputs from `benchmarks/panel.py examples`, except those that a reader faulted."""
    for row in judge_examples.table(judge_examples.LABELLED_OUTPUTS):
        if row["system"].startswith("sgcp-bart") and {row["grammar"], row["meaning"]} <= {"y", ""}:
            yield row["source"], row["output"]


def _pairs(path: Path) -> Iterator[TextPair]:
    return (pair.sentences for pair in corpora.pairs_of(path))


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)

"""Prepares the pairs of `sgcp-bart`'s later stages in RUNS/bart-2, with the judge `large` to say which are faithful.

Faithful are the model-written pairs, and those of the corpora that the judge passes. Loose are the benchmarks'
corpora as they come, since that mode is to write as their references do. Judging resumes where it stopped.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import bart_pairs
import command
import corpora
import written
from bart_pairs import TextPair
from tqdm import tqdm

from sgcp_jax import check
from sgcp_jax.models import registry
from sgcp_jax.models.judge import meaning
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.syntax.change import Change, change
from sgcp_jax.text.files import TextFile, chunks
from sgcp_jax.text.tokens import tokenize

EVERYDAY = ("tatoeba", "paranlu", "spider", "minimal", "webnlg", "asset", "wmt-references", "wikisplit")
LEAST_SCORE = 0.7
WRITTEN_REPEATS = 2

_MOST_WORDS = 45
_LEAST_OVERLAP = 0.7
_PAIRS_AT_ONCE = 2000


def write(data: Path, runs: Path) -> None:
    """Prepares both folders, and prints how many pairs of each corpus were judged and passed."""
    keep_compilations()
    out = runs / "bart-2"
    out.mkdir(parents=True, exist_ok=True)
    judge_digest = hashlib.sha256(registry.open_judge(registry.BEST_JUDGE).identity.encode()).hexdigest()[:8]
    barred = corpora.held_out(data)
    loose = {"qqp-pos": bart_pairs.quora_pairs(data, barred), "paranmt": bart_pairs.paranmt_pairs(data, barred)}
    everyday = {name: list(filter(barred.allows, _pairs(data / f"pairs/{name}.tsv"))) for name in EVERYDAY}

    rows = [row for row in written.rows(data, barred) if not row.is_validation]
    faithful = bart_pairs.written_pairs(rows) * WRITTEN_REPEATS
    for name, pairs in (everyday | loose).items():
        judged = list(filter(is_worth_judging, dict.fromkeys(pairs)))
        scores = _scores(judged, out / f"{name}.{judge_digest}.jsonl")
        passed = [pair for pair in judged if scores[pair] >= LEAST_SCORE]
        print(f"{name}: {len(pairs)} pairs, {len(judged)} judged, {len(passed)} passed", flush=True)
        faithful += passed
    bart_pairs.prepare(data, out, faithful, loose=[pair for pairs in loose.values() for pair in pairs])


def is_worth_judging(pair: TextPair) -> bool:
    """Tells whether a pair changes its shape and keeps most of its content words.

    Judging a pair costs about as much as learning from it, and the rest seldom pass or teach nothing of shape.

    >>> is_worth_judging(("Tom has big hands.", "Tom's hands are big.")), is_worth_judging(("Go home.", "Walk home."))
    (True, False)
    """
    first, second = ([word.lower() for word in tokenize(sentence)] for sentence in pair)
    if max(len(first), len(second)) > _MOST_WORDS or change(first, second) != Change.SHAPE:
        return False
    first_stems, second_stems = (set(map(meaning.stem, filter(meaning.is_content, words))) for words in (first, second))
    return len(first_stems & second_stems) >= _LEAST_OVERLAP * max(len(first_stems), len(second_stems))


def _pairs(path: Path) -> Iterator[TextPair]:
    return (pair.sentences for pair in corpora.pairs_of(path))


def _scores(pairs: Sequence[TextPair], progress_file: Path) -> dict[TextPair, float]:
    """Returns the judge's score of each pair, and notes them in a file as it goes."""
    progress_file.touch()
    scores = {(first, second): score for first, second, score in map(json.loads, TextFile(progress_file))}
    missing = [pair for pair in pairs if pair not in scores]
    for chunk in chunks(tqdm(missing, progress_file.stem, disable=None), _PAIRS_AT_ONCE):
        verdicts = check([first for first, _ in chunk], [second for _, second in chunk])
        new_scores = {pair: verdict.score for pair, verdict in zip(chunk, verdicts, strict=True)}
        with progress_file.open("a", encoding="utf-8") as file:
            file.write("".join(json.dumps([*pair, score]) + "\n" for pair, score in new_scores.items()))
        scores |= new_scores
    return scores


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)

"""Writes the small judge's own tables to RUNS/judge: spoilt.tsv and distilled.tsv. Run taught.py first.

The first has right pairs, each beside a copy with one fault. The second has what our generators write for everyday
sentences, with the scores of the judge `large`. Scoring resumes where it stopped.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import command
import corpora
import ruled
import scoring
import taught
import written
from bart_judged import LEAST_SCORE
from damage import Damager
from judge_examples import Example, is_for_the_head, write_table
from scoring import TextPair

from sgcp_jax import Paraphraser
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.text.tokens import tokenize

PAIRS_OF_A_ROW = 5  # Of the model-written ones.
UNCHANGED = 8000  # Sentences beside themselves, or the judge would learn that a near copy is always wrong.
PAIRS_OF_A_RULE = 800
# For each generator, how many sentences it rewrites, and the most outputs for each.
GENERATED = {"sgcp": (7000, 3), "amrpg": (500, 3)}

_LEAST_SMALL_SCORE = 0.3


def write(data: Path, runs: Path) -> None:
    """Writes both tables."""
    reuse_freed_memory()
    keep_compilations()
    barred = corpora.held_out(data)
    by_rule = ruled.pairs_by_rule(data, barred).values()
    scores = scoring.scores([pair for pairs in by_rule for pair in pairs[:PAIRS_OF_A_RULE]], runs, "rules")
    write_spoilt(data, runs, scores)
    write_distilled(data, runs, scores)


def write_spoilt(data: Path, runs: Path, by_rule: dict[TextPair, float]) -> None:
    """Writes the right pairs and their spoilt copies."""
    rng = random.Random(0)
    rows = [row for row in written.rows(data, corpora.held_out(data)) if not row.is_validation]
    right = [Example(*pair, "", "", f"{score:.3f}") for pair, score in by_rule.items() if score >= LEAST_SCORE]
    for row in rows:
        pairs = list(itertools.permutations(row.sentences, 2))
        right += [Example(*pair, "1", "1") for pair in rng.sample(pairs, min(PAIRS_OF_A_ROW, len(pairs)))]
    right = [row for row in right if not is_for_the_head(row.source)]
    right += [Example(row.source, row.source, "1", "") for row in rng.sample(right, min(UNCHANGED, len(right)))]

    parses = open_parser().parse([tokenize(row.output) for row in right])
    damager = Damager(filter(None, parses), rng)
    spoilt = []
    for row, parse in zip(right, parses, strict=True):
        if parse and (damaged := damager.damaged(parse)):
            spoilt.append(Example(row.source, *damaged))
    near_misses = [Example(rng.choice(row.sentences[1:]), row.near_miss, "0", "1") for row in rows]
    write_table(runs / "judge/spoilt.tsv", right + spoilt + near_misses)


def write_distilled(data: Path, runs: Path, by_rule: dict[TextPair, float]) -> None:
    """Writes the outputs of every generator with their scores."""
    scores = taught.read(runs) | by_rule
    sentences = taught.sources(data)
    for model, (count, most_outputs) in GENERATED.items():
        scores |= scoring.scores(list(_outputs(model, sentences[:count], most_outputs)), runs, model)
    write_table(
        runs / "judge/distilled.tsv", [Example(*pair, "", "", f"{score:.3f}") for pair, score in scores.items()]
    )


def _outputs(model: str, sentences: Sequence[str], most: int) -> Iterator[TextPair]:
    """Yields the outputs that the shipped small judge is inclined to pass, since its mistakes are among those."""
    for result in Paraphraser.load(model).paraphrase_batch(sentences, n=most, min_score=_LEAST_SMALL_SCORE):
        yield from ((result.source, paraphrase.text) for paraphrase in result)


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)

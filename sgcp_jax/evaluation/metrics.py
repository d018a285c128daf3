"""Every metric as numbers for each row and a function of their sums, so that any draw of rows can be scored."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.meteor import meteor_command, meteor_scores
from sgcp_jax.evaluation.names import TED_VARIANTS, TITLES, chosen_metrics
from sgcp_jax.evaluation.rows import Row
from sgcp_jax.models import registry
from sgcp_jax.text.bleu import bleu_counts, corpus_bleu, sentence_bleu
from sgcp_jax.text.rouge import PUBLISHED_POWER, rouge_l, rouge_n

_log = logging.getLogger(__name__)
_IBLEU_ALPHA = 0.8
_SPACES = "lower-cased, split on spaces"
_STEMS = "mean F1, Porter-stemmed"
_ROUGES: dict[str, tuple[Callable[[str, str], float], str]] = {
    "rouge1": (functools.partial(rouge_n, order=1), _STEMS),
    "rouge2": (functools.partial(rouge_n, order=2), _STEMS),
    "rougeL": (rouge_l, f"standard; {_STEMS}"),
    "rougeL_published": (functools.partial(rouge_l, power=PUBLISHED_POWER), f"P and R to the power 1/1.2; {_STEMS}"),
}


class Measure(NamedTuple):
    counts: Float[np.ndarray, "row count"]
    from_sums: Callable[[Sequence[float]], float]
    variant: str

    @property
    def score(self) -> float:
        return self.from_sums(self.counts.sum(axis=0).tolist())


Metric = Callable[[Sequence[Row]], Measure]


def measure(
    systems: list[list[Row]],
    metrics: Iterable[str] | None = None,
    classifier: str | Path | None = None,
    ted: str = "published",
    height: int | None = None,
) -> list[dict[str, Measure]]:
    """Each system's measures. Without `metrics`, those that the rows and the installation allow."""
    if ted not in TED_VARIANTS:
        raise InputError(f"ted is {ted!r}. It must be {' or '.join(map(repr, TED_VARIANTS))}.")
    rows = [row for system in systems for row in system]  # Together, so that what they share is judged once.
    first = rows[0]
    inputs = {"sources": first.source, "exemplars or templates": first.exemplar or first.template}
    keys = chosen_metrics(metrics, {name for name, value in {**inputs, "a classifier": classifier}.items() if value})
    if classifier and metrics is None and "pds" not in keys:
        raise InputError("PDS needs sources as well as a classifier. Give them.")
    for option, value, users in [("classifier", classifier, {"pds"}), ("height", height, {"ted_e", "tma"})]:
        if value and not users.intersection(keys):
            _log.warning("the %s is not used: it serves only %s.", option, " and ".join(sorted(users)))

    with contextlib.ExitStack() as stack:
        ready = dict(_OVERLAPS)
        for group, prepare in [
            (["meteor"], _meteor),
            (["ted_r", "ted_e", "tma"], lambda: _syntax(stack, ted == "published", height)),
        ]:
            if wanted := [TITLES[key] for key in group if key in keys]:
                try:
                    ready |= prepare()
                except InputError as error:
                    if metrics is not None:
                        raise
                    _log.warning("leaving out %s: %s", ", ".join(wanted), error)
        if classifier and "pds" in keys:
            ready |= _detection(classifier)
        together = {key: ready[key](rows) for key in keys if key in ready}

    ends = np.cumsum([len(system) for system in systems]).tolist()
    return [
        {key: found._replace(counts=found.counts[start:end]) for key, found in together.items()}
        for start, end in zip([0, *ends], ends, strict=False)
    ]


def _mean(values: Iterable[float], variant: str, scale: float = 100) -> Measure:
    return Measure(np.array([(scale * value, 1) for value in values], float), lambda sums: sums[0] / sums[1], variant)


def _bleu(rows: Sequence[Row]) -> Measure:
    counts = [bleu_counts(row.output, row.references) for row in rows]
    return Measure(np.array(counts, float), corpus_bleu, f"corpus BLEU-4 by sacrebleu, {_SPACES}")


def _self_bleu(rows: Sequence[Row]) -> Measure:
    return _bleu([row._replace(references=(row.source,)) for row in rows])._replace(variant="BLEU against the sources")


def _ibleu(rows: Sequence[Row]) -> Measure:
    def from_sums(sums: Sequence[float]) -> float:
        half = len(sums) // 2
        return _IBLEU_ALPHA * corpus_bleu(sums[:half]) - (1 - _IBLEU_ALPHA) * corpus_bleu(sums[half:])

    return Measure(np.hstack([_bleu(rows).counts, _self_bleu(rows).counts]), from_sums, "0.8 BLEU - 0.2 self-BLEU")


def _sentence_bleu(rows: Sequence[Row]) -> Measure:
    return _mean((sentence_bleu(row.output, row.references) for row in rows), f"mean, unsmoothed, {_SPACES}", 1)


def _rouge(score: Callable[[str, str], float], variant: str, rows: Sequence[Row]) -> Measure:
    return _mean((max(score(row.output, reference) for reference in row.references) for row in rows), variant)


_OVERLAPS: dict[str, Metric] = {
    "bleu": _bleu,
    "sentence_bleu": _sentence_bleu,
    "self_bleu": _self_bleu,
    "ibleu": _ibleu,
    **{key: functools.partial(_rouge, *definition) for key, definition in _ROUGES.items()},
}


def _best_of_pairs(
    judge: Callable[[list[tuple[str, str]]], Iterable[float]], rows: list[list[tuple[str, str]]]
) -> list[float]:
    """The best score among each row's pairs. A pair is judged once, and one with an empty sentence scores zero."""
    distinct = list(dict.fromkeys(pair for pairs in rows for pair in pairs if all(pair)))
    scores = dict(zip(distinct, judge(distinct), strict=True)) if distinct else {}
    return [max(scores.get(pair, 0) for pair in pairs) for pairs in rows]


def _meteor() -> dict[str, Metric]:
    def metric(rows: Sequence[Row]) -> Measure:
        pairs = [[(row.output, reference) for reference in row.references] for row in rows]
        return _mean(_best_of_pairs(meteor_scores, pairs), "METEOR 1.5 (-l en -norm), mean of sentence scores")

    meteor_command()
    return {"meteor": metric}


def _syntax(stack: contextlib.ExitStack, published: bool, height: int | None) -> dict[str, Metric]:
    from sgcp_jax.evaluation.trees import TreeJudge  # Its imports are slow.

    judge = stack.enter_context(TreeJudge(published, height))
    return {
        "ted_r": lambda rows: _mean(*judge.reference_distances(rows), scale=1),
        "ted_e": lambda rows: _mean(*judge.exemplar_distances(rows), scale=1),
        "tma": lambda rows: _mean(*judge.matches(rows)),
    }


def _detection(classifier: str | Path) -> dict[str, Metric]:
    def metric(rows: Sequence[Row]) -> Measure:
        verdicts = _best_of_pairs(
            lambda pairs: detector.classes(pairs) == 1, [[(row.source, row.output)] for row in rows]
        )
        return _mean(verdicts, f"share called paraphrases by {classifier}")

    detector = registry.load(classifier, "classifier")
    return {"pds": metric}

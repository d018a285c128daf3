"""Every metric as numbers for each row and a function of their sums, so that any draw of rows can be scored."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from sgcp_jax.errors import InputError
from sgcp_jax.evaluation import names
from sgcp_jax.evaluation.checking import check
from sgcp_jax.evaluation.meteor import meteor_command, meteor_scores
from sgcp_jax.evaluation.rows import Row
from sgcp_jax.models import registry
from sgcp_jax.text.bleu import bleu_counts, corpus_bleu, sentence_bleu
from sgcp_jax.text.rouge import PUBLISHED_POWER, rouge_l, rouge_n

_log = logging.getLogger(__name__)
_IBLEU_ALPHA = 0.8
_BLEU_TOKENS = "lower-cased, split on spaces"
_ROUGE_MEAN = "mean F1, Porter-stemmed"
_TREE_METRICS = ("ted_r", "ted_e", "tma")


class Measure(NamedTuple):
    """One metric of one system, in a form that can be resampled.

    >>> Measure(np.array([[3.0, 4.0], [1.0, 4.0]]), lambda sums: sums[0] / sums[1], "words right").score
    0.5
    """

    counts: Float[np.ndarray, "row count"]
    from_sums: Callable[[Sequence[float]], float]  # Turns the counts' sums over any rows into those rows' score.
    variant: str  # How it was computed, for the report.

    @property
    def score(self) -> float:
        """Returns the score of all the rows."""
        return self.from_sums(self.counts.sum(axis=0).tolist())


Metric = Callable[[Sequence[Row]], Measure]
_SentencePair = tuple[str, str]
_PairScorer = Callable[[list[_SentencePair]], Iterable[float]]


def measure(
    systems: list[list[Row]],
    metrics: Iterable[str] | None = None,
    classifier: str | Path | None = None,
    ted: str = "published",
    height: int | None = None,
    judge: str | Path | None = None,
    zss: bool = False,
) -> list[dict[str, Measure]]:
    """Returns each system's measures. Without `metrics`, they are those that the rows and the installation allow."""
    if ted not in names.TED_VARIANTS:
        raise InputError(f"ted is {ted!r}. It must be {' or '.join(map(repr, names.TED_VARIANTS))}.")
    if judge is not None:
        registry.check_judge_name(judge)
    rows = [row for system in systems for row in system]  # Together, so that what they share is judged once.
    keys = names.chosen_metrics(metrics, _given_inputs(rows[0], classifier, judge))
    were_named = metrics is not None
    if classifier and not were_named and "pds" not in keys:
        raise InputError("PDS needs sources as well as a classifier. Give them.")
    if judge and not were_named and "pass_rate" not in keys:
        raise InputError("the pass rate needs sources as well as a judge. Give them.")
    _warn_of_unused_options(keys, classifier, judge, height, zss)

    with contextlib.ExitStack() as stack:
        available = dict(_OVERLAP_METRICS)
        if "meteor" in keys:
            with _left_out_if_missing(["meteor"], were_named):
                meteor_command()  # What is missing should stop the command before any long work.
                available["meteor"] = _meteor
        if tree_keys := [key for key in _TREE_METRICS if key in keys]:
            with _left_out_if_missing(tree_keys, were_named):
                available |= _tree_metrics(stack, ted == "published", height, zss)
        if classifier and "pds" in keys:
            available["pds"] = functools.partial(_pds, _load_detector(classifier), classifier)
        if judge and "pass_rate" in keys:
            available["pass_rate"] = functools.partial(_pass_rate, judge)
        pooled = {key: available[key](rows) for key in keys if key in available}
    return _split_by_system(pooled, systems)


def _given_inputs(row: Row, classifier: str | Path | None, judge: str | Path | None) -> set[str]:
    inputs = {
        names.SOURCES: row.source,
        names.SHAPES: row.exemplar or row.template,
        names.CLASSIFIER: classifier,
        names.JUDGE: judge,
    }
    return {name for name, value in inputs.items() if value}


def _warn_of_unused_options(
    keys: list[str], classifier: str | Path | None, judge: str | Path | None, height: int | None, zss: bool
) -> None:
    if judge and "pass_rate" not in keys:
        _log.warning("the judge is not used: it serves only pass_rate.")
    if classifier and "pds" not in keys:
        _log.warning("the classifier is not used: it serves only pds.")
    if height and "ted_e" not in keys and "tma" not in keys:
        _log.warning("the height is not used: it serves only ted_e and tma.")
    if zss and "ted_e" not in keys and "ted_r" not in keys:
        _log.warning("zss is not used: it serves only ted_r and ted_e.")


@contextlib.contextmanager
def _left_out_if_missing(keys: list[str], were_named: bool) -> Iterator[None]:
    """Turns the lack of a program into a warning, unless the user asked for these metrics by name."""
    try:
        yield
    except InputError as error:
        if were_named:
            raise
        _log.warning("leaving out %s: %s", ", ".join(names.TITLES[key] for key in keys), error)


def _split_by_system(pooled: dict[str, Measure], systems: list[list[Row]]) -> list[dict[str, Measure]]:
    measures = []
    start = 0
    for system in systems:
        end = start + len(system)
        measures.append({key: whole._replace(counts=whole.counts[start:end]) for key, whole in pooled.items()})
        start = end
    return measures


def _mean(values: Iterable[float], variant: str) -> Measure:
    """Returns the mean of one value for each row. A row's counts are its value and a 1, which counts the row."""

    def from_sums(sums: Sequence[float]) -> float:
        total, row_count = sums
        return total / row_count

    return Measure(np.array([(value, 1) for value in values], float), from_sums, variant)


def percentage(shares: Iterable[float], variant: str = "") -> Measure:
    """Returns the mean, from 0 to 100, of one share or truth value for each row.

    >>> percentage([True, False, False, False]).score
    25.0
    """
    return _mean((100 * float(share) for share in shares), variant)


def _bleu(rows: Sequence[Row]) -> Measure:
    counts = [bleu_counts(row.output, row.references) for row in rows]
    return Measure(np.array(counts, float), corpus_bleu, f"corpus BLEU-4 by sacrebleu, {_BLEU_TOKENS}")


def _self_bleu(rows: Sequence[Row]) -> Measure:
    counts = [bleu_counts(row.output, (row.source,)) for row in rows]
    return Measure(np.array(counts, float), corpus_bleu, "BLEU against the sources")


def _ibleu(rows: Sequence[Row]) -> Measure:
    def from_sums(sums: Sequence[float]) -> float:
        half = len(sums) // 2
        bleu = corpus_bleu(sums[:half])
        self_bleu = corpus_bleu(sums[half:])
        return _IBLEU_ALPHA * bleu - (1 - _IBLEU_ALPHA) * self_bleu

    counts = np.hstack([_bleu(rows).counts, _self_bleu(rows).counts])
    return Measure(counts, from_sums, "0.8 BLEU - 0.2 self-BLEU")


def _sentence_bleu(rows: Sequence[Row]) -> Measure:
    scores = [sentence_bleu(row.output, row.references) for row in rows]
    return _mean(scores, f"mean, unsmoothed, {_BLEU_TOKENS}")


def _rouge(score: Callable[[str, str], float], variant: str) -> Metric:
    """Returns the metric in which each output has its `score` against the reference that suits it best."""

    def best_score(row: Row) -> float:
        return max(score(row.output, reference) for reference in row.references)

    return lambda rows: percentage(map(best_score, rows), variant)


_OVERLAP_METRICS: dict[str, Metric] = {
    "bleu": _bleu,
    "sentence_bleu": _sentence_bleu,
    "self_bleu": _self_bleu,
    "ibleu": _ibleu,
    "rouge1": _rouge(functools.partial(rouge_n, order=1), _ROUGE_MEAN),
    "rouge2": _rouge(functools.partial(rouge_n, order=2), _ROUGE_MEAN),
    "rougeL": _rouge(rouge_l, f"standard; {_ROUGE_MEAN}"),
    "rougeL_published": _rouge(
        functools.partial(rouge_l, power=PUBLISHED_POWER), f"P and R to the power 1/1.2; {_ROUGE_MEAN}"
    ),
}


def _best_of_pairs(scorer: _PairScorer, pairs_by_row: list[list[_SentencePair]]) -> list[float]:
    """Returns the best score among each row's pairs.

    A pair is scored once however often it occurs, and one with an empty sentence scores zero.
    """
    all_pairs = (pair for pairs in pairs_by_row for pair in pairs)
    distinct = [pair for pair in dict.fromkeys(all_pairs) if "" not in pair]
    scores = dict(zip(distinct, scorer(distinct), strict=True)) if distinct else {}
    return [max(scores.get(pair, 0) for pair in pairs) for pairs in pairs_by_row]


def _meteor(rows: Sequence[Row]) -> Measure:
    pairs_by_row = [[(row.output, reference) for reference in row.references] for row in rows]
    scores = _best_of_pairs(meteor_scores, pairs_by_row)
    return percentage(scores, "METEOR 1.5 (-l en -norm), mean of sentence scores")


def _tree_metrics(stack: contextlib.ExitStack, published: bool, height: int | None, zss: bool) -> dict[str, Metric]:
    """Returns the metrics that need parses. They share one judge, whose parsers `stack` will close."""
    from sgcp_jax.evaluation.trees import TreeJudge  # Its imports are slow.

    judge = stack.enter_context(TreeJudge(published, height, zss))

    def ted_r(rows: Sequence[Row]) -> Measure:
        distances, variant = judge.reference_distances(rows)
        return _mean(distances, variant)

    def ted_e(rows: Sequence[Row]) -> Measure:
        distances, variant = judge.exemplar_distances(rows)
        return _mean(distances, variant)

    def tma(rows: Sequence[Row]) -> Measure:
        matches, variant = judge.matches(rows)
        return percentage(matches, variant)

    return {"ted_r": ted_r, "ted_e": ted_e, "tma": tma}


def _pds(detect: _PairScorer, classifier: str | Path, rows: Sequence[Row]) -> Measure:
    verdicts = _best_of_pairs(detect, [[(row.source, row.output)] for row in rows])
    return percentage(verdicts, f"share called paraphrases by {classifier}")


def _pass_rate(judge: str | Path, rows: Sequence[Row]) -> Measure:
    verdicts = check([row.source for row in rows], [row.output for row in rows], judge)
    return percentage((not verdict.warnings for verdict in verdicts), f"share with no warning from the judge {judge}")


def _load_detector(classifier: str | Path) -> _PairScorer:
    """Returns a function that scores 1 for each pair that the classifier calls a paraphrase, and 0 for the others."""
    detector = registry.load(classifier, "classifier")
    return lambda pairs: np.where(detector.classes(pairs) == 1, 1.0, 0.0)

"""`evaluate`, the Python form of `sgcp evaluate`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.metrics import measure
from sgcp_jax.evaluation.rows import Column, read_rows
from sgcp_jax.syntax.brackets import MAX_DEPTH
from sgcp_jax.text.arguments import check_count, strings


class Scores(dict[str, float]):
    """Holds each metric's score under its key. `variants` says under the same keys how each was computed."""

    variants: Mapping[str, str]


def evaluate(
    outputs: Iterable[str],
    references: Iterable[str | Iterable[str]],
    *,
    sources: Iterable[str] | None = None,
    exemplars: Iterable[str] | None = None,
    templates: Iterable[str] | None = None,
    metrics: str | Iterable[str] | None = None,
    classifier: str | os.PathLike[str] | None = None,
    ted: Literal["published", "plain"] = "published",
    height: int | None = None,
    judge: str | os.PathLike[str] | None = None,
    zss: bool = False,
) -> Scores:
    """Scores a system's outputs. Every list has one item for each output.

    Args:
        outputs: the sentences that the system wrote.
        references: for each output, a sentence or a list of sentences.
        sources: the sentences that the system was given, for self-BLEU, iBLEU, PDS and the pass rate.
        exemplars: the sentences whose shapes it was to follow, for TED-E and TMA.
        templates: in place of exemplars, trees in brackets or names such as "clause-first".
        metrics: keys such as "bleu", or the groups "rouge" and "ted". By default, all that the other arguments and
            the installation allow.
        classifier: the folder of an exported paraphrase classifier, for PDS.
        ted: the variant of tree edit distance.
        height: how many levels of the exemplars or templates to compare; all of them by default.
        judge: "large", "small", "rules" or the folder of an exported judge, for the pass rate.
        zss: whether tree edit distances come from the zss library, which is slow, to check our own.

    >>> scores = evaluate(
    ...     outputs=["what is the best way to mend a tap ?"],
    ...     references=["what is the best way to fix a tap ?"],
    ...     sources=["how do i fix a tap ?"],
    ...     metrics=["bleu", "self_bleu"],
    ... )
    >>> round(scores["bleu"], 1), round(scores["self_bleu"], 1)
    (65.8, 15.6)
    >>> scores.variants["bleu"]
    'corpus BLEU-4 by sacrebleu, lower-cased, split on spaces'
    """
    if height is not None:
        check_count("height", height, MAX_DEPTH)
    if isinstance(metrics, str):
        metrics = metrics.split(",")
    elif metrics is not None:
        metrics = strings("metrics", metrics)
    if isinstance(classifier, os.PathLike):
        classifier = Path(classifier)
    if isinstance(judge, os.PathLike):
        judge = Path(judge)

    rows = read_rows(
        sources=_optional_column("sources", sources),
        exemplars=_optional_column("exemplars", exemplars),
        templates=_optional_column("templates", templates),
        systems=[_column("outputs", outputs)],
        references=_reference_columns(references),
        exact=True,
    )
    [measures] = measure(rows, metrics, classifier, ted, height, judge, zss)
    scores = Scores({key: result.score for key, result in measures.items()})
    scores.variants = {key: result.variant for key, result in measures.items()}
    return scores


def _column(argument: str, lines: Iterable[str]) -> Column:
    return Column(f"`{argument}`", strings(argument, lines))


def _optional_column(argument: str, lines: Iterable[str] | None) -> Column | None:
    return None if lines is None else _column(argument, lines)


def _reference_columns(references: Any) -> list[Column]:
    """Returns a column of each output's first reference, one of its second, and so on. A missing one is blank."""
    if isinstance(references, str) or not isinstance(references, Iterable):
        raise InputError(
            f"`references` is of type {type(references).__name__}. Give a list, with an item for each output."
        )
    rows = []
    for index, row in enumerate(references):
        rows.append([row] if isinstance(row, str) else strings(f"references[{index}]", row))

    most_references = max([1, *map(len, rows)])
    columns = []
    for place in range(most_references):
        name = "`references`" if place == 0 else f"`references` (number {place + 1})"
        columns.append(Column(name, [row[place] if place < len(row) else "" for row in rows]))
    return columns

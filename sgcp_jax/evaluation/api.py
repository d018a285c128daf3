"""`evaluate`, the Python form of `sgcp evaluate`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.metrics import measure
from sgcp_jax.evaluation.rows import Column, read_rows
from sgcp_jax.text.arguments import check_count, strings


class Scores(dict[str, float]):
    """Each metric's score under its key. `variants` says under the same keys how each was computed."""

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
) -> Scores:
    """Scores a system's outputs. Every list has one item for each output.

    Args:
        references: for each output, a sentence or a list of sentences.
        metrics: keys such as "bleu", or the groups "rouge" and "ted". By default, all that the other arguments and
            the installation allow.
        classifier: the folder of an exported paraphrase classifier, for PDS.
        ted: the variant of tree edit distance.
        height: how many levels of the exemplars or templates to compare; all of them by default.
    """
    if height is not None:
        check_count("height", height)
    if metrics is not None:
        metrics = metrics.split(",") if isinstance(metrics, str) else strings("metrics", metrics)
    optional = {"sources": sources, "exemplars": exemplars, "templates": templates}
    given = {name: Column(f"`{name}`", strings(name, lines)) for name, lines in optional.items() if lines is not None}
    rows = read_rows(
        [Column("`outputs`", strings("outputs", outputs))], _reference_columns(references), **given, exact=True
    )
    [measures] = measure(
        rows, metrics, Path(classifier) if isinstance(classifier, os.PathLike) else classifier, ted, height
    )
    scores = Scores({key: found.score for key, found in measures.items()})
    scores.variants = {key: found.variant for key, found in measures.items()}
    return scores


def _reference_columns(references: Any) -> list[Column]:
    if isinstance(references, str) or not isinstance(references, Iterable):
        raise InputError(
            f"`references` is of type {type(references).__name__}. Give a list, with an item for each output."
        )
    rows = [[row] if isinstance(row, str) else strings(f"references[{i}]", row) for i, row in enumerate(references)]
    return [
        Column(
            "`references`" + (f" (number {place + 1})" if place else ""),
            ["".join(row[place : place + 1]) for row in rows],
        )
        for place in range(max([1, *map(len, rows)]))
    ]

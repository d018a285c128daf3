"""`probe`, the Python form of `sgcp probe`."""

import contextlib
import dataclasses
import functools
import logging
import numbers
import os
from collections.abc import Iterable
from typing import Any

from sgcp_jax.augmentation.annotations.cells import is_missing
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser import Paraphraser
from sgcp_jax.paraphraser.options import Options, options_for_rows
from sgcp_jax.probing import defaults
from sgcp_jax.probing.calling import Predict, call, call_within
from sgcp_jax.probing.labels import true_labels
from sgcp_jax.probing.predictions import Predictions
from sgcp_jax.probing.report import Report, why_untested
from sgcp_jax.probing.study import Row, Study
from sgcp_jax.text.arguments import check_count, strings
from sgcp_jax.text.labels import warn_of_like_labels

_log = logging.getLogger(__name__)


def probe(
    texts: Iterable[str | None],
    predict: Predict,
    labels: Iterable[Any] | None = None,
    model: str | os.PathLike[str] | Paraphraser | None = None,
    *,
    batch_size: int = defaults.BATCH_SIZE,
    timeout: float | None = None,
    **options: Any,
) -> Report:
    """Finds rewrites of the texts that mean the same, and yet change the label that `predict` gives.

    The rewrites are kept in the cache, so a call after a crash, or with another predictor, does not make them again.

    Args:
        texts: one that is missing, as None or NaN, counts as a row without a rewrite.
        predict: takes a list of texts, and returns a label for each. A pipeline of transformers will do.
        labels: the right label of each text. A row that `predict` gets wrong as it stands is then not tested.
        model: a `Paraphraser`, or what `Paraphraser.load` takes.
        batch_size: the most texts in one call of `predict`.
        timeout: the seconds allowed for one call. With it, `predict` runs in another thread.
        options: as for `Paraphraser.paraphrase`, but `n` is 4 unless it is given.

    Returns:
        A report with the numbers of `rows`, of those `tested` and of those `flipped`; the `flip_rate`, which is None
        if no row was tested, and its 95% `interval`; the same figures `by_shape`; the `cases`, surest first; the rows
        that are `already_wrong`; and `to_dict()`.

    >>> def predict(texts):
    ...     return ["excuse" if text.startswith("Because") else "news" for text in texts]
    >>> report = probe(["We left because it was late.", "Thanks"], predict)
    >>> report.rows, report.tested, report.flipped, report.flip_rate
    (2, 1, 1, 1.0)
    >>> [(case.paraphrase, case.after, case.shape) for case in report.cases]
    [('Because it was late, we left.', 'excuse', 'clause-first')]
    """
    if isinstance(texts, Iterable) and not isinstance(texts, str):
        texts = ["" if is_missing(text) else text for text in texts]
    plain_texts = list(map(str, strings("texts", texts)))  # NumPy has strings of its own.
    rows = numbered_rows(plain_texts, labels, origin="`labels`")
    rewriting_options = checked_options(options)
    check_count("batch_size", batch_size)
    if not callable(predict):
        raise InputError(f"`predict` is of type {type(predict).__name__}. Give a function from texts to labels.")
    if timeout is None:
        labeller = functools.partial(call, predict)
    elif isinstance(timeout, numbers.Real) and timeout > 0:
        labeller = functools.partial(call_within, timeout, predict)
    else:
        raise InputError(f"timeout is {timeout!r}. It must be a number of seconds above 0, or None.")

    with contextlib.ExitStack() as stack:
        if not isinstance(model, Paraphraser):
            model = stack.enter_context(Paraphraser.load(model))
        report = Study(rows, Predictions(labeller, batch_size), model, rewriting_options).run()
    if report.tested == 0:
        _log.warning("%s", why_untested(report))
    return report


def numbered_rows(texts: list[str], labels: Iterable[Any] | None, origin: str) -> list[Row]:
    """Returns the rows to probe. `origin` says where the labels came from."""
    checked_labels = [None] * len(texts) if labels is None else true_labels(labels, len(texts))
    warn_of_like_labels({label for label in checked_labels if label is not None}, origin)
    return [Row(number, *pair) for number, pair in enumerate(zip(texts, checked_labels, strict=True), 1)]


def checked_options(options: dict[str, Any]) -> Options:
    """Refuses what is no rewriting option, and lists of shapes or of phrases, which could not follow the rows."""
    checked = options_for_rows("probe", {"n": defaults.REWRITES, **options})
    phrases = [checked.keep] if isinstance(checked.keep, str) else strings("keep", checked.keep or [])
    return dataclasses.replace(checked, keep=phrases)

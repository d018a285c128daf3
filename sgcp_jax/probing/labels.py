"""Reads labels in the forms that classifiers return them."""

import enum
import math
from collections.abc import Iterable, Mapping
from typing import Any

from sgcp_jax.errors import InputError

Label = str | int | bool


def predicted_labels(answer: Any, count: int) -> list[Label]:
    """Returns the labels in a predictor's answer for `count` texts, or says what is wrong with that answer.

    >>> predicted_labels([{"label": "POSITIVE", "score": 0.9}, 1.0], count=2)
    ['POSITIVE', 1]
    """
    answer = _plain(answer)
    if isinstance(answer, str | bytes | Mapping | set) or not isinstance(answer, Iterable):
        raise InputError(f"the predictor returned {answer!r:.60}, not a list. It must give one label for each text.")
    values = list(answer)
    if len(values) != count:
        raise InputError(
            f"the predictor gave {len(values)} labels for {count} texts. It must give one label for each text, in "
            "order, and nothing else."
        )
    labels = []
    for value in values:
        label = read_label(value)
        if label is None:
            raise InputError(
                f"the predictor gave {value!r:.60}, which is not a label. It must give each text's class as a string "
                "or a whole number, and not its scores."
            )
        labels.append(label)
    return labels


def true_labels(values: Any, count: int) -> list[Label | None]:
    """Returns the labels that the user gave for `count` texts, with None for each that is blank.

    >>> true_labels(["chat", 2.0, "", float("nan")], count=4)
    ['chat', 2, None, None]
    """
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"`labels` is of type {type(values).__name__}. Give a list with one label for each text.")
    values = list(map(_plain, values))
    if len(values) != count:
        raise InputError(f"{count} texts but {len(values)} labels. Give one label for each text.")
    return [read_label(str(value) if _is_fraction(value) else value) for value in values]


def read_label(value: Any) -> Label | None:
    """Returns the label that a value stands for, or None if it stands for none."""
    value = _plain(value)
    if isinstance(value, bytes):
        value = value.decode("utf-8", "replace")
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, int):
        return value
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    if isinstance(value, Mapping):
        # A pipeline of transformers gives "label", or for zero-shot classification "labels" with the best first.
        return read_label(value["label"] if "label" in value else next(iter(value.get("labels", ())), None))
    if isinstance(value, list | tuple | set | frozenset):
        return _label_of_several(list(map(_plain, value)))
    return None


def _label_of_several(values: list[Any]) -> Label | None:
    """Reads a list of one label, a pipeline's scores of all classes, a label with its score, or a set of labels."""
    if len(values) == 1:
        return read_label(values[0])
    if values and all(isinstance(value, Mapping) and "score" in value for value in values):
        return read_label(max(values, key=lambda value: value["score"]))
    if len(values) == 2 and isinstance(values[0], str | int) and isinstance(values[1], float):
        return read_label(values[0])
    if all(isinstance(value, str) for value in values):
        return str(sorted(values))
    return str(values) if all(isinstance(value, int) for value in values) else None


def _plain(value: Any) -> Any:
    """Returns an array or scalar of NumPy, pandas, PyTorch or JAX in Python's own types, and an enum's value."""
    if isinstance(value, enum.Enum):
        return value.value
    return value.tolist() if hasattr(value, "tolist") else value


def _is_fraction(value: Any) -> bool:
    return isinstance(value, float) and math.isfinite(value) and not value.is_integer()

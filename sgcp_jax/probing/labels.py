"""Reads labels in the forms that classifiers return them, and tells which of them are the same."""

import enum
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from sgcp_jax.errors import InputError

Label = str | int | bool

_WHOLE_NUMBER = re.compile(r"(?P<digits>[+-]?\d{1,18})(?:\.0*)?")
_CLASS_PREFIX = re.compile(
    r"^(?:__label__|LABEL_(?=\d+$))"
)  # fastText's, and that of transformers for unnamed classes.
_TRUTH_VALUES = {"false": "0", "true": "1"}
_MOST_NAMED = 5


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
        label = _label(value)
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
    return [_label(str(value) if _is_fraction(value) else value) for value in values]


class Classes:
    """Tells which spellings name one class: 1, "1" and "1.0" do, and so do "POSITIVE" and "positive".

    Case counts only between labels that the user's own `known` ones tell apart by it.

    >>> Classes(["pos", "neg"]).are_same("POS", "pos"), Classes(["A", "a"]).are_same("A", "a")
    (True, False)
    """

    def __init__(self, known: Iterable[Label]) -> None:
        self._known = set(known)
        self._spellings_by_folded: dict[str, set[str]] = {}
        for spelling in map(_spelling, self._known):
            self._spellings_by_folded.setdefault(spelling.casefold(), set()).add(spelling)

    def are_same(self, first: Label, second: Label) -> bool:
        """Tells whether two labels name one class."""
        return self._name(first) == self._name(second)

    def check_any_known(self, predicted: Iterable[Label]) -> None:
        """Refuses predictions of which none is among the known labels, since every row would then count as wrong."""
        predicted = set(predicted)
        if self._known and predicted and set(map(self._name, predicted)).isdisjoint(map(self._name, self._known)):
            raise InputError(
                f"the predictor's labels ({_listed(predicted)}) never match the given ones ({_listed(self._known)}). "
                "Make the predictor answer in the same names, or leave the labels out."
            )

    def _name(self, label: Label) -> str:
        spelling = _spelling(label)
        is_told_apart_by_case = len(self._spellings_by_folded.get(spelling.casefold(), ())) > 1
        return spelling if is_told_apart_by_case else spelling.casefold()


def _label(value: Any) -> Label | None:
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
        return _label(value["label"] if "label" in value else next(iter(value.get("labels", ())), None))
    if isinstance(value, list | tuple | set | frozenset):
        return _label_of_several(list(map(_plain, value)))
    return None


def _label_of_several(values: list[Any]) -> Label | None:
    """Reads a list of one label, a pipeline's scores of all classes, a label with its score, or a set of labels."""
    if len(values) == 1:
        return _label(values[0])
    if values and all(isinstance(value, Mapping) and "score" in value for value in values):
        return _label(max(values, key=lambda value: value["score"]))
    if len(values) == 2 and isinstance(values[0], str | int) and isinstance(values[1], float):
        return _label(values[0])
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


def _spelling(label: Label) -> str:
    text = _CLASS_PREFIX.sub("", str(label))
    if number := _WHOLE_NUMBER.fullmatch(text):
        return str(int(number["digits"]))
    return _TRUTH_VALUES.get(text.casefold(), text)


def _listed(labels: set[Label]) -> str:
    names = sorted(f"{label!r:.40}" for label in labels)
    return ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")

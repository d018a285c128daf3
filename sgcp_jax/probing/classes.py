"""Tells which labels name one class, and notices labels that name none."""

import logging
import re
from collections.abc import Iterable, Sequence

from sgcp_jax.augmentation.annotations.cells import is_list, read_cell
from sgcp_jax.errors import InputError
from sgcp_jax.probing.labels import Label, read_label
from sgcp_jax.probing.report import Case

_log = logging.getLogger(__name__)
_WHOLE_NUMBER = re.compile(r"(?P<digits>[+-]?\d{1,18})(?:\.0*)?")
_CLASS_PREFIX = re.compile(r"^(?:__label__|LABEL_(?=\d+$))")  # fastText's, and transformers' for unnamed classes.
_SCORE = re.compile(r"-?(?<!\d)\d++(?:[.,]\d+(?:e-\d+)?|e-\d+|(?= ?%))")
_TRUTH_VALUES = {"false": "0", "true": "1"}
_MOST_NAMED = 5
_MOST_ODD_CLASSES = 10  # A weak classifier may well flip to a few classes that it gave no source.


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

    def check_flips(self, before: Iterable[Label], after: Sequence[Label], cases: Sequence[Case]) -> None:
        """Warns of flips that seem to come from a score or a text inside the labels, and refuses many such labels.

        `before` has the labels of the sources, and `after` has one for each rewrite.
        """
        familiar = set(map(self._name, {*before, *self._known}))
        strange = [label for label in after if self._name(label) not in familiar]
        rescored = [case.after for case in cases if _without_scores(case.before) == _without_scores(case.after)]
        if len(strange) > len(after) / 2 and len(set(strange)) > 1:
            odd_labels = set(strange)
            finding = "most rewrites got a label that no source has"
        elif len(rescored) > len(cases) / 2:
            odd_labels = set(rescored)
            finding = "most flips change only a number in the label"
        else:
            return
        message = f"{finding} ({_listed(odd_labels)}). The predictor must give a class alone, with no score or text."
        if len(odd_labels) > _MOST_ODD_CLASSES:
            raise InputError(message)
        _log.warning("%s", message)

    def _name(self, label: Label) -> str:
        spelling = _spelling(label)
        is_told_apart_by_case = len(self._spellings_by_folded.get(spelling.casefold(), ())) > 1
        return spelling if is_told_apart_by_case else spelling.casefold()


def _spelling(label: Label) -> str:
    value = read_cell(label).value  # A CSV file has several labels as one text, such as ["x", "y"].
    listed = read_label(value) if is_list(value) else None
    text = _CLASS_PREFIX.sub("", str(label if listed is None else listed))
    if number := _WHOLE_NUMBER.fullmatch(text):
        return str(int(number["digits"]))
    return _TRUTH_VALUES.get(text.casefold(), text)


def _without_scores(label: Label) -> str:
    return _SCORE.sub("0.0", str(label))


def _listed(labels: set[Label]) -> str:
    names = sorted(f"{label!r:.40}" for label in labels)
    return ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")

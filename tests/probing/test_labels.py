"""The forms in which classifiers give labels."""

import enum

import numpy as np
import pandas as pd
import pytest

from sgcp_jax import InputError
from sgcp_jax.probing.classes import Classes
from sgcp_jax.probing.labels import predicted_labels, true_labels

Mood = enum.Enum("Mood", {"GOOD": "good"})


@pytest.mark.parametrize(
    ("answer", "label"),
    [
        (np.array([1]), 1),
        (np.array([[1.0]]), 1),
        ([np.bool_(True)], True),
        (pd.Series(["pos"], index=[7], dtype="category"), "pos"),
        ((b"pos ",), "pos"),
        ([Mood.GOOD], "good"),
        ([{"label": "pos", "score": 0.9}], "pos"),
        ([[{"label": "neg", "score": 0.1}, {"label": "pos", "score": np.float32(0.9)}]], "pos"),
        ([{"sequence": "Fine.", "labels": ["pos", "neg"], "scores": [0.9, 0.1]}], "pos"),
        ([("pos", 0.9)], "pos"),
        ([{"spam", "ads"}], "['ads', 'spam']"),
        ([[]], "[]"),
        (np.array([[0, 1, 1]]), "[0, 1, 1]"),
        ([0.73], None),
        (np.array([[0.0, 1.0]]), None),
        ([None], None),
        ([float("nan")], None),
        ([{"pos": 0.9}], None),
        ([""], None),
    ],
)
def test_an_answer_gives_its_label_or_is_refused(answer, label):
    if label is None:
        with pytest.raises(InputError, match="which is not a label"):
            predicted_labels(answer, 1)
    else:
        assert repr(predicted_labels(answer, 1)) == repr([label])


def test_a_missing_true_label_is_none():
    assert true_labels(pd.Series([1, None], dtype="Int64"), 2) == [1, None]
    assert true_labels([4.5, " "], 2) == ["4.5", None]


@pytest.mark.parametrize("spelling", ["1", "1.0", "+01", True, "TRUE", "LABEL_1", "__label__1"])
def test_spellings_of_one(spelling):
    assert Classes([0, 1]).are_same(spelling, 1) and not Classes([0, 1]).are_same(spelling, 0)


@pytest.mark.parametrize(("first", "second"), [("-1", 1), ("1.1", "1.10"), ("pos", "positive"), ("Account", "account")])
def test_labels_that_differ(first, second):
    assert not Classes(["Account", "account"]).are_same(first, second)


@pytest.mark.parametrize("cell", ['["x", "y"]', '["y","x"]', "['y', 'x']", "['x' 'y']", "('x', 'y')"])
def test_several_labels_in_one_cell(cell):
    both, one, verbatim = predicted_labels([["x", "y"], ["x"], cell], 3)
    classes = Classes(true_labels([cell, '["x"]'], 2))
    assert classes.are_same(cell, both) and classes.are_same(verbatim, both) and classes.are_same('["x"]', one)
    assert not classes.are_same(cell, one)

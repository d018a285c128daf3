import copy
import subprocess
import sys

import numpy as np
import pandas
import pyarrow
import pytest

from sgcp_jax import InputError, augment
from tests.augmentation.test_augment import Reverser


def test_a_list_of_dicts_gives_another():
    rows = [{"text": "to Faro", "at": [(3, 7, "LOC")], 5: {1}}, {"text": None}, {"text": "word"}]
    before = copy.deepcopy(rows)
    assert augment(rows, column="text", spans_column="at", score_column="score", model=Reverser()) == [
        {**rows[0], "paraphrase_of": None, "score": None},
        {"text": "Faro to", "at": [(0, 4, "LOC")], 5: {1}, "paraphrase_of": 1, "score": 1.0},
        {"text": None, "paraphrase_of": None, "score": None},
        {"text": "word", "paraphrase_of": None, "score": None},
    ]
    assert rows == before and augment([], column="text") == []


@pytest.mark.parametrize("dtype", [object, "str", "string", "category", pandas.ArrowDtype(pyarrow.string())])
def test_a_frame_keeps_its_dtypes(dtype):
    frame = pandas.DataFrame(
        {
            "text": pandas.array(["a b", None, "c d"], dtype),
            "label": pandas.Categorical(["x", "y", "x"]),
            "n": np.array([1, 2, 3], "int8"),
            "flag": [True, False, True],
            "on": pandas.to_datetime(["2024-03-01", None, "2024-03-02"], utc=True),
        },
        index=[9, 4, 7],
    )
    before = frame.copy()
    result = augment(frame, column="text", label_column="label", model=Reverser())
    pandas.testing.assert_frame_equal(frame, before)
    assert list(map(str, result.dtypes)) == [*map(str, frame.dtypes), "Int64"]
    assert result["text"].dropna().to_dict() == {0: "a b", 1: "b a", 3: "c d", 4: "d c"}
    assert result["paraphrase_of"].fillna(0).tolist() == [0, 1, 0, 0, 3]
    pandas.testing.assert_frame_equal(result.iloc[:, 1:5], frame.iloc[[0, 0, 1, 2, 2], 1:].reset_index(drop=True))


def test_a_frame_with_names_in_its_index_and_arrays_in_its_cells():
    frame = pandas.DataFrame({"tokens": [np.array(["to", "Faro"])], "tags": [np.array([0, 5])]}, index=["first"])
    result = augment(frame, column="tokens", tags_column="tags", model=Reverser())
    assert list(result.index) == ["first", "first"]
    assert [cell.tolist() for cell in result.iloc[1, :2]] == [["Faro", "to"], [5, 0]]
    assert list(augment(frame[:0], column="tokens", model=Reverser())) == ["tokens", "tags", "paraphrase_of"]


def test_an_added_row_is_more_than_a_prefix_or_a_contraction_away_from_the_others(shipped):
    texts = ["How do I change your address?", "Can you close my account?"]
    offered = [item.text for result in shipped.paraphrase_batch(texts, n=4) for item in result]
    assert {"What is the way to change your address?", "What's the way to change your address?"} <= set(offered)
    assert "Is it possible for you to close my account?" in offered

    rows = augment([{"text": text} for text in texts], column="text", n=4, model=shipped)
    added = [row["text"] for row in rows if row["paraphrase_of"]]
    assert added == ["I'd like my account closed."]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (["a b"], {}, "item 0: 'a b' is not a dict"),
        ({"text": ["a b"]}, {}, "is of type dict"),
        ([{"txet": "a b"}], {}, "the list has no column 'text', only the columns txet"),
        ([{"text": "a b"}], {"column": None}, "Give the one to rewrite"),
        ([{"text": "a b"}], {"out": "b.csv"}, "Leave `out` out"),
        (pandas.DataFrame([["a b", "c d"]], columns=["text", "text"]), {}, "2 columns named 'text'"),
    ],
)
def test_mistakes(rows, options, message):
    with pytest.raises(InputError, match=message):
        augment(rows, **{"column": "text", "model": Reverser(), **options})


def test_rows_need_none_of_the_optional_libraries():
    program = """
import sys
from tests.augmentation.test_augment import Reverser, augment
assert len(augment([{"text": "a b"}], column="text", model=Reverser())) == 2
print(sorted({"pandas", "pyarrow", "openpyxl"}.intersection(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"

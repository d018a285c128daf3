"""Reading the texts and labels."""

import pandas as pd
import pytest

from sgcp_jax import InputError
from sgcp_jax.probing.table import read_columns


@pytest.mark.parametrize(
    ("name", "content", "columns", "header", "expected"),
    [
        ("a.csv", "Export\nText;Label\nWe left.;1\n", ("text", "LABEL"), None, (["We left."], ["1"])),
        ("a.csv", "hello,greet\nbye,part\n", ("1", "2"), False, (["hello", "bye"], ["greet", "part"])),
        ("a.csv", "what was said,y\nbye,part\n", ("1", None), True, (["bye"], None)),
        (
            "a.jsonl",
            '{"t": "Hi", "y": ["b", "a"]}\n{"t": "Bye"}\n',
            ("t", "y"),
            None,
            (["Hi", "Bye"], [["b", "a"], None]),
        ),
    ],
)
def test_columns_are_found(tmp_path, name, content, columns, header, expected):
    (tmp_path / name).write_text(content)
    assert read_columns(str(tmp_path / name), *columns, header) == expected


def test_parquet(tmp_path):
    pd.DataFrame({"text": ["We left.", None], "label": [1, 0]}).to_parquet(tmp_path / "a.parquet")
    assert read_columns(str(tmp_path / "a.parquet"), "text", "label", None) == (["We left.", ""], [1, 0])


def test_a_bad_row_keeps_its_place_and_is_warned_of(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text('{"text": "Hi"}\nbroken\n{"text": {"a": 1}}\n{"text": "Bye"}\n')
    assert read_columns(str(tmp_path / "a.jsonl"), "text", None, None).texts == ["Hi", "", "", "Bye"]
    assert "2 rows cannot be read, and are not tested. The first is line 2" in caplog.text


@pytest.mark.parametrize(
    ("columns", "message"),
    [(("text", None), "2 columns named 'text'"), (("1", "y"), "no column 'y'"), (("1", "1"), "the same column")],
)
def test_a_column_that_is_not_clear_is_refused(tmp_path, columns, message):
    (tmp_path / "a.csv").write_text("text,text\nWe left.,We came.\n")
    with pytest.raises(InputError, match=message):
        read_columns(str(tmp_path / "a.csv"), *columns, None)

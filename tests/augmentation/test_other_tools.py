"""Tables as pandas, Excel, Ray and the labelling tools save them."""

import json

import openpyxl
import pandas
import pytest

from sgcp_jax import InputError
from sgcp_jax.text.formats import parquet
from tests.augmentation.test_annotated_tables import json_lines


def test_a_named_range_index_is_a_column(augmented, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_ROWS_AT_ONCE", 2)
    frame = pandas.DataFrame({"text": ["a b", "c", "d e"]}, index=pandas.RangeIndex(100, 106, 2, name="id"))
    frame.to_parquet(tmp_path / "a.parquet")
    ids = [100, 100, 102, 104, 104]
    assert [row["id"] for row in json_lines(augmented("a.parquet", "b.jsonl"))] == ids
    index = pandas.read_parquet(augmented("a.parquet", "b.parquet")).index
    assert (index.name, index.tolist()) == ("id", ids)


def test_a_folder_of_parquet_files_is_refused_with_a_remedy_that_works(augmented, tmp_path):
    (tmp_path / "parts").mkdir()
    for number, text in enumerate(["a b", "c d"]):
        pandas.DataFrame({"text": [text]}).to_parquet(tmp_path / "parts" / f"{number}.parquet")
    with pytest.raises(InputError, match=r"join them in Python: pandas.read_parquet\(FOLDER\).to_parquet"):
        augmented("parts", "b.jsonl")
    pandas.read_parquet(tmp_path / "parts").to_parquet(tmp_path / "all.parquet")
    assert len(json_lines(augmented("all.parquet", "b.jsonl"))) == 4


def save_sheet(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["D9"].number_format = "0.0"  # An empty cell that is no formula.
    book.save(path)


def test_excels_escapes_are_read_and_written(augmented, tmp_path, caplog):
    save_sheet(tmp_path / "a.xlsx", ["text", "note"], ["word", "one_x000D_\ntwo"])
    assert json_lines(augmented("a.xlsx", "b.jsonl")) == [{"text": "word", "note": "one\r\ntwo"}]
    row = {"text": "word", "note": "one\r\ntwo\x01 _x0041_"}
    (tmp_path / "c.jsonl").write_text(json.dumps(row))
    augmented("c.jsonl", "c.xlsx")
    assert json_lines(augmented("c.xlsx", "d.jsonl")) == [row | {"paraphrase_of": None}] and caplog.messages == []


def test_formulas_without_results_are_warned_of(augmented, tmp_path, caplog):
    save_sheet(tmp_path / "a.xlsx", ["text", "size"], ["a b", "=LEN(A2)"], ["c d", "=LEN(A3)"])
    augmented("a.xlsx", "b.csv")
    [message] = caplog.messages
    assert "2 formula(s), from B2 on, have no saved result" in message


def test_label_studios_full_export_is_refused_in_favour_of_json_min(augmented, tmp_path):
    (tmp_path / "full.json").write_text(json.dumps([{"id": 1, "data": {"text": "to Faro"}, "annotations": []}]))
    with pytest.raises(InputError, match="export JSON-MIN"):
        augmented("full.json", "b.jsonl", column="data.text")
    span = {"start": 3, "end": 7, "text": "Faro", "labels": ["LOC"]}
    (tmp_path / "min.json").write_text(json.dumps([{"id": 1, "text": "to Faro", "label": [span]}]))
    assert json_lines(augmented("min.json", "b.jsonl", spans_column="label"))[1]["label"] == [
        span | {"start": 0, "end": 4}
    ]


def test_prodigys_rows_are_told_what_to_take_out(augmented, tmp_path, caplog):
    tokens = [{"text": "to", "start": 0, "end": 2, "id": 0}, {"text": "Faro", "start": 3, "end": 7, "id": 1}]
    spans = [{"start": 3, "end": 7, "token_start": 1, "token_end": 1, "label": "LOC"}]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "to Faro", "tokens": tokens, "spans": spans}))
    augmented("a.jsonl", "b.jsonl", spans_column="spans")
    of_spans, of_tokens = caplog.messages
    assert "Take out keys such as token_start and token_end" in of_spans
    assert "'tokens'" in of_tokens and "Take it out" in of_tokens

"""Any table converts to any other, and a copy keeps what its file has."""

import dataclasses
import datetime
import decimal
import gzip
import json
import sys

import filelock
import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from ruamel.yaml import YAML

from sgcp_jax import InputError
from sgcp_jax.augmentation import api
from tests.augmentation.test_augment import Reverser
from tests.conftest import FIXTURES

ROWS = {"text": ['say "é", then go', "hello", "c d"], "intent": ["007", "no", "no"]}
EXPECTED = [
    ('say "é", then go', "007"),
    ('go then "é", say', "007"),
    ("hello", "no"),
    ("c d", "no"),
    ("d c", "no"),
]
RASA = """\
nlu:
- intent: "007"
  examples: |
    - say "é", then go
- intent: "no"
  examples: |
    - hello
    - c d
"""
SUFFIXES = [".csv", ".tsv", ".jsonl", ".json", ".yml", ".parquet", ".xlsx", ".csv.gz", ".json.gz", ".yml.gz"]


def save(path):
    frame = pandas.DataFrame(ROWS)
    match path.suffixes[0]:
        case ".csv" | ".tsv":
            frame.to_csv(path, index=False, sep="," if ".csv" in path.suffixes else "\t")
        case ".json" | ".jsonl":
            frame.to_json(path, orient="records", lines=".jsonl" in path.suffixes)
        case ".parquet":
            frame.to_parquet(path)
        case ".xlsx":
            frame.to_excel(path, index=False)
        case ".yml":
            path.write_bytes(gzip.compress(RASA.encode()) if path.suffix == ".gz" else RASA.encode())


def load(path):
    match path.suffixes[0]:
        case ".csv" | ".tsv":
            return pandas.read_csv(path, dtype={"intent": str}, sep="," if ".csv" in path.suffixes else "\t")
        case ".json" | ".jsonl":
            return pandas.read_json(path, dtype=False, lines=".jsonl" in path.suffixes)
        case ".parquet":
            return pandas.read_parquet(path)
        case ".xlsx":
            return pandas.read_excel(path, dtype={"intent": object})
    entries = YAML().load(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())["nlu"]
    rows = [(line[2:], entry["intent"]) for entry in entries for line in entry["examples"].splitlines()]
    return pandas.DataFrame(rows, columns=["text", "intent"])


@pytest.mark.parametrize("source", SUFFIXES)
def test_any_table_converts_to_any_other(augmented, tmp_path, source):
    save(tmp_path / f"a{source}")
    for target in SUFFIXES:
        frame = load(augmented(f"a{source}", f"b{target}", label_column="intent"))
        assert list(zip(frame["text"], frame["intent"], strict=True)) == EXPECTED, target
        assert ".yml" in target or frame["paraphrase_of"].fillna(0).tolist() == [0, 1, 0, 0, 3]
    assert len(list(tmp_path.iterdir())) == 1 + len(SUFFIXES)


@pytest.mark.parametrize(
    ("source", "target"),
    [*((suffix, suffix) for suffix in SUFFIXES if ".yml" not in suffix), (".yml", ".parquet"), (".csv", ".xlsx")],
)
def test_new_rows_carry_their_score_and_shape_on_request(augmented, tmp_path, source, target):
    class Shaper(Reverser):
        def reverse(self, text):
            return dataclasses.replace(super().reverse(text), score=0.75, template="(S (NP) (,) (VP))")

    save(tmp_path / f"a{source}")
    frame = load(augmented(f"a{source}", f"b{target}", model=Shaper(), score_column="p, q", shape_column="shape"))
    assert list(frame.columns) == ["text", "intent", "paraphrase_of", "p, q", "shape"]
    assert (
        frame.iloc[1].tolist()[2:] == [1, 0.75, "(S (NP) (,) (VP))"] and frame.iloc[0].isna().tolist()[2:] == [True] * 3
    )


class Interrupted(Reverser):
    def paraphrase_batch(self, texts, keep, **options):
        if len(self.kept) == 2:
            raise KeyboardInterrupt
        return super().paraphrase_batch(texts, keep, **options)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_resumes_is_locked_and_is_never_overwritten(augmented, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(api, "ROWS_AT_ONCE", 2)
    save(tmp_path / f"a{suffix}")
    names = (f"a{suffix}", f"b{suffix}")
    with pytest.raises(KeyboardInterrupt):
        augmented(*names, model=Interrupted())
    assert not (tmp_path / names[1]).exists()
    with filelock.FileLock(tmp_path / f"b{suffix}.lock"), pytest.raises(InputError, match="another process"):
        augmented(*names)
    for other_options in ({"n": 2}, {"min_score": 0}):
        with pytest.raises(InputError, match="unfinished work for another"):
            augmented(*names, **other_options)

    model = Reverser()
    assert load(augmented(*names, model=model))["text"].tolist() == [text for text, _ in EXPECTED]
    assert len(model.kept) == 1 and sorted(path.name for path in tmp_path.iterdir()) == list(names)
    with pytest.raises(InputError, match="already exists"):
        augmented(*names)


def test_an_interruption_during_the_last_writing_loses_nothing(augmented, tmp_path, monkeypatch):
    def interrupt(book, file):
        file.write(b"half")
        raise KeyboardInterrupt

    save(tmp_path / "a.xlsx")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(openpyxl.Workbook, "save", interrupt)
        augmented("a.xlsx", "b.xlsx")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.xlsx", "b.xlsx.partial", "b.xlsx.progress"]
    model = Reverser()
    assert len(load(augmented("a.xlsx", "b.xlsx", model=model))) == 5 and model.kept == []


def test_the_unfinished_work_of_the_first_release_resumes(augmented, tmp_path):
    """The job is the one that the release noted for this table and a model whose fingerprint is empty."""
    (tmp_path / "a.csv").write_text("text,n\n" + "a b,1\n" * 1001)
    done = "text,n,paraphrase_of\n" + "".join(f"a b,1,\nas released,1,{number}\n" for number in range(1, 1001))
    note = {
        "job": "51e84f94680d62b50c41ce305ba57c2bf244cabc638ecf5a56e73d657f1df2dc",
        "steps": 1,
        "size": len(done),
        "counts": {"rows": 1000, "added": 1000},
    }
    for name in ("b.csv", "b.csv.gz", "b.xlsx"):
        (tmp_path / f"{name}.partial").write_text(done + "half a li")
        (tmp_path / f"{name}.progress").write_text(json.dumps(note))
    assert augmented("a.csv", "b.csv").read_text() == done + "a b,1,\nb a,1,1001\n"
    compressed = augmented("a.csv", "b.csv.gz", min_score=0)
    assert gzip.decompress(compressed.read_bytes()) == (tmp_path / "b.csv").read_bytes()
    with pytest.raises(InputError, match="unfinished work for another"):
        augmented("a.csv", "b.xlsx")


@pytest.mark.parametrize(("suffix", "library"), [("parquet", "pyarrow"), ("xlsx", "openpyxl")])
def test_a_missing_extra_is_named(augmented, tmp_path, monkeypatch, suffix, library):
    save(tmp_path / "a.csv")
    save(tmp_path / f"a.{suffix}")
    monkeypatch.setitem(sys.modules, library, None)
    for names in [("a.csv", f"b.{suffix}"), (f"a.{suffix}", "b.csv")]:
        with pytest.raises(InputError, match=rf"pip install '\.\[{suffix}\]'$"):
            augmented(*names)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            (FIXTURES / "tables/array.json").read_text(),
            '[{"text": "How do I reset my password?"}, {"text": "password? my reset I do How", "paraphrase_of": 1}]',
        ),
        (
            '[\r\n {\r\n  "n": 1.10,\r\n  "text": "a b"\r\n },\r\n null\r\n]\r\n',
            '[\r\n {\r\n  "n": 1.10,\r\n  "text": "a b"\r\n },\r\n'
            ' {\r\n  "n": 1.10,\r\n  "text": "b a",\r\n  "paraphrase_of": 1\r\n },\r\n null\r\n]\r\n',
        ),
    ],
)
def test_a_json_array_keeps_its_layout(augmented, tmp_path, content, expected):
    (tmp_path / "a.json").write_bytes(content.encode())
    assert augmented("a.json", "b.json").read_bytes().decode() == expected


@pytest.mark.parametrize(("name", "out"), [("a.json", "b.json"), ("a.jsonl", "b.txt"), ("a.jsonl", "b")])
def test_json_lines_stay_so_under_their_own_suffix_or_an_unknown_one(augmented, tmp_path, name, out):
    (tmp_path / name).write_text('{"text": "a b"}\n')
    assert augmented(name, out).read_text() == '{"text": "a b"}\n{"text": "b a", "paraphrase_of": 1}\n'


def test_a_conversion_loses_no_row_and_runs_no_formula(augmented, tmp_path, caplog):
    rows = [{"text": "a =b", "n": "=1+1", "more": [[0, "x"]]}, {"text": "@you", "n": "-1"}, {"n": "@SUM(A1)\x07"}]
    (tmp_path / "a.jsonl").write_text("\n".join([*map(json.dumps, rows), "{broken"]))
    assert augmented("a.jsonl", "b.csv").read_text().splitlines() == [
        "text,n,more,paraphrase_of,unreadable",
        'a =b,\'=1+1,"[[0, ""x""]]",,',
        '\'=b a,\'=1+1,"[[0, ""x""]]",1,',
        "@you,-1,,,",
        ",'@SUM(A1)\x07,,,",
        ",,,,{broken",
    ]
    assert "3 cells that a spreadsheet would run" in caplog.text

    page = openpyxl.load_workbook(augmented("a.jsonl", "b.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in page[3][:2]] == [("=b a", "s"), ("=1+1", "s")]
    assert pyarrow.parquet.read_table(augmented("a.jsonl", "b.parquet"))["more"][1].as_py() == '[[0, "x"]]'
    assert json.loads(augmented("a.jsonl", "b.json").read_text())[2:] == [*rows[1:], {"unreadable": "{broken"}]


TYPED = {
    "small": pyarrow.array([1, None], "int8"),
    "price": pyarrow.array([decimal.Decimal("1.10"), None], pyarrow.decimal128(5, 2)),
    "at": pyarrow.array([1_700_000_000_123_456_789, None], pyarrow.timestamp("ns", "UTC")),
    "on": pyarrow.array([datetime.date(2024, 3, 1), None]),
    "raw": pyarrow.array([b"\xff", None]),
    "id": pyarrow.array([2**62 + 1, 2]),
    "nested": pyarrow.array([{"a": [float("inf")]}, None]),
    "kind": pyarrow.array(["x", "y"]).dictionary_encode(),
}


@pytest.mark.parametrize(
    "text_type", [pyarrow.large_string(), pyarrow.string_view(), pyarrow.dictionary(pyarrow.int32(), pyarrow.string())]
)
def test_parquet_keeps_its_types(augmented, tmp_path, text_type):
    pyarrow.parquet.write_table(
        pyarrow.table({"text": pyarrow.array(["a b", None], text_type), **TYPED}), tmp_path / "a.parquet"
    )
    source = pyarrow.parquet.read_table(tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(augmented("a.parquet", "b.parquet"))
    assert table.schema.types == [*source.schema.types, pyarrow.int64()]
    assert table["text"].to_pylist() == ["a b", "b a", None]
    assert table.select(list(TYPED)).to_pylist() == source.select(list(TYPED)).take([0, 0, 1]).to_pylist()


@pytest.mark.parametrize("name", ["a.parq", "a.parquet.gzip", "a.parquet.gz", "a.snappy.parquet"])
def test_parquet_is_read_under_the_names_that_other_tools_give_it(augmented, tmp_path, name):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a b"]}), tmp_path / name, compression="gzip")
    assert pyarrow.parquet.read_table(augmented(name, "b.parquet"))["text"].to_pylist() == ["a b", "b a"]


def test_sentences_that_parquet_holds_as_bytes_are_text(augmented, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["é b".encode()]}), tmp_path / "a.parquet")
    copy = pyarrow.parquet.read_table(augmented("a.parquet", "b.parquet"))
    assert copy["text"].to_pylist() == ["é b".encode(), "b é".encode()]
    assert [row["text"] for row in json.loads(augmented("a.parquet", "b.json").read_text())] == ["é b", "b é"]


@pytest.mark.parametrize(
    ("text", "option", "marks", "expected"),
    [
        (
            "é b".encode(),
            "spans_column",
            [{"start": 0, "end": 1, "text": "é".encode()}],
            ("b é", [{"start": 2, "end": 3, "text": "é"}]),
        ),
        ([b"a", b"b"], "tags_column", [b"B-PER", b"O"], (["b", "a"], ["O", "B-PER"])),
    ],
)
def test_annotations_and_labels_beside_bytes_are_text_too(augmented, tmp_path, text, option, marks, expected):
    table = pyarrow.table({"text": [text], "marks": [marks], "label": [b"yes"], "raw": [b"\xff"]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    [_, row] = json.loads(augmented("a.parquet", "b.json", **{option: "marks"}).read_text())
    assert list(row.values()) == [*expected, "yes", "/w==", 1]
    copy = pyarrow.parquet.read_table(augmented("a.parquet", "b.parquet", **{option: "marks"}))
    assert (copy.num_rows, copy.schema.types[:4]) == (2, table.schema.types)


def test_a_sentence_of_bytes_that_are_no_text_is_copied_whole(augmented, tmp_path, caplog):
    pyarrow.parquet.write_table(pyarrow.table({"text": [b"\xff b", b"a b"]}), tmp_path / "a.parquet")
    assert [row["text"] for row in json.loads(augmented("a.parquet", "b.json").read_text())] == ["/yBi", "a b", "b a"]
    assert "1 is copied without paraphrases: its sentence is bytes that are not UTF-8" in caplog.text


def test_parquets_values_in_other_formats(augmented, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a b", None], **TYPED}), tmp_path / "a.parquet")
    moment = "2023-11-14T22:13:20.123456789+00:00"
    row = json.loads(augmented("a.parquet", "b.json").read_text())[1]
    assert list(row.values()) == ["b a", 1, "1.10", moment, "2024-03-01", "/w==", 2**62 + 1, {"a": [None]}, "x", 1]
    values = [cell.value for cell in openpyxl.load_workbook(augmented("a.parquet", "b.xlsx")).active[3]]
    assert values[1:7] == [1, 1.1, moment, datetime.datetime(2024, 3, 1), "/w==", str(2**62 + 1)]


def test_hugging_face_loads_the_parquet_with_its_features(augmented, tmp_path):
    import datasets

    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["no", "yes"]))
    datasets.Dataset.from_dict({"text": ["a b"], "label": [1]}, features).to_parquet(tmp_path / "a.parquet")
    output = augmented("a.parquet", "b.parquet", label_column="label")
    loaded = datasets.Dataset.from_parquet(str(output), cache_dir=tmp_path / "cache")
    assert loaded.features["label"] == features["label"]
    assert loaded[1] == {"text": "b a", "label": 1, "paraphrase_of": 1}


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["Read me", 2])
    page = book.create_sheet("Data")
    for row in (
        ["Text"],
        [],
        ["text", "on", "code"],
        ["a =b", datetime.datetime(2024, 3, 1), "007"],
        ["c d", True, "=x"],
    ):
        page.append(row)
    page["C5"].data_type = "s"
    page["A5"].font = openpyxl.styles.Font(bold=True)
    page["A5"].hyperlink = "notes.txt"
    page.row_dimensions[5].height = 40
    page.add_table(openpyxl.worksheet.table.Table(displayName="Rows", ref="A3:C5"))
    return book


def test_a_workbook_keeps_its_sheets_types_and_formats(augmented, tmp_path, book):
    book.save(tmp_path / "a.xlsx")
    written = openpyxl.load_workbook(augmented("a.xlsx", "b.xlsx"))
    page = written["Data"]
    assert list(written["Sheet"].values) == [("Read me", 2)]
    assert list(page.values)[2:] == [
        ("text", "on", "code", "paraphrase_of"),
        ("a =b", datetime.datetime(2024, 3, 1), "007", None),
        ("=b a", datetime.datetime(2024, 3, 1), "007", 1),
        ("c d", True, "=x", None),
        ("d c", True, "=x", 2),
    ]
    assert {page[place].data_type for place in ("A5", "C6", "C7")} == {"s"}
    assert [cell.font.bold for cell in page["A"][4:]] == [False, True, True]
    assert (page["A6"].hyperlink.target, page.row_dimensions[6].height) == ("notes.txt", 40)
    assert (page.tables["Rows"].ref, page.tables["Rows"].column_names[-1]) == ("A3:D7", "paraphrase_of")


def test_no_cell_moves_in_a_workbook_with_formulas(augmented, tmp_path, book, caplog):
    book["Sheet"]["C1"] = "=Data!A5"
    book["Data"]["C4"] = "=LEN(A4)"
    book.save(tmp_path / "a.xlsx")
    written = openpyxl.load_workbook(augmented("a.xlsx", "b.xlsx"))
    assert [cell.value for cell in written["Data"]["A"][3:]] == ["a =b", "c d", "=b a", "d c"]
    assert (written["Sheet"]["C1"].value, written["Data"]["C6"].value) == ("=Data!A5", "=LEN(A6)")
    assert "has formulas" in caplog.text


def test_new_cells_keep_clear_of_merged_ones(augmented, tmp_path, book):
    book["Data"].tables.clear()
    book["Data"].merge_cells("C5:D6")
    book.save(tmp_path / "a.xlsx")
    rows = list(openpyxl.load_workbook(augmented("a.xlsx", "b.xlsx"))["Data"].values)
    assert rows[2][-1] == "paraphrase_of" and rows[7:] == [("d c", True, "=x", None, 2)]


def test_what_a_workbook_would_cut_short_is_refused(augmented, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,doc\na b,{'x' * 40_000}\n")
    with pytest.raises(InputError, match="line 2: a cell has more than the 32,767"):
        augmented("a.csv", "b.xlsx")
    (tmp_path / "a.csv").write_text("text\n" + "a b\n" * 5000)
    with pytest.raises(InputError, match="1,048,576 rows"):
        augmented("a.csv", "b.xlsx", n=256)

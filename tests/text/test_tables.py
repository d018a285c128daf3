import csv
import json
import tracemalloc

import pytest

from sgcp_jax import InputError
from sgcp_jax.text import dialects, files
from sgcp_jax.text.tables import read_table


@pytest.mark.parametrize("row", ["{0}\t{0}", '"{0}"\t"{0}"', '"{0}\n{0}",{0}', '{{"a": "{0}", "b": "{0}"}}'])
def test_memory_does_not_grow_with_the_table(tmp_path, monkeypatch, row):
    monkeypatch.setattr(files, "_BLOCK", 4096)
    peaks = []
    for count in (200, 2000):
        (tmp_path / "f").write_text((row.format("some words " * 10) + "\n") * count)
        tracemalloc.start()
        assert sum(not row.problem for row in read_table(tmp_path / "f", lambda cells: False).rows) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 100_000


@pytest.fixture
def short_cells(monkeypatch):
    monkeypatch.setattr(dialects, "_LONGEST_CELL", 20)
    usual_limit = csv.field_size_limit(20)
    yield
    csv.field_size_limit(usual_limit)


def test_the_search_for_a_closing_quote_is_bounded(tmp_path, short_cells):
    (tmp_path / "f").write_text('a,b\n"open\n' + "c d,e f\n" * 5 + 'g",h\n')
    rows = read_table(tmp_path / "f", lambda cells: cells == ["a", "b"]).rows
    assert [(row.line, bool(row.problem)) for row in rows] == [(line, line == 2) for line in range(2, 9)]


def test_stray_quotes_cost_each_line_at_most_one_more_reading(monkeypatch):
    parsed = []
    reader = csv.reader

    def noted(lines):
        for line in lines:
            parsed.append(line)
            yield line

    monkeypatch.setattr(csv, "reader", lambda lines, **options: reader(noted(lines), **options))
    rows = list(dialects.Dialect(",").rows(['a b","c d'] * 300))
    assert [row.line for row in rows if row.problem] == list(range(1, 301))
    assert len(parsed) == 300 + 299


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("delimiter", "\t,;|")
@pytest.mark.parametrize("cell", ['"Go" is a verb', "one; two, three|four\tfive", "two\nlines"])
def test_what_csv_writes_is_read_back(tmp_path, quoting, delimiter, cell):
    with (tmp_path / "f").open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([["text", "n"], [cell, 1], ["a b", 2]])
    table = read_table(tmp_path / "f", lambda cells: "text" in cells)
    assert [row.cells for row in table.rows] == [[cell, "1"], ["a b", "2"]]


def test_an_unquoted_tsv_keeps_the_quotes_round_a_sentence(tmp_path):
    (tmp_path / "f").write_text('"Go away."\t1\nIt rains.\t2\nIt snows.\t3\n')
    table = read_table(tmp_path / "f", lambda cells: False)
    assert [row.cells for row in table.rows] == [['"Go away."', "1"], ["It rains.", "2"], ["It snows.", "3"]]


def names_text(cells):
    return "text" in map(str.lower, cells)


@pytest.mark.parametrize(
    ("content", "header", "columns", "first_line"),
    [
        ("Text,,\nid,text,intent\n1,a b,x\n", None, ["id", "text", "intent"], 3),
        ("TEXT\nexported today\nid;text\n1;a b\n", None, ["id", "text"], 4),
        ("text\ntext, please\na b\nc d\n", None, ["text"], 2),
        ("text,intent\ntext,x\n", None, ["text", "intent"], 2),
        ("text,intent\na b,x\n", False, [], 1),
        ("Title\nWhat was said?,Why?\na b,x\nc d,y\n", True, ["What was said?", "Why?"], 3),
        (",user message\n0,a b\n", True, ["", "user message"], 2),
        ("What was said?\na b\n", True, ["What was said?"], 2),
    ],
)
def test_a_header_that_is_known_needs_no_message(tmp_path, caplog, content, header, columns, first_line):
    (tmp_path / "f.csv").write_text(content)
    table = read_table(tmp_path / "f.csv", names_text, header=header)
    assert (table.columns, next(iter(table.rows)).line, caplog.messages) == (columns, first_line, [])


@pytest.mark.parametrize(("content", "taken"), [("said,why\na b,x\n", "a header"), ("Go on.,x\na b,x\n", "data")])
def test_a_guess_at_the_header_is_reported_once(tmp_path, caplog, content, taken):
    (tmp_path / "f").write_text(content)
    table = read_table(tmp_path / "f", names_text)
    assert list(table.rows) == list(table.rows) != []
    [message] = caplog.messages
    assert f"is read as {taken}," in message and "--header or --no-header" in message


def test_a_json_array_gives_each_row_its_line(tmp_path):
    (tmp_path / "f").write_text('[\n{"text": "a b"},\n\n3,\n{"n": 1,\n"text": ["c", "d"]}]')
    table = read_table(tmp_path / "f", names_text)
    assert table.columns == ["text", "n"]
    assert [(row.line, row.problem or row.cells) for row in table.rows] == [
        (2, ["a b", ""]),
        (4, "the item is not a JSON object"),
        (5, ["c d", "1"]),
    ]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"version": "1.1", "data": [{"title": "A b", "paragraphs": []}]}, "SQuAD"),
        ({"0": {"text": "a b"}, "1": {"text": "c d"}}, "by columns or by index"),
        ({"columns": ["text"], "index": [0], "data": [["a b"]]}, "orient 'split'"),
        ({"text": ["Go home now.", "Stop it."], "label": [1, 0]}, "a list for each column"),
        ({"version": 1, "rows": [{"text": "Go home now."}]}, "under the key 'rows'"),
        ({"rasa_nlu_data": {"common_examples": []}}, "Rasa's older JSON"),
        (["a b", "c d"], "array of texts, lists or numbers"),
        ("a b", "a single JSON value"),
        ([], "empty JSON array"),
    ],
)
def test_other_shapes_of_json_are_named(tmp_path, value, message, indent):
    (tmp_path / "f.json").write_text(json.dumps(value, indent=indent))
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "f.json", names_text)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.json", '[\n{"text": "a b"},\n{"text', "line 3: not valid JSON"),
        ("f.json", '{\n"text": "a b"\n}\n{\n"text": "c d"\n}', "line 4: not valid JSON"),
        ("f.json", '[{"a":' * 5000, "nested too deeply"),
        ("f.json", '// Ours\n[{"text": "a b"}]', "line 1: not valid JSON"),
        ("f.parquet", "text\na b\n", "cannot be read as Parquet"),
        ("f.xlsx", "text\na b\n", "cannot be read as an Excel workbook"),
    ],
    ids=["cut", "several objects", "deep", "comment", "parquet", "xlsx"],
)
def test_a_damaged_table_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name, names_text)

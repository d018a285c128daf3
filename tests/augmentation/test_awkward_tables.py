"""Tables that tools of this kind misread."""

import csv
import json

import pytest

from sgcp_jax import InputError
from tests.conftest import FIXTURES

TABLES = FIXTURES / "tables"


def cells(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize(("name", "header"), [("onecol.csv", [["text", "paraphrase_of"]]), ("onecol-nohead.csv", [])])
def test_one_column_stays_csv_and_its_quotes_are_no_part_of_a_sentence(augmented, name, header):
    assert cells(augmented(TABLES / name, "b.csv", column=1))[: len(header) + 4] == [
        *header,
        ["How do I reset my password?", ""],
        ["password? my reset I do How", "1"],
        ["Because it is late, we should leave.", ""],
        ["leave. should we late, is it Because", "2"],
    ]


def test_a_list_whose_commas_are_not_quoted_becomes_csv(augmented, tmp_path):
    (tmp_path / "a.csv").write_text("Go home.\nWell, go.\nStop it.\n")
    assert cells(augmented("a.csv", "b.csv", column=1))[2:4] == [["Well, go.", ""], ["go. Well,", "2"]]


@pytest.mark.parametrize("name", ["head-two-words.csv", "nohead-short.csv", "pairs-head.csv", "pairs-short-first.tsv"])
def test_the_user_decides_on_the_header_or_is_told_of_the_guess(augmented, caplog, name):
    first_row = cells(TABLES / name)[0]
    outputs = {
        header: cells(augmented(TABLES / name, f"{header}-{name}", column=1, header=header)) for header in (True, False)
    }
    assert outputs[True][0] == [*first_row, "paraphrase_of"] and outputs[True][2][-1] == "1"
    assert outputs[False][0] == [*first_row, ""] and outputs[False][-1][-1] == "3"
    assert caplog.messages == []

    guessed = cells(augmented(TABLES / name, name, column=1))
    [message] = caplog.messages
    assert "--header or --no-header" in message
    assert guessed == outputs["is read as a header" in message]


def test_another_columns_name_tells_the_header(augmented, caplog):
    output = augmented(TABLES / "head-two-words.csv", "b.csv", column=1, label_column="intent name")
    assert cells(output)[0][-1] == "paraphrase_of" and caplog.messages == []


def test_a_title_that_is_a_columns_name(augmented):
    assert cells(augmented(TABLES / "title-is-column.csv", "b.csv")) == [
        ["Text"],
        [],
        ["id", "text", "intent", "paraphrase_of"],
        ["1", "How do I reset my password?", "a", ""],
        ["1", "password? my reset I do How", "a", "1"],
    ]


def test_one_of_two_columns_with_a_name_is_given_by_its_number(augmented):
    with pytest.raises(InputError, match=r"2 columns named 'text'.*1 or 3"):
        augmented(TABLES / "dup.csv", "b.csv")
    row = json.loads(augmented(TABLES / "dup.csv", "b.jsonl", column=3).read_text().splitlines()[1])
    assert (row["text"], row["text_2"]) == ("How do I reset my password?", "account? my close I can How")


def test_lines_between_stray_quotes_get_a_warning_and_a_cell_of_several_lines_none(augmented, tmp_path, caplog):
    (tmp_path / "a.csv").write_text('text,intent\n"Dear all\nGo home.",a\n')
    augmented("a.csv", "b.csv")
    assert caplog.messages == []
    augmented(TABLES / "stray-quote.csv", "c.csv")
    [message] = caplog.messages
    assert "line 2: 3 lines were read as one cell" in message


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_stray_quotes_cost_work_in_proportion_to_the_rows(augmented, tmp_path, monkeypatch, suffix):
    reader = csv.reader
    parsed = []
    monkeypatch.setattr(
        csv, "reader", lambda lines, **options: reader((parsed.append(1) or line for line in lines), **options)
    )
    work = []
    for count in (300, 3000):
        (tmp_path / "a.csv").write_text("source,target\n" + 'a b","c d\n' * count)
        output = augmented("a.csv", f"{count}{suffix}", column="source")
        assert output.read_text().count("a b") == count
        work.append(len(parsed))
        parsed.clear()
    assert work[1] < 11 * work[0]


def test_windows_1252_that_resembles_utf8_is_named_as_the_cause(augmented):
    with pytest.raises(InputError, match=r"line 2: not valid utf-8.*Windows-1252.*Save the file as UTF-8"):
        augmented(TABLES / "cp1252-looks-utf8.csv", "b.csv")


def test_byte_order_marks_inside_a_file(augmented):
    new_line = augmented(TABLES / "bom-inside.jsonl", "b.jsonl").read_text().splitlines()[1]
    assert json.loads(new_line) == {"text": "tap? a fix I do How", "n": [1, 2], "paraphrase_of": 1}
    rows = cells(augmented(TABLES / "bom-between-cr-lf.csv", "b.csv"))
    assert [row for row in rows if row[-1].isdigit()] == [["tap? a fix I do How", "1"], ["pay? I do How", "2"]]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("squad.json", [], "SQuAD's nested shape, not a table. Save it as JSON Lines"),
        ("pandas-columns.json", ["--column=text"], "as pandas saves a table by columns"),
        ("dup.csv", ["--column=text"], "2 columns named 'text'"),
        ("head-two-words.csv", ["--column=user message", "--no-header"], "only 2 unnamed"),
    ],
)
def test_the_command_refuses_before_it_loads_a_model(sgcp, tmp_path, name, options, message):
    status, output, messages = sgcp("augment", TABLES / name, "--out", tmp_path / name, "--model=absent", *options)
    assert (status, output, messages.count("\n")) == (2, "", 1) and message in messages
    assert list(tmp_path.iterdir()) == []

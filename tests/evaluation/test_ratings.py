import csv
import json

import pytest

from sgcp_jax.evaluation.ratings import _agreement


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def write(sgcp, tmp_path, monkeypatch):
    """The systems differ in every row but the first."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "src").write_text("".join(f"source {row}\n" for row in range(30)))
    for name, word in {"ours": "good", "theirs": '=poor, "é"'}.items():
        (tmp_path / name).write_text("same 0\n" + "".join(f"{word} {row}\n" for row in range(1, 30)))
    return lambda out, *options: sgcp("rating-sheet", "ours", "theirs", "--sources", "src", "--out", out, *options)


@pytest.fixture
def fill(write, tmp_path):
    """Fills a copy of the sheet by a rule, as a stand-in for a judge."""
    write("study")

    def fill(name, good="4", poor="2", same="3", **dialect):
        header, *rows = read(tmp_path / "study/sheet.csv")
        filled = [[*row[:3], {"g": good, "'": poor, "s": same}[row[2][0]]] for row in sorted(rows)]
        with (tmp_path / name).open("w", encoding="cp1252", newline="") as file:
            csv.writer(file, **dialect).writerows([header, *filled])

    return fill


def test_the_sheet_is_blind_shuffled_empty_and_inert(write, tmp_path):
    for out, seed in {"a": 0, "b": 0, "c": 1}.items():
        assert write(out, "--items", 20, "--seed", seed)[0] == 0
    _, *rows = sheet = read(tmp_path / "a/sheet.csv")
    assert sheet == read(tmp_path / "b/sheet.csv") != read(tmp_path / "c/sheet.csv")
    assert "ours" not in str(sheet) and "theirs" not in str(sheet)
    assert {source.split()[-1] == output.split()[-1] for _, source, output, _ in rows} == {True}
    assert {rating for _, _, _, rating in rows} == {""}
    first = {source: output[:2] for _, source, output, _ in reversed(rows)}
    assert len(first) == 20 and {"go", "'="} <= set(first.values())
    status, _, messages = write("a")
    assert status == 2 and "already" in messages


def test_means_and_agreement(sgcp, fill):
    fill("one")
    fill("two", good="3,0", same="", delimiter=";")
    status, output, messages = sgcp("ratings", "study", "one", "two", "--format", "json")
    report = json.loads(output)
    assert report["means"] == pytest.approx({"ours": (29 * 3.5 + 3) / 30, "theirs": (29 * 2 + 3) / 30})
    assert (status, report["ratings"], report["exact_agreement"]) == (0, {"ours": 59, "theirs": 59}, 0.5)
    assert "two: 1 of 59 outputs are not rated" in messages
    assert "alpha (interval): undefined" in sgcp("ratings", "study", "one")[1]


def test_alpha_by_its_definition():
    outputs = [[1, 2], [3, 3, 4], [4, 4], [1, 3, 2]]
    values = [value for given in outputs for value in given]
    within = sum((a - b) ** 2 / (len(given) - 1) for given in outputs for a in given for b in given)
    between = sum((a - b) ** 2 for a in values for b in values) / (len(values) - 1)
    assert _agreement(outputs).alpha == pytest.approx(1 - within / between)
    assert _agreement([[2, 2], [2, 2]]) == (None, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["study", "bad"], "the rating is '2.5'"),
        (["study", "study/sheet.csv"], "has no ratings"),
        (["study", "one", "./one"], "named twice"),
        (["study", "src"], "lacks the columns"),
        (["other", "one"], "is not in this study"),
    ],
)
def test_mistakes(sgcp, write, fill, arguments, message):
    fill("one")
    fill("bad", same="2.5")
    write("other", "--items", 3)
    status, output, messages = sgcp("ratings", *arguments)
    assert (status, output) == (2, "") and message in messages

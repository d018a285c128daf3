"""The panel's files, and the way from outputs to labels."""

import runpy
from collections import Counter

from tests.conftest import FIXTURES

BENCHMARKS = FIXTURES.parents[1] / "benchmarks"
LABELS = runpy.run_path(str(BENCHMARKS / "labels.py"))
LabelFile = LABELS["LabelFile"]
Labelled = LABELS["Labelled"]


def test_each_split_has_a_hundred_different_sentences_of_each_kind():
    rows = [line.split("\t") for line in (BENCHMARKS / "panel/sentences.tsv").read_text().splitlines()[1:]]
    assert list(Counter((split, kind) for split, kind, *_ in rows).values()) == [100] * 6
    assert len({digest for *_, digest in rows}) == 600


def test_labels_pass_through_a_blind_sheet_into_a_file_without_the_sources_words(tmp_path):
    sentences = {"corpus:7": "Anna left the keys."}
    outputs = ["The keys were left by Anna.", "Anna left keys the."]
    labels = LabelFile(tmp_path / "labels.tsv", sentences)
    labels.add(Labelled(sentences["corpus:7"], output, "some-model") for output in outputs)
    assert labels.write_sheet(tmp_path / "sheet.txt") == 2
    sheet = (tmp_path / "sheet.txt").read_text()
    assert "some-model" not in sheet

    numbers = {text: number for number, text in (line.split("\t") for line in sheet.splitlines())}
    (tmp_path / "answers.txt").write_text(f"{numbers[outputs[0]]} yyr\n{numbers[outputs[1]]} n?w\n")
    labels.take_answers(tmp_path / "sheet.txt", tmp_path / "answers.txt")
    labels.save()
    assert "keys" not in (tmp_path / "labels.tsv").read_text()
    rows = LabelFile(tmp_path / "labels.tsv", sentences).rows.values()
    assert {row.output: (row.is_good, row.is_bad) for row in rows} == {
        outputs[0]: (True, False),
        outputs[1]: (False, True),
    }

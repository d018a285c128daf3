"""Offsets, tags and markup from a file to its output."""

import csv
import json
import re

import pyarrow
import pyarrow.parquet
import pytest
from ruamel.yaml import YAML

from sgcp_jax import augment
from tests.augmentation.test_augment import Reverser
from tests.conftest import FIXTURES

TABLES = FIXTURES / "tables"


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def families(path):
    """Returns each new row of a JSON Lines file with its source."""
    rows = json_lines(path)
    sources = [row for row in rows if "paraphrase_of" not in row]
    pairs = [(sources[row["paraphrase_of"] - 1], row) for row in rows if "paraphrase_of" in row]
    assert pairs
    return pairs


def test_offsets_point_at_the_same_words(augmented, shipped, caplog):
    def entities(row):
        return [(row["text"][start:end], label) for start, end, label in row["entities"]]

    pairs = families(augmented(TABLES / "spans.jsonl", "b.jsonl", spans_column="entities", n=2, model=shipped))
    assert all(entities(new) == entities(source) for source, new in pairs)
    assert any(new["entities"] != source["entities"] for source, new in pairs) and caplog.messages == []


def test_an_answer_start_follows_its_answer(sgcp, tmp_path):
    options = ["--column=context", "--spans-column=answers", "--out", tmp_path / "b.jsonl"]
    assert sgcp("augment", TABLES / "qa-offsets.jsonl", *options)[0] == 0
    for source, new in families(tmp_path / "b.jsonl"):
        [answer] = source["answers"]["text"]
        assert new["context"] != source["context"] and new["answers"]["text"] == [answer]
        assert new["context"].startswith(answer, *new["answers"]["answer_start"])


def test_each_token_has_its_tag(augmented, shipped):
    output = augmented(TABLES / "token-tags.jsonl", "b.jsonl", column="tokens", tags_column="tags", n=2, model=shipped)
    for source, new in families(output):
        tagged = {token: tag for token, tag in zip(new["tokens"], new["tags"], strict=True) if tag != "O"}
        assert tagged == {"Ana": "B-PER", "Lisbon": "B-LOC"} and new["tokens"] != source["tokens"]


def test_rasas_entities_stay_in_a_table(augmented, shipped):
    output = augmented(TABLES / "annotated-intents.csv", "b.csv", n=2, model=shipped)
    rows = list(csv.DictReader(output.read_text().splitlines()))
    entities = {row["intent"]: sorted(re.findall(r"\[.*?\]\(.*?\)", row["text"])) for row in reversed(rows)}
    assert len(rows) > 2
    assert all(sorted(re.findall(r"\[.*?\]\(.*?\)", row["text"])) == entities[row["intent"]] for row in rows)


def test_rasas_entities_stay_in_its_yaml(augmented, shipped):
    booking, _, synonym = YAML().load(augmented(TABLES / "nlu.yml", "b.yml", column=None, n=2, model=shipped))["nlu"]
    entities = ("[the corner bistro](restaurant)", '[window seat]{"entity": "seat", "value": "window"}')
    examples = booking["examples"].splitlines()
    assert len(examples) > 2 and all(any(entity in example for entity in entities) for example in examples)
    assert synonym == {"synonym": "window", "examples": "- window seat\n"}


@pytest.mark.parametrize(
    ("name", "column", "warning"),
    [
        ("spans.jsonl", "text", "'entities' .* --spans-column"),
        ("qa-offsets.jsonl", "context", "'answers' .* --spans-column"),
        ("token-tags.jsonl", "tokens", "'tags' .* --tags-column"),
    ],
)
def test_without_the_option_one_warning_names_it(augmented, caplog, name, column, warning):
    augmented(TABLES / name, "b.jsonl", column=column)
    [message] = caplog.messages
    assert re.search(warning, message)


def test_plain_numbers_that_are_named_as_offsets(augmented, tmp_path, caplog):
    (tmp_path / "a.csv").write_text("text,start,spanEnd,start_time,end,n\n to Faro,4,8,3,2024,3\n")
    augmented("a.csv", "b.csv")
    assert [message.split("'")[1] for message in caplog.messages] == ["start", "spanEnd"]
    (tmp_path / "a.csv").write_text("text,start,end\n to Faro,4,8\n")
    assert augmented("a.csv", "c.csv", spans_column=["start", "end"]).read_text().endswith("\nFaro to ,0,4,1\n")


def test_what_loses_a_span_is_counted_and_a_row_that_does_not_fit_is_copied(augmented, tmp_path, caplog):
    rows = [("to Faro", [3, 7]), ("to New York", [3, 11]), ("to Faro", [3, 99]), ("Faro =1", [0, 4])]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "at"), *((text, json.dumps([[*span, "LOC"]])) for text, span in rows)])
    model = Reverser()
    counts = augment(tmp_path / "a.csv", column="text", spans_column="at", out=tmp_path / "b.csv", model=model)
    assert (counts["added"], counts["lost_span"], counts["unreadable"]) == (1, 2, 1)
    assert model.kept == [["Faro"], ["New York"], [], ["Faro"]]
    assert 'Faro to,"[[0, 4, ""LOC""]]",1' in (tmp_path / "b.csv").read_text()
    [message] = caplog.messages
    assert message.startswith("line 4 is copied without paraphrases: 'at' has a span from 3 to 99")


def test_parquet_keeps_the_types_of_offsets_and_tags(augmented, tmp_path):
    span_type = pyarrow.struct({"text": pyarrow.list_(pyarrow.string()), "start": pyarrow.list_(pyarrow.int32())})
    columns = {
        "text": [["to", "Faro"]],
        "tags": pyarrow.array([[0, 5]], pyarrow.list_(pyarrow.int8())),
        "answers": pyarrow.array([{"text": ["Faro"], "start": [1]}], span_type),
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
    table = pyarrow.parquet.read_table(augmented("a.parquet", "b.parquet", tags_column="tags", spans_column="answers"))
    assert list(table.to_pylist()[1].values()) == [["Faro", "to"], [5, 0], {"text": ["Faro"], "start": [0]}, 1]
    assert table.schema.types[:3] == pyarrow.table(columns).schema.types


@pytest.mark.parametrize(("company", "outside"), [(0, 4), (4, 0), (0.0, 4.0), ("0", "4"), ("ORG", "O")])
@pytest.mark.parametrize("stop", [["."], []])
def test_the_outside_tag_is_the_whole_columns(shipped, caplog, company, outside, stop):
    def tags(tokens):
        return [company if token in ("Google", "YouTube") else outside for token in tokens]

    texts = ["Google acquired YouTube", "The chef cooked the fish", "Google YouTube Google YouTube"]
    rows = [{"tokens": text.split() + stop, "tags": tags(text.split() + stop)} for text in texts]
    rows = augment(rows, column="tokens", tags_column="tags", template="passive", model=shipped)
    assert {1, 2} <= {row["paraphrase_of"] for row in rows} and caplog.messages == []
    assert all(repr(row["tags"]) == repr(tags(row["tokens"])) for row in rows)


def test_a_column_of_parts_of_speech_is_refused_in_every_row(caplog):
    rows = [("the cat saw a dog .", [8, 0, 16, 8, 0, 1]), ("we left it .", [11, 16, 11, 1]), ("dog food", [0, 0])]
    rows = [{"text": text, "tags": tags} for text, tags in rows]
    assert len(augment(rows, column="text", tags_column="tags", model=Reverser())) == 3
    assert ["label every word" in message for message in caplog.messages] == [True] * 3

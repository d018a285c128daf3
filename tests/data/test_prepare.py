import json
import tracemalloc

import pytest
import tensorflow_datasets as tfds

from sgcp_jax import InputError
from sgcp_jax.cli import prepare as command
from sgcp_jax.data import parses, prepared, splits
from sgcp_jax.data.corpora import columns
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.sample import sample
from sgcp_jax.text import files
from tests.stand_ins import FlatParser

ROWS = [(f"How is item {number}?", f"Is thing {number % 7} well?") for number in range(40)]


@pytest.fixture
def prepare(sgcp, tmp_path, monkeypatch):
    def run(out, *options, rows=ROWS, parser=None):
        monkeypatch.setattr(command, "open_parser", lambda name: parser or FlatParser())
        (tmp_path / "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in [("source", "target"), *rows]))
        return sgcp("prepare", tmp_path / "pairs.tsv", "--out", tmp_path / out, *options)

    return run


def sources(folder, split):
    return [pair.source.text for pair in PreparedData(folder).pairs(split)]


def test_the_output_is_a_tfds_data_set_with_a_vocabulary(prepare, tmp_path):
    status, output, messages = prepare("data")
    assert (status, output) == (0, "")
    assert "36 train, 2 val, 2 test" in messages
    builder = tfds.builder_from_directory(tmp_path / "data/sgcp_pairs/1.0.0")
    assert builder.info.file_format.value == "array_record"
    record = builder.as_data_source("train")[0]
    assert record["source_parse"].decode().startswith("(ROOT (S (NN How) (NN is) (NN item)")
    data = PreparedData(tmp_path / "data")
    assert data.subwords.split("Item") == ("▁item",)
    assert data.cased


def test_splits_are_drawn_by_seed_and_do_not_leak(prepare, tmp_path):
    rows = ROWS + [row[::-1] for row in ROWS]
    for out, seed in [("a", 1), ("b", 1), ("c", 2)]:
        prepare(out, "--val", 5, "--test", 3, "--seed", seed, rows=rows)
    assert sources(tmp_path / "a", "val") == sources(tmp_path / "b", "val") != sources(tmp_path / "c", "val")
    data = PreparedData(tmp_path / "a")
    train, val, test = ([frozenset(pair[:2]) for pair in data.pairs(split)] for split in ("train", "val", "test"))
    assert (len(train), len(val), len(test)) == (64, 5, 3)
    assert len({*train, *val, *test}) == len(set(train)) + 8


def test_a_given_split_and_an_empty_one(prepare, tmp_path):
    (tmp_path / "val.csv").write_text("source,target\nIs it so?,It is so?\n")
    assert prepare("data", "--val", tmp_path / "val.csv", "--test", 0)[0] == 0
    assert (sources(tmp_path / "data", "val"), sources(tmp_path / "data", "test")) == (["Is it so ?"], [])


def test_a_tilde_after_an_equals_sign_is_the_home_folder(prepare, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "held").mkdir()
    for name in ("src", "tgt"):
        (tmp_path / f"held/{name}.txt").write_text(f"the {name}\n")
    prepare("unused", "--out=~/data", "--val=~/pairs.tsv", "--test=~/held")
    assert sources(tmp_path / "data", "test") == ["the src"]
    assert len(sources(tmp_path / "data", "val")) == len(ROWS)


def test_rows_left_out_are_counted_and_written(prepare, tmp_path):
    messages = prepare("data", rows=[ROWS[0], ("long " * 61, "b"), ("a", "such gibberish")])[2]
    assert "left out 2 rows (1 too long, 1 unparsable)" in messages
    records = [json.loads(line) for line in (tmp_path / "data/left-out.jsonl").read_text().splitlines()]
    assert [(r["line"], r["reason"], r["target"]) for r in records] == [
        (3, "too long", "b"),
        (4, "unparsable", "such gibberish"),
    ]


def test_each_sentence_is_parsed_once_even_across_an_interruption(prepare, tmp_path, monkeypatch):
    monkeypatch.setattr(parses, "_CHUNK", 10)
    first, second = FlatParser(calls_before_interrupt=2), FlatParser()
    assert prepare("data", parser=first)[0] == 130
    with pytest.raises(InputError, match="not a whole prepared data set"):
        PreparedData(tmp_path / "data")
    assert "20 of 47 sentences are already parsed" in prepare("data", parser=second)[2]
    assert len(first.seen + second.seen) == len({*first.seen, *second.seen}) == 47
    prepare("unbroken")
    assert PreparedData(tmp_path / "data").fingerprint == PreparedData(tmp_path / "unbroken").fingerprint


def test_mistakes_are_refused_before_any_parsing(prepare, tmp_path):
    prepare("data")
    before = (tmp_path / "data/prepared.json").read_bytes()
    for out, options, rows, message in [
        ("data", [], ROWS[:9], "already holds"),
        (".", [], ROWS, "holds other files"),
        ("pairs.tsv", [], ROWS, "is a file"),
        ("new", ["--val", 38], ROWS, "leaves none to train on"),
        ("new", ["--test", "absent.tsv"], ROWS, "absent.tsv: No such file"),
        ("new", ["--max-words", 2], ROWS, "no usable row (40 too long)"),
        ("new", [], [], "has no rows"),
    ]:
        status, _, messages = prepare(out, *options, rows=rows, parser=FlatParser(calls_before_interrupt=0))
        assert status == 2 and message in messages
    assert (tmp_path / "data/prepared.json").read_bytes() == before
    assert not (tmp_path / "new").exists()


def test_rows_left_out_are_sorted_across_splits(prepare, tmp_path):
    (tmp_path / "a.tsv").write_text("source\ttarget\tlabel\na b\tc d\t1\ne f\tg h\t0\n")
    prepare("data", "--val", tmp_path / "a.tsv", "--test", 39, rows=[*ROWS, ("a", ""), *ROWS, ("b", "")])
    records = [json.loads(line) for line in (tmp_path / "data/left-out.jsonl").read_text().splitlines()]
    places = [(record["file"], record["line"]) for record in records]
    assert places == sorted(places) and len(places) == 42


def test_pairs_are_read_in_order_across_shards(prepare, tmp_path, monkeypatch):
    monkeypatch.setattr(prepared, "_PAIRS_PER_SHARD", 7)
    prepare("data", "--val", 0, "--test", 0)
    assert sources(tmp_path / "data", "train") == [source.replace("?", " ?") for source, _ in ROWS]


def test_a_sample_ignores_order_and_repeats():
    texts = [str(number) for number in range(200)]
    everything = sample(texts * 2, 200, seed=0)
    assert list(everything) == texts
    least = set(sorted(texts, key=everything.get)[:20])
    assert set(sample(texts, 20, seed=0)) == set(sample(texts[::-1] * 2, 20, seed=0)) == least


def test_memory_does_not_grow_with_the_corpus(sgcp, tmp_path, monkeypatch):
    class ForgetfulParser(FlatParser):
        def parse(self, sentences):
            self.seen.clear()
            return super().parse(sentences)

    monkeypatch.setattr(command, "open_parser", lambda name: ForgetfulParser())
    monkeypatch.setattr(files, "_BLOCK", 4096)
    limits = [(parses, "_CHUNK"), (columns, "_SAMPLE_ROWS"), (prepared, "_MOST_SENTENCES")]
    for module, name in limits:
        monkeypatch.setattr(module, name, 50)
    monkeypatch.setattr(splits, "_MOST_DRAWN", 2)
    peaks = []
    for run, count in enumerate([60, 60, 400]):  # The first run imports what the others need.
        rows = (
            f"{'a' * 2000} {number}\t{'b' * 2000} {number if number % 2 else 'gibberish'}\n" for number in range(count)
        )
        (tmp_path / "pairs.tsv").write_text("".join(rows))
        tracemalloc.start()
        assert sgcp("prepare", tmp_path / "pairs.tsv", "--out", tmp_path / str(run), "--tokenized")[0] == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 400_000  # The further rows hold 1,360,000 characters.


def test_mined_triples_are_in_the_records_and_in_aligned_files(prepare, tmp_path):
    (tmp_path / "test.csv").write_text("source,target\nIs it so?,It is so?\nHow so?,a b c d e f g h i j k l\n")
    status, _, messages = prepare("data", "--val", 5, "--test", tmp_path / "test.csv", "--mine-exemplars")
    assert status == 0 and "1 test pairs have no fitting exemplar" in messages
    data = PreparedData(tmp_path / "data")
    assert len(list(data.pairs("test"))) == 2
    assert {pair.exemplar.text for pair in data.pairs("train")} == {""}
    for split, count in {"val": 5, "test": 1}.items():
        names = ("src.txt", "ref.txt", "tgt.txt", "exemplar.trees")
        rows = list(zip(*(files.TextFile(tmp_path / "data" / split / name) for name in names), strict=True))
        texts = [tuple(sentence.text for sentence in pair) for pair in data.pairs(split)]
        assert len(rows) == count
        assert [row[:3] for row in rows] == texts[:count]
        assert all(tree == f"(ROOT (S{' (NN)' * len(text.split())}))" for *_, text, tree in rows)
    assert "there are 0" in prepare("none", "--val", 0, "--test", 0, "--mine-exemplars")[2]

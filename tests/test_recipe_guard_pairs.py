"""The guard again, for the recipes of the shipped paraphraser's pairs and of the small judge's tables."""

from types import SimpleNamespace

import bart_judged
import corpora
import judge_examples
import pairs
import parsed_pairs
import pytest
import ruled
import scoring
import small_judge_examples
import taught
import written

from tests.stand_ins import FlatParser
from tests.test_recipe_guard import (
    EVERY_SPELLING,
    FREE,
    HELD_OUT,
    PLAIN,
    TRAINING,
    markers_in,
    respelt,
    write_corpus,
    write_held_out,
)

PARTNER = PLAIN.format(FREE[0])
OUTPUTS = ("taught.tsv", "ruled.tsv", "sgcp/faithful-train.tsv", "sgcp/loose-train.tsv", "judge/distilled.tsv")


def with_partner(sentences):
    return [(sentence, PARTNER) for sentence in sentences]


@pytest.fixture
def run_recipes(tmp_path, monkeypatch):
    """A function that runs the recipes on corpora that all hold these sentences, with models that write PARTNER."""
    data = tmp_path / "data"
    runs = tmp_path / "runs"
    runs.mkdir()
    monkeypatch.setattr(written, "FOLDER", tmp_path / "written")
    monkeypatch.setattr(judge_examples, "LABELLED_OUTPUTS", tmp_path / "outputs.tsv")
    monkeypatch.setattr(scoring, "scores", lambda pairs, runs, name: dict.fromkeys(pairs, 1.0))
    monkeypatch.setattr(bart_judged, "is_worth_judging", lambda pair: True)
    monkeypatch.setattr(ruled, "_rewritten", lambda sentences: {"rule": with_partner(sentences)})
    monkeypatch.setattr(taught.registry, "load", lambda name, role: None)
    monkeypatch.setattr(taught, "_outputs", lambda sentences, teacher: with_partner(sentences))
    monkeypatch.setattr(small_judge_examples, "_outputs", lambda model, sentences, most: with_partner(sentences))
    for recipe in (parsed_pairs, small_judge_examples):
        monkeypatch.setattr(recipe, "open_parser", lambda name=None: FlatParser())
    monkeypatch.setattr(small_judge_examples.Damager, "damaged", lambda damager, parse: None)
    monkeypatch.setattr(pairs, "PreparedData", lambda folder: SimpleNamespace(pairs=lambda split: []))
    monkeypatch.setattr(pairs, "prepare_modes", lambda out: None)
    for recipe in (taught, pairs, small_judge_examples):  # These two change the whole process.
        monkeypatch.setattr(recipe, "reuse_freed_memory", lambda: None)
        monkeypatch.setattr(recipe, "keep_compilations", lambda: None)

    def run(held_sentences):
        sentences = [*held_sentences, *(PLAIN.format(marker) for marker in FREE)]
        for name, header in TRAINING.items():
            write_corpus(data / name, header, sentences)
        write_corpus(written.FOLDER / "sources.txt", "", sentences)
        labelled = [f"{sentence}\t{PARTNER}\trules\ty\ty\tr" for sentence in sentences]
        judge_examples.LABELLED_OUTPUTS.write_text(
            "\n".join(["source\toutput\tsystem\tgrammar\tmeaning\tshape", *labelled]), encoding="utf-8"
        )
        for recipe in (taught, ruled, pairs, small_judge_examples):
            recipe.write(data, runs)
        return {name: runs / name for name in (*OUTPUTS, "judge/spoilt.tsv")}

    return run


def test_no_held_out_sentence_reaches_any_table_in_any_spelling(tmp_path, run_recipes):
    markers = write_held_out(tmp_path / "data")
    for name, path in run_recipes(respelt(markers, HELD_OUT, EVERY_SPELLING)).items():
        assert markers_in(path, "held") == set(), name
        assert len(markers_in(path, "free")) >= 3, name


def test_without_the_guard_every_held_out_sentence_reaches_every_table(tmp_path, run_recipes, monkeypatch):
    monkeypatch.setattr(corpora.Guard, "__contains__", lambda guard, sentence: False)
    markers = write_held_out(tmp_path / "data")
    for name, path in run_recipes(respelt(markers, HELD_OUT, [PLAIN])).items():
        assert markers_in(path, "held") == set().union(*markers.values()), name

"""Folders written in each format version still open, and broken ones are refused."""

import json
import re
import shutil

import huggingface_hub.constants
import pytest

from sgcp_jax import InputError, Paraphraser, check, train
from sgcp_jax.contracts import Search, Sentence
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.models import registry
from sgcp_jax.parsers import open_amr_parser, open_expander, open_parser
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.named import NAMED, read_template
from sgcp_jax.syntax.tree import flat_parse
from sgcp_jax.text.tokens import tokenize
from tests.conftest import FIXTURES
from tests.stand_ins import best_draft

VERSION_1 = FIXTURES / "format-1"
RECORDED = json.loads((VERSION_1 / "others.json").read_text())


def assert_as_recorded(location):
    recorded = json.loads((VERSION_1 / "output.json").read_text())
    model = Paraphraser.load(location)
    assert model.paraphrase(recorded["source"], template=recorded["template"])[0].text == recorded["text"]
    draft = best_draft(model, " ".join(tokenize(recorded["source"])), recorded["template"])
    assert draft.log_probability == pytest.approx(recorded["score"], abs=1e-3)


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(VERSION_1 / "model", tmp_path / "model")


def test_data():
    data = PreparedData(VERSION_1 / "data")
    assert [len(list(data.pairs(split))) for split in ("train", "val", "test")] == [36, 2, 2]
    assert all(pair.target.parse.startswith("(ROOT (") for pair in data.pairs("train"))


def test_model():
    assert_as_recorded(VERSION_1 / "model")


def test_a_model_without_a_bank_tries_the_named_templates():
    [best] = Paraphraser.load(VERSION_1 / "model", judge="rules").paraphrase("The dog chased the cat.")
    assert read_tree(best.template) in map(read_template, NAMED)


def test_improved_model():
    source, template, words, score = RECORDED["improved"]
    model = Paraphraser.load(VERSION_1 / "improved")
    draft = best_draft(model, source, template)
    assert (draft.words, draft.log_probability) == (words, pytest.approx(score, abs=1e-3))
    assert model._generator.traits.reranks and model._generator.traits.bank


def test_parser():
    sentence, parse = RECORDED["parser"]
    assert write_tree(open_parser(str(VERSION_1 / "parser")).parse([sentence.split()])[0]) == parse


def test_sentences_with_graphs():
    data = PreparedData(VERSION_1 / "sentences")
    assert data.has_graphs and ["/ chase-01" in row.source.graph for row in data.pairs("val")] == [True] * 4


def test_amrpg_and_its_parsers():
    source, graph, expansion, expansion_score, words, score = RECORDED["transformers"]
    parse = read_tree(source)
    assert open_amr_parser(VERSION_1 / "amr-parser").parse([parse]) == [graph]
    [found] = open_expander(VERSION_1 / "parse-generator").expand([(parse, parse.pruned(2).without_words())], 1)
    assert found == [(read_tree(expansion), pytest.approx(expansion_score, abs=1e-3))]
    generator = Paraphraser.load(VERSION_1 / "amrpg", amr_parser=VERSION_1 / "amr-parser")._generator
    [reading] = generator.read([Sentence(parse, parse.tokens(), phrases={})])
    [[draft]] = generator.generate([(reading, parse.without_words())], Search(beams=1))
    assert (draft.words, draft.log_probability) == (words, pytest.approx(score, abs=1e-3))


@pytest.mark.parametrize("kind", ["scpn", "cgen", "sivae"])
def test_the_baselines(kind):
    recorded = json.loads((VERSION_1 / "baselines.json").read_text())
    parse = read_tree(recorded["source"])
    exemplar = read_tree(recorded["exemplar"])
    generator = Paraphraser.load(VERSION_1 / kind, judge="rules")._generator
    [reading] = generator.read([Sentence(parse, parse.tokens(), phrases={})])
    template = exemplar if kind == "cgen" else exemplar.without_words()
    [[draft]] = generator.generate([(reading, template)], Search(beams=1))
    words, score = recorded[kind]
    assert (draft.words, draft.log_probability) == (words, pytest.approx(score, abs=1e-3))


def test_classifier():
    pairs, verdicts = RECORDED["classifier"]
    assert (
        registry.load(VERSION_1 / "classifier", "classifier").classes(pairs).tolist() == verdicts
        and len(set(verdicts)) == 2
    )


def test_small_judge():
    pairs, logits = json.loads((VERSION_1 / "small-judge.json").read_text())
    judge = registry.load(VERSION_1 / "small-judge", "judge", parser=open_parser(str(VERSION_1 / "parser")))
    evidence = judge.examiner.evidence(list(map(tuple, pairs)))
    assert [item.numbers["right"] for item in evidence] == pytest.approx(logits, abs=1e-3)


def test_models_on_backbones(monkeypatch):
    monkeypatch.setenv("SGCP_BACKBONES", str(FIXTURES / "encoders"))
    recorded = json.loads((VERSION_1 / "on-backbones.json").read_text())
    source, template, words, score = recorded["sgcp-bart"]
    generator = registry.load(VERSION_1 / "sgcp-bart", "generator")
    tokens = source.split()
    [reading] = generator.read([Sentence(flat_parse(len(tokens)).with_words(tokens), tokens, {})])
    [[draft, *_]] = generator.generate([(reading, read_tree(template))], Search())
    assert (draft.words, draft.log_probability) == (words, pytest.approx(score, abs=1e-3))
    sources, candidates, scores = recorded["judge"]
    verdicts = check(sources, candidates, judge=VERSION_1 / "judge")
    # Some of the evidence comes from the shipped parser's trees, which change when it is trained again.
    assert [verdict.score for verdict in verdicts] == pytest.approx(scores, abs=1e-3)


def test_rating_study(sgcp, tmp_path):
    header, *rows = (VERSION_1 / "study/sheet.csv").read_text(encoding="utf-8-sig").splitlines()
    (tmp_path / "filled.csv").write_text("\n".join([header, *(row + "14"["good" in row] for row in rows)]))
    status, output, _ = sgcp("ratings", VERSION_1 / "study", tmp_path / "filled.csv")
    assert status == 0 and re.search(r"ours +4\.00.*theirs +1\.00", output, re.DOTALL)


def test_checkpoint(tmp_path, sgcp, capsys):
    workdir = shutil.copytree(VERSION_1 / "run", tmp_path / "run")
    assert sgcp("export", workdir, "--out", tmp_path / "model")[0] == 0
    assert_as_recorded(tmp_path / "model")
    sizes = ["--config.model.embedding_size=8", "--config.model.hidden_size=8", "--config.train.steps=301"]
    assert train.main([f"--workdir={workdir}", f"--data={VERSION_1 / 'data'}", *sizes]) == 0
    assert "resumed from step 300" in capsys.readouterr().err
    assert json.loads((workdir / "run.json").read_text())["files"] == ["subwords.model", "templates.json"]


@pytest.mark.parametrize("change", ["model.look_ahead=True", "train.optimizer=muon"])
def test_a_run_refuses_a_later_setting_that_its_checkpoint_cannot_serve(tmp_path, capsys, change):
    workdir = shutil.copytree(VERSION_1 / "run", tmp_path / "run")
    flags = ["--config.data.buckets=(12, 24)", "--config.model.embedding_size=8", "--config.model.hidden_size=8"]
    assert train.main([f"--workdir={workdir}", "--data", str(VERSION_1 / "data"), *flags, f"--config.{change}"]) == 2
    assert f"{change.partition('=')[0].partition('.')[2]} was" in capsys.readouterr().err
    assert (workdir / "run.json").read_bytes() == (VERSION_1 / "run/run.json").read_bytes()


def test_a_later_version_is_refused(model):
    (model / "model.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        Paraphraser.load(model)


@pytest.mark.parametrize("pattern", ["model.json", "subwords.model", "weights/**/*"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:50])])
def test_a_damaged_model(model, pattern, damage):
    for path in [path for path in model.glob(pattern) if path.is_file()]:
        damage(path)
    with pytest.raises(InputError, match=r"damaged|not a whole"):
        Paraphraser.load(model)


def test_damaged_records(tmp_path):
    folder = shutil.copytree(VERSION_1 / "data", tmp_path / "data")
    next(folder.rglob("*train.array_record*")).write_bytes(b"broken")
    with pytest.raises(InputError, match="damaged"):
        list(PreparedData(folder).pairs("train"))


def test_a_hugging_face_id_from_the_hubs_cache(tmp_path, monkeypatch):
    repository, commit = tmp_path / "models--owner--name", "0" * 40
    shutil.copytree(VERSION_1 / "model", repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    assert_as_recorded("owner/name")
    with pytest.raises(InputError, match="owner/other is not a folder"):
        Paraphraser.load("owner/other")

"""SCPN, CGEN and SIVAE from a table of pairs to every command, at a tiny size."""

import csv
import itertools
import json
import shutil

import filelock
import jax
import numpy as np
import pytest

from sgcp_jax import InputError, Paraphraser, cli, train
from sgcp_jax.models import registry
from sgcp_jax.runtime.model_folder import UnverifiedExport, read_model
from sgcp_jax.training.checkpoints import read_weights
from sgcp_jax.training.optimizers import learning_rate
from sgcp_jax.training.settings import read_config
from tests.conftest import FIXTURES
from tests.training.runs import DATA, examples, finish, scalars, start, weights

NOUNS = ["dog", "cat", "boy", "girl", "king"]
ACTIVE = "(S (NP (DT) (NN)) (VP (VBD) (NP (DT) (NN))) (.))"
STEPS = 300
SHARED = [
    *("data.shapes=1", "model.embedding_size=24", "model.hidden_size=32", "train.batch_size=15", "train.dropout=0.05"),
    *("train.optimizer=adam", "train.learning_rate=1e-2", "train.warmup_steps=0"),
    *(f"train.steps={STEPS}", f"train.save_every={STEPS - 5}"),
]
SETTINGS = {
    "scpn": ["model.parse_hidden_size=16"],
    "cgen": [
        "model.encoder_size=32",
        "model.meaning_encoder_size=32",
        "model.codes=1",
        "model.meaning_size=16",
        "model.syntax_size=4",
    ],
    "sivae": ["model.tree_hidden_size=16", "model.latent_size=16", "train.kl_weight=0.3"],
}


def flags(kind, folder):
    settings = [f"--config.{setting}" for setting in [*SHARED, *SETTINGS[kind]]]
    return [f"--config={kind}_compact", *settings, f"--data={folder / 'data'}"]


def pairs():
    """Each pair of nouns comes in one order, since CGEN's mean of embeddings cannot tell the two apart."""
    for agent, patient in itertools.combinations(NOUNS, 2):
        for verb in ("chased", "called", "helped"):
            yield f"The {agent} {verb} the {patient}.", f"The {patient} was {verb} by the {agent}."


@pytest.fixture
def trained(shared_folder):
    """Gives a kind's folder, with its data, its run and its export. The first process to ask trains it."""

    def folder_of(kind):
        folder = shared_folder / kind
        with filelock.FileLock(shared_folder / f"{kind}.lock"):
            if not (folder / "model/model.json").exists():
                folder.mkdir(exist_ok=True)
                rows = ["source\ttarget", *map("\t".join, pairs())]
                (folder / "pairs.tsv").write_text("\n".join(rows))
                assert cli.main(["prepare", f"{folder}/pairs.tsv", f"--out={folder}/data", "--val=3", "--test=0"]) == 0
                assert train.main([*flags(kind, folder), f"--workdir={folder / 'run'}"]) == 0
                assert cli.main(["export", f"{folder}/run", f"--out={folder}/model", "--checkpoint=latest"]) == 0
        return folder

    return folder_of


@pytest.mark.parametrize("kind", SETTINGS)
def test_it_learns_and_works_in_paraphrase_augment_and_evaluate(kind, trained, tmp_path, sgcp):
    folder = trained(kind)
    losses = scalars(folder / "run")["val/loss"]
    assert losses[STEPS] < losses[0] / 3 and len(examples(folder / "run", STEPS)) == 3

    actives, passives = zip(*pairs(), strict=True)
    for name, lines in {"actives": actives, "passives": passives}.items():
        (tmp_path / name).write_text("\n".join(lines))
    model = ["--model", folder / "model", "--judge=rules"]
    status, written, _ = sgcp("paraphrase", "--input", tmp_path / "passives", "--like=The boy chased the king.", *model)
    assert status == 0 and all(len(line.split()) == 5 for line in written.splitlines())
    (tmp_path / "outputs").write_text(written)
    scoring = ["--references", tmp_path / "actives", "--metrics=rouge1", "--format=json"]
    assert json.loads(sgcp("evaluate", tmp_path / "outputs", *scoring)[1])["rouge1"] > 85

    (tmp_path / "in.csv").write_text(f"text,label\n{passives[0]},1\n")
    augmenting = ["--column=text", "--out", tmp_path / "out.csv", "--like=The boy chased the king."]
    assert sgcp("augment", tmp_path / "in.csv", *augmenting, *model, "--min-score=0")[0] == 0
    with (tmp_path / "out.csv").open() as table:
        assert [row["text"] for row in csv.DictReader(table)][:2] == [passives[0], written.splitlines()[0]]


@pytest.mark.parity
@pytest.mark.parametrize("kind", SETTINGS)
def test_a_run_resumes_on_four_devices_as_it_went_on_one(kind, trained, tmp_path):
    folder = trained(kind)
    copy = shutil.copytree(folder / "run", tmp_path / "run")
    shutil.rmtree(copy / f"checkpoints/latest/{STEPS}")
    shutil.rmtree(copy / "checkpoints/best")
    status, messages = finish(start(copy, flags(kind, folder), JAX_NUM_CPU_DEVICES="4"))
    assert status == 0 and f"resumed from step {STEPS - 5}" in messages and "on 4 cpu device(s)" in messages
    np.testing.assert_allclose(weights(copy), weights(folder / "run"), rtol=0, atol=2e-5)


def test_scpn_takes_a_whole_parse_or_expands_a_short_template(trained):
    model = Paraphraser.load(trained("scpn") / "model", judge="rules")
    [whole] = model.paraphrase("The king was chased by the dog.", template=ACTIVE)
    assert whole.text == "The dog chased the king."
    assert [span.text for span in whole.spans] == ["The", "dog", "chased", "the", "king", "."]

    [short] = model.paraphrase("The king was chased by the dog.", template="statement")
    assert short.template == "(ROOT (S (NP) (VP) (.)))" and {"dog", "king"} < set(short.text[:-1].split())
    with pytest.raises(InputError, match="61 leaves"):
        model.paraphrase("The dog chased the king.", template=f"(S {'(NN)' * 61})")
    assert "over the model's limit of 60" in model.paraphrase("the dog " * 40, template=ACTIVE).warnings[0]


def test_cgen_refuses_a_tree_and_proposes_exemplars_of_its_own(trained, sgcp, tmp_path):
    folder = trained("cgen") / "model"
    for template in (ACTIVE, "statement"):
        status, _, message = sgcp("paraphrase", "The dog chased the cat.", "--model", folder, "--template", template)
        assert status == 2 and "CGEN reads an exemplar's words" in message and "--like" in message
    (tmp_path / "sources").write_text("The dog chased the cat.\nThe boy called the girl.\n")
    (tmp_path / "trees").write_text(f"{ACTIVE}\nstatement\n")
    files = ["--input", tmp_path / "sources", "--templates", tmp_path / "trees"]
    status, output, message = sgcp("paraphrase", *files, "--model", folder, "--quiet")
    assert (status, output) == (2, "") and "CGEN reads an exemplar's words" in message

    model = Paraphraser.load(folder, judge="rules")
    with pytest.raises(InputError, match="the exemplar has 70 subword pieces"):
        model.paraphrase("The dog chased the cat.", like="the dog " * 35)
    [given] = model.paraphrase("The cat was chased by the dog.", like="The boy chased the king.")
    assert given.template == f"(ROOT {ACTIVE})"
    assert model.paraphrase("The dog chased the cat.")[0].text == "The cat was chased by the dog."


@pytest.mark.parametrize("kind", SETTINGS)
def test_fine_tuning_starts_from_the_export_and_sizes_must_fit_it(kind, trained):
    export = read_model(trained(kind) / "model")
    task = registry.KINDS[kind].make_task(read_config(f"{kind}_paper", []), [str(FIXTURES / "format-1/data")], export)
    assert task.init(None) is export.params and task.description.settings == export.description.settings

    registry.check_fit(UnverifiedExport(*export))
    export.description.settings["sizes"]["hidden_size"] += 1
    with pytest.raises(InputError, match="is damaged"):
        registry.check_fit(UnverifiedExport(*export))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config=scpn_compact"], "needs --data"),
        (["--config=cgen_compact", f"--data={FIXTURES / 'format-1/sentences'}"], "CGEN needs pairs"),
        (["--config=cgen_compact", DATA, "--config.data.max_length=1"], "longer than config.data.max_length"),
        (["--config=sivae_compact", DATA, "--config.data.max_length=1"], "longer than config.data.max_length"),
        (["--config=cgen_compact", DATA, "--config.model.codes=500"], "fewer codes"),
        (["--config=scpn_compact", DATA, "--config.model.mixing=sum"], "probabilities or logarithms"),
    ],
)
def test_bad_data_and_settings(tmp_path, capsys, arguments, message):
    assert train.main([f"--workdir={tmp_path}", *arguments]) == 2 and message in capsys.readouterr().err


def test_scpn_says_when_no_pair_has_two_shapes(tmp_path, sgcp, capsys):
    rows = [f"The {noun} chased the king.\tThe {noun} followed the king." for noun in NOUNS[:4]]
    (tmp_path / "pairs.tsv").write_text("\n".join(["source\ttarget", *rows]))
    assert sgcp("prepare", tmp_path / "pairs.tsv", "--out", tmp_path / "data", "--val=1", "--test=0")[0] == 0
    assert train.main([f"--workdir={tmp_path / 'run'}", "--config=scpn_compact", f"--data={tmp_path / 'data'}"]) == 2
    assert "pairs whose parses differ" in capsys.readouterr().err


def test_sivae_learns_from_single_sentences_and_from_several_folders():
    def examples_in(*names):
        folders = [str(FIXTURES / "format-1" / name) for name in names]
        config = read_config("sivae_compact", ["--config.train.batch_size=1"])
        return registry.KINDS["sivae"].make_task(config, folders, None).train.per_epoch

    assert 0 < examples_in("sentences") == examples_in("sentences", "data") - examples_in("data")


@pytest.mark.parametrize("kind", SETTINGS)
def test_the_published_sizes_make_a_network_with_a_loss(kind):
    config = read_config(f"{kind}_paper", [])
    task = registry.KINDS[kind].make_task(config, [str(FIXTURES / "format-1/data")], None)
    params = jax.eval_shape(task.init, jax.random.key(0))
    losses = jax.eval_shape(task.losses, params, task.train.at(0).arrays, None)
    assert losses["loss"].shape == (config.train.batch_size,)


def test_cgens_embeddings_of_meaning_learn_faster_by_their_factor(trained, tmp_path):
    """Adam's first step moves each weight that has a gradient by the learning rate."""
    folder = trained("cgen")
    one_step = ["--config.train.steps=1", "--config.train.decay_share=0", f"--init-from={folder / 'model'}"]
    assert train.main([*flags("cgen", folder), *one_step, f"--workdir={tmp_path}"]) == 0
    _, after = read_weights(tmp_path, "latest")
    moves = jax.tree.map(lambda new, old: np.abs(new - old).max(), after, read_model(folder / "model").params)
    assert max(jax.tree.leaves(moves.pop("vocab_of_meaning"))) == pytest.approx(8e-2, rel=0.01)
    assert max(jax.tree.leaves(moves)) == pytest.approx(1e-2, rel=0.01)


def test_sivaes_weight_rises_in_training_and_is_whole_in_validation():
    config = read_config("sivae_paper", ["--config.train.kl_warmup_steps=9"])
    task = registry.KINDS["sivae"].make_task(config, [str(FIXTURES / "format-1/data")], None)
    assert [task.train.at(step).arrays[-1][0] for step in (0, 4, 9, 50)] == pytest.approx([0.05, 0.25, 0.5, 0.5])
    assert task.val.at(0).arrays[-1][0] == 0.5


def test_scpns_published_rate_is_halved_each_epoch():
    rates = [learning_rate(read_config("scpn_paper", []).train, step) for step in (0, 2124, 2125, 4250)]
    assert rates == pytest.approx([5e-5, 5e-5, 2.5e-5, 1.25e-5])

"""From a file of sentences to a paraphraser, with the paper's architecture at a tiny size."""

import itertools

import numpy as np
import pytest

from sgcp_jax import Paraphraser, cli, train
from sgcp_jax.nn.frozen_t5 import FrozenT5
from sgcp_jax.runtime.model_folder import read_model
from tests.conftest import FIXTURES
from tests.training.runs import DATA

CONFIGS = FIXTURES.parents[1] / "configs"
NOUNS = ["dog", "cat", "boy", "girl", "king", "doctor", "horse"]
ACTIVE = "(S (NP (DT) (NN)) (VP (VBD) (NP (DT) (NN))) (.))"
TINY = [
    "model.hidden_size=16",
    "model.wide_size=16",
    "model.heads=2",
    "model.encoder_layers=1",
    "model.decoder_layers=1",
]
QUICK = ["data.shapes=1", "train.batch_size=16", "train.warmup_steps=0", "train.learning_rate=1e-2"]


def run(folder, name, config, *settings, flags=()):
    arguments = [f"--config={CONFIGS / config}", *(f"--config.{setting}" for setting in [*QUICK, *settings]), *flags]
    return train.main([*arguments, f"--workdir={folder / name}", f"--data={folder / 'data'}"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("amrpg")
    lines = (f"The {agent} chased the {patient}.\n" for agent, patient in itertools.permutations(NOUNS, 2))
    (folder / "sentences.txt").write_text("".join(lines))
    assert cli.main(["prepare", f"{folder}/sentences.txt", f"--out={folder}/data", "--val=4", "--test=0"]) == 0
    return folder


def test_the_papers_model_learns_is_exported_and_is_fine_tuned(folder, monkeypatch, sgcp):
    read, states = [], FrozenT5.states
    monkeypatch.setattr(FrozenT5, "states", lambda self, texts: read.extend(texts) or states(self, texts))
    settings = [f"model.pretrained={FIXTURES / 'encoders/t5'}", "model.syntax_layers=1", "train.node_masking=0.1"]
    assert run(folder, "paper", "amrpg_paper.py", *TINY, *settings, "train.steps=400") == 0
    assert 30 < len(read) <= 42 and read[0][:2] == ("(", "chase")
    assert len(set(read)) == len(read)  # Once each, in over a hundred epochs.
    assert sgcp("export", folder / "paper", "--out", folder / "model")[0] == 0
    assert "has no StableHLO decoder" in sgcp("export", folder / "paper", "--out", folder / "other", "--stablehlo")[2]

    [found] = Paraphraser.load(folder / "model").paraphrase("The king was chased by the dog.", template=ACTIVE)
    assert found.text == "The dog chased the king."

    flags = [f"--init-from={folder / 'model'}"]
    assert run(folder, "tuned", "amrpg_tune.py", "train.steps=1", "train.learning_rate=1e-6", flags=flags) == 0
    assert sgcp("export", folder / "tuned", "--out", folder / "tuned-model")[0] == 0
    before, old, _ = read_model(folder / "model")
    after, new, _ = read_model(folder / "tuned-model")
    assert after.files == before.files and after.settings["reader"] == before.settings["reader"]
    np.testing.assert_allclose(new["tokens"]["embedding"], old["tokens"]["embedding"], atol=1e-4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["model.semantics=bag"], "withholds"),
        (["model.semantics=tree"], "graph or graph+words or bag or sentence"),
        (["model.heads=7"], "multiple of"),
        (["model.pretrained=", "data.max_graph=3"], "every training sentence is over a limit"),
    ],
)
def test_bad_settings(folder, capsys, settings, message):
    assert run(folder, "refused", "amrpg_paper.py", *settings) == 2 and message in capsys.readouterr().err


def test_each_model_says_what_data_it_needs(folder, capsys):
    assert train.main([f"--workdir={folder / 'refused'}", f"--data={folder / 'data'}"]) == 2
    assert train.main([f"--workdir={folder / 'refused'}", f"--config={CONFIGS / 'amrpg_compact.py'}", DATA]) == 2
    messages = capsys.readouterr().err
    assert "SGCP needs pairs" in messages and "no AMR graphs" in messages

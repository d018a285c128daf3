"""A model that the package has never heard of trains, exports and paraphrases by registering itself."""

import json
import shutil
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import optax
import pytest

from sgcp_jax import InputError, Paraphraser, train
from sgcp_jax.contracts import Abilities, Draft, ModelKind, Task, Traits
from sgcp_jax.data.batches import Batches
from sgcp_jax.data.store import Record, Store
from sgcp_jax.models import registry
from sgcp_jax.runtime.model_folder import Description
from sgcp_jax.runtime.run_config import base_config
from tests.conftest import FIXTURES


class Synonyms(ModelKind):
    """Learns which word replaces each word, from lines of two words."""

    role = "generator"

    def default_config(self):
        config = base_config("synonyms")
        config.train.steps = 30
        config.train.warmup_steps = 0
        config.train.learning_rate = 0.3
        return config

    def make_task(self, config, data, start):
        lines = Path(data[0]).read_text().splitlines()
        pairs = [line.split() for line in lines]
        words = sorted({word for pair in pairs for word in pair})
        records = [Record([np.array([words.index(word) for word in pair])], [1]) for pair in pairs]
        store = Store(repr(pairs), lambda: records)
        batches = Batches.for_run(store, lambda rows, shape, draws: np.concatenate(rows), [], config)

        def init(key):
            return {"logits": jnp.eye(len(words))}

        def losses(params, ids, keys):
            return {"loss": optax.softmax_cross_entropy_with_integer_labels(params["logits"][ids[:, 0]], ids[:, 1])}

        return Task(Description(config.kind, {"words": words}, {}), repr(pairs), batches, None, init, losses)

    def load(self, export, **collaborators):
        return Replacer(export.description.settings["words"], export.params["logits"])


class Replacer:
    identity = "synonyms"
    abilities = Abilities()
    traits = Traits(max_leaves=20, least_height=1, greatest_height=9, cased=False, reranks=False)

    def __init__(self, words, logits):
        self._replacements = {word: words[row.argmax()] for word, row in zip(words, logits, strict=True)}

    def takes_placeholders(self, template):
        return True

    def check_template(self, template):
        pass

    def check_source(self, words):
        pass

    def read(self, sentences):
        return [sentence.parse.tokens() for sentence in sentences]

    def generate(self, requests, search):
        outputs = [[self._replacements.get(word, word) for word in words] for words, _ in requests]
        return [[Draft(words, [0] * len(words), 0.0, True)] for words in outputs]


CONFIG_FILE = """
from sgcp_jax.models import registry
get_config = registry.KINDS["synonyms"].default_config
"""


@pytest.fixture
def registered():
    registry.register("synonyms", Synonyms())
    yield
    del registry.KINDS["synonyms"]


def test_a_new_model_trains_exports_and_paraphrases(registered, tmp_path, sgcp):
    (tmp_path / "config.py").write_text(CONFIG_FILE)
    (tmp_path / "pairs").write_text("big large\nbought purchased\n")
    assert train.main([f"--config={tmp_path}/config.py", f"--data={tmp_path}/pairs", f"--workdir={tmp_path}/run"]) == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0

    text = "Yesterday Anna bought a big house in Rome."
    expected = "Yesterday Anna purchased a large house in Rome."
    assert Paraphraser.load(tmp_path / "model", judge="rules").paraphrase(text)[0].text == expected
    assert sgcp("paraphrase", text, "--model", tmp_path / "model", "--template=statement")[:2] == (0, f"{expected}\n")
    assert "Give a parser" in sgcp("parse", text, "--parser", tmp_path / "model")[2]
    assert "no StableHLO decoder" in sgcp("export", tmp_path / "run", "--out", tmp_path / "other", "--stablehlo")[2]


def test_a_kind_is_registered_once():
    with pytest.raises(ValueError, match="already registered"):
        registry.register("sgcp", Synonyms())


@pytest.mark.parametrize("kind", ["of-a-later-release", ["sgcp"]])
def test_an_export_of_an_unknown_kind_is_refused(tmp_path, kind):
    manifest = shutil.copytree(FIXTURES / "format-1/model", tmp_path / "model") / "model.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "kind": kind}))
    with pytest.raises(InputError, match=r"unknown kind.*Upgrade"):
        Paraphraser.load(tmp_path / "model")


def test_each_kinds_config_names_that_kind():
    assert [kind.default_config().kind for kind in registry.KINDS.values()] == list(registry.KINDS)

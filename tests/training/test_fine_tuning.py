"""A fine-tuned model inherits all that it needs to work as its parent did."""

import json
import shutil

import pytest

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.models import registry
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training import defaults
from sgcp_jax.training.settings import inherit, read_config
from tests.conftest import FIXTURES
from tests.training.runs import DATA

STEERING = {"piece_bonus": 1.0, "repeat_penalty": 1.0, "keep_bonus": 3.0, "rerank": True}


def test_the_shipped_model_tuned_with_the_default_config_writes_what_it_did(tmp_path, run, sgcp, shipped):
    flags = ["--config.train.steps=1", "--config.train.learning_rate=1e-9", "--config.train.batch_size=4"]
    status, messages = run(tmp_path / "run", DATA, "--init-from=sgcp", *flags)
    assert status == 0 and "search.rerank=True" in messages
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model")[0] == 0
    assert read_model(tmp_path / "model").description.settings == read_model("sgcp").description.settings

    # The corpus has no sentence like this one, so its templates must come from the shipped bank.
    text = "How can Ngozi Adeyemi renew the B-52 licence?"
    tuned = Paraphraser.load(tmp_path / "model").paraphrase(text)
    assert tuned[0].text == shipped.paraphrase(text)[0].text
    assert "Ngozi Adeyemi" in tuned[0].text and "B-52" in tuned[0].text


def test_a_flag_or_a_changed_setting_stands():
    flags = ["--config.data.masked=0", "--noconfig.search.rerank", "--config.search.piece_bonus", "0"]
    config = read_config(None, flags)
    config.search.keep_bonus = 2.0  # As a config file would set it.
    inherit(config, read_model("sgcp"), flags)
    assert config.data.masked == 0
    assert config.search.to_dict() == {"piece_bonus": 0, "repeat_penalty": 1, "keep_bonus": 2, "rerank": False}


@pytest.mark.parametrize(("stored", "expected"), [(90, 90), (20, 60)])
def test_a_limit_is_inherited_only_if_it_was_raised(stored, expected):
    export = read_model(FIXTURES / "format-1/model")
    export.description.settings["max_length"] = stored
    config = defaults.get_config()
    inherit(config, export, [])
    assert (config.data.max_length, config.data.masked, config.search.rerank) == (expected, 0, False)


@pytest.mark.parametrize("steering", [{"unknown": 1}, [1], {"rerank": "yes"}])
def test_damaged_settings_are_reported(steering):
    export = read_model(FIXTURES / "format-1/model")
    export.description.settings["steering"] = steering
    with pytest.raises(InputError, match="is damaged"):
        inherit(defaults.get_config(), export, [])


def test_amrpg_keeps_its_search_its_limits_and_the_case_of_its_trees():
    export = read_model("amrpg")
    export.description.settings["reader"]["max_words"] = 55
    export.description.settings["steering"]["temperature"] = 0.8
    config = defaults.amrpg_config()
    inherit(config, export, [])
    task = registry.KINDS["amrpg"].make_task(config, [str(FIXTURES / "format-1/sentences")], export)  # It is cased.
    assert json.loads(json.dumps(task.description.settings)) == export.description.settings


def test_a_model_of_another_kind_is_refused(tmp_path, run):
    status, messages = run(tmp_path / "run", DATA, "--init-from=amrpg")
    assert status == 2 and "the kind 'amrpg', and the config is for 'sgcp'" in messages


def test_a_run_that_began_without_inheriting_resumes_and_inherits(tmp_path, run):
    workdir = shutil.copytree(FIXTURES / "format-1/tuned-run", tmp_path / "run")
    assert json.loads((workdir / "run.json").read_text())["settings"]["steering"] is None
    status, messages = run(workdir, DATA, f"--init-from={FIXTURES / 'format-1/improved'}", "--config.train.steps=3")
    assert status == 0 and "resumed from step 2" in messages
    settings = json.loads((workdir / "run.json").read_text())["settings"]
    assert (settings["steering"], settings["config"]["placeholders"]) == (STEERING, True)

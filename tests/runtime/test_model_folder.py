"""An export that is altered, cut short or made of several models' parts is refused with one message."""

import json
import shutil
import subprocess
import sys

import jax
import numpy as np
import pytest

from sgcp_jax import InputError, Paraphraser, train
from sgcp_jax.models import registry
from sgcp_jax.runtime.hub import find_model
from sgcp_jax.runtime.model_folder import UnverifiedExport, read_model, write_model
from sgcp_jax.runtime.weights import save_arrays
from tests.conftest import FIXTURES

OLD = FIXTURES / "format-1"
NEW = FIXTURES / "format-1-checksums"
SHIPPED = find_model("sgcp").parent
EVERY_KIND = ["model", "sgcp-bart", "amrpg", "parser", "amr-parser", "parse-generator", "classifier", "judge"]
EVERY_KIND += ["small-judge"]


@pytest.fixture
def copy(tmp_path):
    return lambda folder: shutil.copytree(folder, tmp_path / "copy")


@pytest.fixture(autouse=True)
def _tiny_backbones(monkeypatch):
    monkeypatch.setenv("SGCP_BACKBONES", str(FIXTURES / "encoders"))


def load(folder):
    export = read_model(folder)
    role = registry.kind_of(export).role
    collaborators = {"generator": {"graph_parser": None, "expander": None}, "judge": {"parser": None}}
    return registry.load(export, role, **collaborators.get(role, {}))


def assert_refused(folder, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        load(folder)
    message = str(refusal.value)
    assert str(folder) in message and "again" in message and "\n" not in message


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "model.json").read_text())
    edit(manifest)
    (folder / "model.json").write_text(json.dumps(manifest))


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_an_export_with_checksums_opens_and_writes_as_recorded():
    recorded = json.loads((OLD / "output.json").read_text())
    assert not isinstance(read_model(NEW), UnverifiedExport)
    assert (
        Paraphraser.load(NEW).paraphrase(recorded["source"], template=recorded["template"])[0].text == recorded["text"]
    )


@pytest.mark.parametrize("name", sorted(path.name for path in SHIPPED.iterdir()))
def test_a_shipped_model_has_checksums_that_hold(name):
    assert not isinstance(read_model(name), UnverifiedExport)


@pytest.mark.parametrize("name", EVERY_KIND)
def test_every_part_of_a_new_export_is_checked(name, tmp_path):
    old = read_model(OLD / name)
    folder = tmp_path / "new"
    write_model(folder, old.description, old.params, step=1, extras={})
    assert read_model(folder).description == old.description

    parts = [path for path in folder.rglob("*") if path.is_file() and path.stat().st_size and path.name != "model.json"]
    assert len(parts) > 5
    for path in parts:
        content = path.read_bytes()
        for damaged in (flip_a_bit(content), content[:-1], b""):
            path.write_bytes(damaged)
            assert_refused(folder, f"{path.name} has changed")
        path.unlink()
        assert_refused(folder, f"{path.name} is missing")
        path.write_bytes(content)


def test_changed_settings_are_refused_until_the_checksums_are_deleted(copy):
    folder = copy(NEW)
    edit_manifest(folder, lambda manifest: manifest["settings"].update(max_length=30))
    assert_refused(folder, "settings have changed.*delete the manifest's 'sha256' entry")
    edit_manifest(folder, lambda manifest: manifest.pop("sha256"))
    assert load(folder).traits.max_leaves == 30


@pytest.mark.parametrize("checksums", [None, 3, "none", [], {}])
def test_checksums_that_are_none_are_refused(copy, checksums):
    folder = copy(NEW)
    edit_manifest(folder, lambda manifest: manifest.update(sha256=checksums))
    assert_refused(folder, "damaged")


def test_windows_line_ends_and_a_new_layout_of_the_manifest_are_no_damage(tmp_path):
    old = read_model(OLD / "classifier")
    tokenizer = json.dumps(json.loads(old.description.files["tokenizer.json"]), indent=2).encode()
    folder = tmp_path / "new"
    write_model(folder, old.description._replace(files={"tokenizer.json": tokenizer}), old.params, step=1, extras={})
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    (folder / "tokenizer.json").write_bytes(tokenizer.replace(b"\n", b"\r\n"))
    (folder / "weights/commit_success.txt").unlink(missing_ok=True)
    assert read_model(folder).kind == "classifier"


@pytest.mark.parametrize(
    ("name", "donor"),
    [
        ("model", OLD / "improved"),
        ("improved", OLD / "model"),
        ("sgcp-bart", OLD / "judge"),
        ("sgcp-bart", SHIPPED / "sgcp-bart"),
        ("amrpg", OLD / "parse-generator"),
        ("amr-parser", OLD / "amrpg"),
        ("parse-generator", OLD / "amr-parser"),
        ("parser", OLD / "small-judge"),
        ("classifier", OLD / "parser"),
        ("judge", OLD / "sgcp-bart"),
        ("judge", SHIPPED / "large"),
        ("small-judge", SHIPPED / "small"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_an_old_export_with_another_models_weights(copy, name, donor):
    folder = copy(OLD / name)
    shutil.rmtree(folder / "weights")
    shutil.copytree(donor / "weights", folder / "weights")
    assert_refused(folder, "damaged")


@pytest.mark.parametrize(
    ("name", "file", "donor", "cause"),
    [
        ("model", "subwords.model", SHIPPED / "sgcp/subwords.model", "7000 subwords, and its network is made for 407"),
        ("model", "subwords.model", OLD / "sentences/subwords.model", "subwords"),
        ("amrpg", "vocabulary.json", OLD / "amr-parser/vocabulary.json", "features"),
        ("amrpg", "t5-tokenizer.json", FIXTURES / "encoders/bart/tokenizer.json", "pieces"),
        ("amrpg", "t5.safetensors", FIXTURES / "encoders/bart/model.safetensors", "t5.safetensors"),
        ("amrpg", "t5.safetensors", OLD / "amrpg/t5.json", "damaged"),
        ("amr-parser", "concepts.json", OLD / "amr-parser/vocabulary.json", "concepts.json"),
        ("parse-generator", "vocabulary.json", OLD / "amrpg/vocabulary.json", "features"),
        ("parser", "words.json", SHIPPED / "chart/words.json", "words"),
        ("small-judge", "words.json", SHIPPED / "small/words.json", "words"),
        ("classifier", "tokenizer.json", FIXTURES / "encoders/bart/tokenizer.json", "pieces"),
        ("sgcp-bart", "templates.json", OLD / "amrpg/vocabulary.json", "no 'templates'"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_an_old_export_with_another_models_file(copy, name, file, donor, cause):
    folder = copy(OLD / name)
    shutil.copyfile(donor, folder / file)
    assert_refused(folder, cause)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("model", {"hidden_size": 16}),
        ("model", {"hidden_size": "wide"}),
        ("improved", {"look_ahead": False}),
        ("classifier", {"layers": 1}),
        ("amr-parser", {"heads": 0}),
    ],
)
def test_an_old_export_whose_settings_no_longer_fit(copy, name, change):
    folder = copy(OLD / name)
    edit_manifest(folder, lambda manifest: manifest["settings"]["config"].update(change))
    assert_refused(folder, "damaged")


def test_an_old_export_whose_weights_are_not_numbers(copy):
    folder = copy(OLD / "model")
    save_arrays(folder / "weights", jax.tree.map(lambda array: np.full_like(array, np.nan), read_model(folder).params))
    assert_refused(folder, "not finite")


def test_a_mismatched_export_is_not_fine_tuned(copy, tmp_path, capsys):
    folder = copy(OLD / "model")
    shutil.copyfile(SHIPPED / "sgcp/subwords.model", folder / "subwords.model")
    assert train.main([f"--workdir={tmp_path}/run", f"--init-from={folder}"]) == 2
    assert "7000 subwords" in capsys.readouterr().err


def test_a_cut_off_old_export_gives_one_line_and_nothing_from_orbaxs_threads(copy):
    folder = copy(SHIPPED / "amrpg")
    edit_manifest(folder, lambda manifest: manifest.pop("sha256"))
    largest = max((folder / "weights").rglob("*"), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    program = "import sys; from sgcp_jax.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "paraphrase", "We left.", "--model", folder]
    done = subprocess.run(command, capture_output=True, text=True)
    [message] = done.stderr.splitlines()
    assert done.returncode == 2 and message.startswith(f"error: {folder}/weights is damaged")

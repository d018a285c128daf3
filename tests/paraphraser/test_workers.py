"""A paraphraser travels to workers as a small pickle, and is loaded there once."""

import copy
import pickle
import shutil
import subprocess
import sys

import cloudpickle
import dill
import jax
import pytest
from datasets.fingerprint import Hasher

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.models import registry
from sgcp_jax.runtime import model_folder
from tests.conftest import FIXTURES

TEXT = "We left because it was late."
FOLDERS = {
    "model": "model",
    "parser": "parser",
    "amr_parser": "amr-parser",
    "parse_generator": "parse-generator",
    "judge": "small-judge",
}


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """An export of each part in the working folder, as the arguments of `load`."""
    monkeypatch.chdir(tmp_path)
    for name in FOLDERS.values():
        export = model_folder.read_model(FIXTURES / "format-1" / name)
        model_folder.write_model(tmp_path / name, export.description, export.params, step=1, extras={})
    return {part: f"./{name}" for part, name in FOLDERS.items()}


def export_again(folder, change):
    export = model_folder.read_model(folder)
    shutil.rmtree(folder)
    model_folder.write_model(folder, export.description, jax.tree.map(change, export.params), step=1, extras={})


@pytest.mark.parametrize("library", [pickle, cloudpickle, dill])
def test_a_pickle_is_small_and_writes_the_same(shipped, library):
    result = shipped.paraphrase(TEXT, template="clause-first")
    pickled = library.dumps(shipped)
    assert len(pickled) < 1000
    assert library.loads(pickled).paraphrase(TEXT, template="clause-first") == result
    assert library.loads(library.dumps(result)) == result and result[0].spans


def test_a_worker_loads_once_for_all_its_batches(folders, monkeypatch, tmp_path):
    pickled = pickle.dumps(Paraphraser.load(**folders))
    read = []
    original = model_folder.read_model
    monkeypatch.setattr(model_folder, "read_model", lambda place: read.append(place) or original(place))
    with pickle.loads(pickled) as unused:
        assert pickle.dumps(unused) == pickled
    assert read == []
    for _ in range(3):
        assert pickle.loads(pickled).paraphrase_batch([]) == []
    assert read.count(str(tmp_path / "model")) == 1


def test_the_fingerprint_is_the_same_in_another_process():
    program = "import pickle, sys, sgcp_jax; sys.stdout.buffer.write(pickle.dumps(sgcp_jax.Paraphraser.load('amrpg')))"
    pickled = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    model = Paraphraser.load("amrpg")
    assert pickle.dumps(model) == pickled
    assert Hasher.hash(model) == Hasher.hash(pickle.loads(pickled))


def test_folders_are_found_from_another_working_folder(folders, monkeypatch, tmp_path_factory):
    model = Paraphraser.load(**folders)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert pickle.loads(pickle.dumps(model)).paraphrase_batch([]) == []


def test_another_export_of_the_same_weights_will_do(folders, tmp_path):
    pickled = pickle.dumps(Paraphraser.load(**folders))
    export_again(tmp_path / "model", lambda array: array)
    assert pickle.dumps(Paraphraser.load(**folders)) == pickled


@pytest.mark.parametrize("part", FOLDERS)
def test_other_weights_change_the_fingerprint_and_a_worker_refuses_them(folders, tmp_path, part):
    model = Paraphraser.load(**folders)
    pickled = pickle.dumps(model)
    folder = tmp_path / FOLDERS[part]
    export_again(folder, lambda array: array / 2)
    assert Hasher.hash(Paraphraser.load(**folders)) != Hasher.hash(model)

    arrived = pickle.loads(pickled)  # An error here would kill a pool's worker, and leave the pool waiting.
    with pytest.raises(InputError, match=f"its {part}, {folder}, has other weights.*same path"):
        arrived.paraphrase(TEXT)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match=f"{folder} does not exist.*same path"):
        arrived.paraphrase(TEXT)


def test_the_files_of_an_amrlib_model_count(folders, tmp_path):
    (tmp_path / "amrlib").mkdir()
    (tmp_path / "amrlib/amrlib_meta.json").write_text("{}")
    pickles = set()
    for weights in (b"one", b"another"):
        (tmp_path / "amrlib/pytorch_model.bin").write_bytes(weights)
        pickles.add(pickle.dumps(Paraphraser.load(**folders | {"amr_parser": "amrlib"})))
    assert len(pickles) == 2


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_needs_no_folder(shipped, duplicate):
    made_in_memory = Paraphraser(shipped._generator)
    duplicated = duplicate(made_in_memory)
    assert duplicated is not made_in_memory and duplicated.paraphrase_batch([]) == []


def test_only_what_was_loaded_can_be_pickled():
    with pytest.raises(InputError, match=r"Paraphraser\.load"):
        pickle.dumps(Paraphraser(registry.load("sgcp", "generator")))

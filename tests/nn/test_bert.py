import json
import shutil

import jax
import numpy as np
import pytest
import safetensors.numpy
from huggingface_hub import try_to_load_from_cache

from sgcp_jax import InputError
from sgcp_jax.nn.bert import Bert
from sgcp_jax.nn.bert_tokens import BertTokenizer, padded
from sgcp_jax.nn.bert_weights import read_pretrained
from tests.conftest import FIXTURES

ENCODERS = FIXTURES / "encoders"
RECORDED = json.loads((ENCODERS / "recorded.json").read_text())


def folder_or_skip(name):
    """Returns the folder of a tiny model, or of a public one in the Hugging Face cache."""
    if "/" not in name:
        return str(ENCODERS / name)
    repository, _, revision = name.partition("@")
    weights = try_to_load_from_cache(repository, "model.safetensors", revision=revision or None)
    if not isinstance(weights, str):
        pytest.skip(f"{name} is not in the Hugging Face cache; .ci/run downloads it")
    return weights.removesuffix("model.safetensors")


def states(location, **options):
    config, params, tokenizer = read_pretrained(str(location))
    encoded = [BertTokenizer(config, tokenizer, 128).encode(*pair) for pair in RECORDED["pairs"]]
    tokens = padded(encoded, 3 + max(len(ids) for ids, _ in encoded))
    return encoded, np.asarray(jax.jit(lambda p: Bert(config).apply({"params": p}, tokens, **options))(params))


@pytest.mark.parity
@pytest.mark.parametrize("name", RECORDED["models"])
def test_tokens_and_states_equal_those_of_transformers(name):
    encoded, computed = states(folder_or_skip(name))
    for (ids, _), rows, expected in zip(encoded, computed, RECORDED["models"][name], strict=True):
        assert ids.tolist() == expected["ids"]
        np.testing.assert_allclose(rows[: len(ids), :: rows.shape[1] // 2], expected["states"], atol=5e-5)


def test_the_first_state_can_be_had_alone():
    _, first = states(ENCODERS / "bert", wanted=1)
    _, every = states(ENCODERS / "bert")
    np.testing.assert_allclose(first, every[:, :1], atol=1e-5)


@pytest.mark.parametrize("dtype", [np.float16, jax.numpy.bfloat16])
def test_old_names_and_half_precision_load(tmp_path, dtype):
    path = shutil.copytree(ENCODERS / "bert", tmp_path / "bert") / "model.safetensors"
    renamed = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array.astype(dtype)
        for name, array in safetensors.numpy.load_file(path).items()
    }
    safetensors.numpy.save_file(renamed, path)
    _, converted = states(path.parent)
    _, original = states(ENCODERS / "bert")
    np.testing.assert_allclose(converted, original, atol=0.1)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", lambda old: old.replace(b'"bert"', b'"t5"'), "are t5, gelu"),
        ("config.json", lambda old: old.replace(b'layers": 2', b'layers": 3'), "encoder.layer.2"),
        ("model.safetensors", lambda old: old[:-9], "not a whole BERT"),
        ("tokenizer.json", lambda old: old[:-9], "tokenizer.json is damaged"),
        ("tokenizer.json", None, "has no tokenizer.json"),
    ],
)
def test_another_or_a_damaged_model_is_refused(tmp_path, file, change, message):
    path = shutil.copytree(ENCODERS / "bert", tmp_path / "bert") / file
    if change:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(InputError, match=message):
        states(path.parent)

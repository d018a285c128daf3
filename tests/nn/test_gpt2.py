import json
import shutil

import jax
import numpy as np
import pytest

from sgcp_jax import InputError
from sgcp_jax.nn.gpt2 import Gpt2, read_gpt2
from sgcp_jax.runtime.padding import pad
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer
from tests.nn.test_bert import ENCODERS, folder_or_skip

RECORDED = json.loads((ENCODERS / "recorded-gpt2.json").read_text())


@pytest.mark.parity
@pytest.mark.parametrize("name", RECORDED["models"])
def test_tokens_and_log_probabilities_equal_those_of_transformers(name):
    config, params, serialized = read_gpt2(folder_or_skip(name))
    tokenizer = PretrainedTokenizer(serialized)
    rows = [np.array(tokenizer.encode(text)[0], np.int32) for text, _ in RECORDED["pairs"]]
    padded, _ = pad(rows, 3 + max(map(len, rows)))
    computed = np.asarray(jax.jit(Gpt2(config).apply)({"params": params}, padded))
    for ids, values, expected in zip(rows, computed, RECORDED["models"][name], strict=True):
        assert ids.tolist() == expected["ids"]
        np.testing.assert_allclose(values[: len(ids)], expected["log_probabilities"], atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", lambda old: old.replace(b'"gpt2"', b'"gpt_neo"'), "its type is gpt_neo"),
        ("config.json", lambda old: old.replace(b'"gelu_new"', b'"relu"'), "activation is not gelu_new"),
        ("config.json", lambda old: old.replace(b'n_layer": 2', b'n_layer": 3'), "h.2.ln_1"),
        ("model.safetensors", lambda old: old[:-9], "not a whole GPT-2"),
    ],
)
def test_another_or_a_damaged_model_is_refused(tmp_path, file, change, message):
    path = shutil.copytree(ENCODERS / "gpt2", tmp_path / "gpt2") / file
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        read_gpt2(str(path.parent))

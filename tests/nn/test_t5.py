import json
import shutil

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from sgcp_jax import InputError
from sgcp_jax.nn.frozen_t5 import FrozenT5
from tests.conftest import FIXTURES

ENCODERS = FIXTURES / "encoders"
RECORDED = json.loads((ENCODERS / "recorded-t5.json").read_text())


@pytest.mark.parity
@pytest.mark.parametrize("name", RECORDED["models"])
def test_tokens_and_states_equal_those_of_transformers(name):
    if "/" in name and not isinstance(weights := try_to_load_from_cache(name, "model.safetensors"), str):
        pytest.skip(f"{name} is not in the Hugging Face cache; .ci/run downloads it")
    model = FrozenT5.read(weights.removesuffix("model.safetensors") if "/" in name else str(ENCODERS / name))
    texts = [text.split() for text in RECORDED["texts"]]
    for words, states, expected in zip(texts, model.states(texts), RECORDED["models"][name], strict=True):
        assert model.ids(words) == expected["ids"]
        word_stride = 10 if len(words) > 100 else 1  # The recording has only a sample of the states.
        kept = states[::word_stride, :: states.shape[1] // 2]
        np.testing.assert_allclose(kept, expected["states"], atol=5e-5)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", lambda old: old.replace(b'"t5"', b'"bart"'), "are bart, relu"),
        ("model.safetensors", lambda old: old[:-9], "not a whole T5"),
        ("tokenizer.json", None, "has no tokenizer.json"),
    ],
)
def test_another_or_a_damaged_model_is_refused(tmp_path, file, change, message):
    path = shutil.copytree(ENCODERS / "t5", tmp_path / "t5") / file
    if change:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(InputError, match=message):
        FrozenT5.read(str(path.parent))

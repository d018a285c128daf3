import json
import shutil

import jax
import numpy as np
import pytest

from sgcp_jax import InputError
from sgcp_jax.models.judge import inputs
from sgcp_jax.models.judge.network import Entailment
from sgcp_jax.nn.deberta import Deberta
from sgcp_jax.nn.entailment_weights import read_entailment_model
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer
from tests.nn.test_bert import ENCODERS, folder_or_skip

RECORDINGS = [json.loads((ENCODERS / f"recorded-{kind}.json").read_text()) for kind in ("entailment", "deberta")]
RECORDED = {name: (file["pairs"], rows) for file in RECORDINGS for name, rows in file["models"].items()}


def batch(serialized, pairs):
    encoded = [inputs.encode(PretrainedTokenizer(serialized), *pair) for pair in pairs]
    return encoded, inputs.padded(encoded, 3 + max(len(pair.forward) for pair in encoded))


@pytest.mark.parity
@pytest.mark.parametrize("name", RECORDED)
def test_class_logits_equal_those_of_transformers_with_entailment_first(name):
    pairs, recorded = RECORDED[name]
    config, params, serialized = read_entailment_model(folder_or_skip(name))
    encoded, padded = batch(serialized, pairs)
    model = Entailment(config, classes=3)
    _, captured = jax.jit(lambda p: model.apply({"params": p}, padded, capture_intermediates=True))(params)
    [both_orders] = captured["intermediates"]["logits"]["__call__"]
    for pair, logits, expected in zip(encoded, both_orders[: len(pairs)], recorded, strict=True):
        assert pair.forward.tolist() == expected["ids"]
        in_order = [expected["logits"][label] for label in ("entailment", "contradiction", "neutral")]
        np.testing.assert_allclose(logits, in_order, atol=1e-4, rtol=0)


def test_debertas_first_states_can_be_had_alone():
    config, params, serialized = read_entailment_model(str(ENCODERS / "deberta"))
    _, padded = batch(serialized, RECORDED["deberta"][0])
    model = Deberta(config).bind({"params": params["encoder"]})
    np.testing.assert_allclose(model(padded.forward, wanted=2), model(padded.forward)[:, :2], atol=1e-5)


@pytest.mark.parametrize(
    ("model", "change", "cause"),
    [
        ("entailment", {"id2label": {"0": "negative", "1": "positive", "2": "neutral"}}, "'entailment' is not in"),
        ("roberta", {}, "id2label"),
        ("deberta", {"position_biased_input": True}, "its position_biased_input is True"),
        ("deberta", {"conv_kernel_size": 3}, "has a convolution"),
        ("deberta", {"pos_att_type": ["c2p"]}, "lacks a term"),
        ("deberta", {"num_hidden_layers": 1}, "more than the 1 layers"),
    ],
)
def test_another_kind_of_model_is_refused(tmp_path, model, change, cause):
    path = shutil.copytree(ENCODERS / model, tmp_path / model) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=f"not a whole RoBERTa or DeBERTa for entailment.*{cause}"):
        read_entailment_model(str(path.parent))

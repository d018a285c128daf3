import jax
import jax.numpy as jnp
import numpy as np
import pytest

from sgcp_jax.models.judge import embedded, inputs, network
from sgcp_jax.nn.entailment_weights import read_entailment_model, word_vector_reader
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer
from tests.conftest import FIXTURES


@pytest.mark.parametrize("name", ["deberta", "entailment"])
def test_vectors_from_the_file_give_the_same_beliefs_as_the_whole_table(name):
    location = str(FIXTURES / "encoders" / name)
    pretrained = read_entailment_model(location)
    model = network.Entailment(pretrained.config, classes=len(pretrained.params["logits"]["bias"]))
    grammar = network.Grammar().init(jax.random.key(0), jnp.zeros((1, 2 * pretrained.config.hidden_size)))
    params = {"pretrained": pretrained.params, "grammar": grammar["params"]}
    tokenizer = PretrainedTokenizer(pretrained.tokenizer)
    pairs = inputs.padded([inputs.encode(tokenizer, *pair) for pair in [("a b", "c a d"), ("e", "f f")]], size=20)
    expected = network.beliefs(model, params, pairs)

    del pretrained.params["encoder"]["words"]
    logits = embedded.beliefs(model, params, embedded.embed(pairs, word_vector_reader(location)))
    np.testing.assert_allclose(logits, expected, atol=1e-6)
    assert len(np.unique(np.round(expected, 5))) == 6

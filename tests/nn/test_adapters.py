import jax
import numpy as np
import pytest
from flax.traverse_util import flatten_dict

from sgcp_jax.nn.adapters import adapting, merge, new_adapters
from sgcp_jax.nn.bart_weights import read_bart
from tests.nn.test_bart import logits
from tests.nn.test_bert import ENCODERS


@pytest.fixture
def bart():
    return read_bart(str(ENCODERS / "bart"))


def test_new_adapters_change_nothing(bart):
    adapters = new_adapters(bart.params, 2, jax.random.key(0))
    original = logits(bart.config, bart.params)
    with adapting(adapters):
        np.testing.assert_allclose(logits(bart.config, bart.params), original, atol=1e-6)
    merge(bart.params, jax.device_get(adapters))
    np.testing.assert_array_equal(logits(bart.config, bart.params), original)


def test_every_new_adapter_can_learn(bart):
    def loss(adapters):
        with adapting(adapters):
            return jax.nn.log_softmax(logits(bart.config, bart.params))[..., 7].sum()

    gradients = flatten_dict(jax.grad(loss)(new_adapters(bart.params, 2, jax.random.key(0))))
    learning = [path for path, gradient in gradients.items() if path[-1] == "up" and np.abs(gradient).max() > 1e-4]
    assert len(learning) == 2 * 6 + 2 * 10  # An encoder layer has 6 linear parts, and a decoder layer 10.


@pytest.mark.parity
def test_running_beside_the_layers_equals_merging(bart):
    random = np.random.default_rng(0)
    untrained = new_adapters(bart.params, 2, jax.random.key(0))
    adapters = jax.tree.map(lambda matrix: 0.3 * random.standard_normal(matrix.shape, np.float32), untrained)
    original = np.asarray(logits(bart.config, bart.params))
    with adapting(jax.device_put(adapters)):
        adapted = np.asarray(logits(bart.config, bart.params))
    merge(bart.params, adapters)
    np.testing.assert_allclose(logits(bart.config, bart.params), adapted, atol=1e-4)
    assert np.abs(adapted - original).max() > 0.1

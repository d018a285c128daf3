"""The log-softmax whose gradient is written by hand."""

import jax
import jax.numpy as jnp
import numpy as np

from sgcp_jax.nn.recurrent.likelihood import log_softmax_at


def test_its_value_and_gradient_are_those_of_the_plain_form():
    rng = np.random.default_rng(0)
    logits = jnp.asarray(3 * rng.normal(size=(2, 3, 7)))
    ids = rng.integers(7, size=(2, 3))
    weights = rng.normal(size=(2, 3))

    def plain(logits, ids):
        return jnp.take_along_axis(jax.nn.log_softmax(logits), ids[..., None], axis=-1)[..., 0]

    def value_and_gradient(function):
        return jax.value_and_grad(lambda logits: (weights * function(logits, ids)).sum())(logits)

    for found, expected in zip(value_and_gradient(log_softmax_at), value_and_gradient(plain), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)

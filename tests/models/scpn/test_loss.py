"""SCPN's loss and search step against its equations."""

import functools

import jax
import numpy as np
import pytest
from scipy.special import expit, softmax

from sgcp_jax.models.scpn.loss import losses
from sgcp_jax.models.scpn.network import SCPN
from tests.conftest import tolerance
from tests.models import plain

pytestmark = [pytest.mark.parity, pytest.mark.usefixtures("float64")]

SOURCES = plain.ended([3, 4, 5, 4, 6], [7, 8])
PARSES = plain.ended([3, 4, 5], [6, 3, 7, 8, 4, 5])
TARGETS = plain.ended([4, 9, 3], [8, 7, 10, 7])  # Each has a piece that only the vocabulary can give.


def plain_costs(w, mixing, source, parse, target):
    words = w["words"]["embedding"]
    forward, backward = plain.both_ways(w["source_encoder"], words[source])
    encoded = plain.linear(w["source_projection"], np.hstack([forward, backward]))
    parse_states = plain.lstm(w["parse_encoder"], w["labels"]["embedding"][parse])
    projected_parse = plain.linear(w["parse_projection"], parse_states)

    lower = upper = plain.linear(w["source_projection"], np.concatenate([forward[-1], backward[0]]))
    lower_cell = upper_cell = np.zeros_like(lower)
    costs = []
    for previous, true in zip(plain.shifted(target), target, strict=True):
        over_parse = softmax(upper @ w["parse_query"]["kernel"] @ parse_states.T)
        inputs = np.concatenate([words[previous], over_parse @ projected_parse])
        lower, lower_cell = plain.lstm_step(w["lower"], lower, lower_cell, inputs)
        upper, upper_cell = plain.lstm_step(w["upper"], upper, upper_cell, lower)

        over_source = softmax(upper @ w["source_query"]["kernel"] @ encoded.T)
        context = over_source @ encoded
        generated = softmax(plain.linear(w["vocab"], plain.linear(w["combine"], np.concatenate([upper, context]))))
        copied = over_source[np.equal(source, true)].sum() + 1e-10
        [gate] = expit(plain.linear(w["copy_gate"], np.concatenate([inputs, context, upper])))
        if mixing == "logarithms":
            costs.append(-gate * np.log(copied) - (1 - gate) * np.log(generated[true]))
        else:
            costs.append(-np.log(gate * copied + (1 - gate) * generated[true]))
    return costs


@pytest.mark.parametrize("mixing", ["probabilities", "logarithms"])
def test_the_loss_and_the_search_step_follow_the_equations(mixing):
    sizes = {"embedding_size": 5, "hidden_size": 6, "parse_embedding_size": 3, "parse_hidden_size": 4}
    network = SCPN(vocab_size=11, tree_vocab_size=9, mixing=mixing, **sizes)
    params = plain.random_weights(network)
    expected = [plain_costs(params, mixing, *row) for row in zip(SOURCES, PARSES, TARGETS, strict=True)]

    arrays = tuple(map(plain.batch_of, (SOURCES, PARSES, TARGETS)))
    found = jax.jit(functools.partial(losses, network, 0.0))(params, arrays, None)
    np.testing.assert_allclose(found["loss"], list(map(np.mean, expected)), atol=tolerance(1e-10))
    stepwise = plain.stepwise_costs(network, params, SOURCES[0], PARSES[0], TARGETS[0])
    np.testing.assert_allclose(stepwise, expected[0], atol=tolerance(1e-10))

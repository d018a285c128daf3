"""SIVAE's loss and search step against its equations."""

import functools

import jax
import numpy as np
import pytest

from sgcp_jax.models.sivae.loss import Draws, Noise, losses
from sgcp_jax.models.sivae.network import SIVAE
from sgcp_jax.text.subwords import UNKNOWN
from tests.conftest import tolerance
from tests.models import plain

pytestmark = [pytest.mark.parity, pytest.mark.usefixtures("float64")]

SENTENCES = plain.ended([3, 4, 5, 4, 6], [7, 10])
TREES = plain.ended([3, 4, 5], [6, 3, 7, 8, 4, 5])
LATENT = 3
NETWORK = SIVAE(11, 9, embedding_size=5, hidden_size=6, tree_embedding_size=2, tree_hidden_size=4, latent_size=LATENT)
KL_WEIGHT = 0.25


def encode(w, ids, noise):
    forward, backward = plain.both_ways(w["encoder"], w["tokens"]["embedding"][ids])
    summary = np.concatenate([forward[-1], backward[0]])
    mean, log_variance = plain.linear(w["mean"], summary), plain.linear(w["log_variance"], summary)
    return mean + np.exp(log_variance / 2) * noise, plain.gaussian_kl(mean, log_variance)


def decode(w, ids, latent, hides_all=False):
    previous = plain.shifted([UNKNOWN] * len(ids) if hides_all else ids)
    states = plain.lstm(w["decoder"], plain.with_latent(w["tokens"]["embedding"][previous], latent))
    return plain.costs(plain.linear(w["vocab"], states), ids)


def plain_loss(w, sentence, tree, sentence_noise, tree_noise, hides_all):
    z_x, sentence_kl = encode(w["sentence"], sentence, sentence_noise)
    z_y, tree_kl = encode(w["tree"], tree, tree_noise)
    sentence_cost = decode(w["sentence"], sentence, np.concatenate([z_x, z_y]), hides_all).sum()
    return sentence_cost + decode(w["tree"], tree, z_y, hides_all).sum() + KL_WEIGHT * (sentence_kl + tree_kl)


@pytest.mark.parametrize("is_training", [False, True])
def test_the_loss_is_the_weighted_lower_bound(is_training):
    params = plain.random_weights(NETWORK)
    keys = jax.random.split(jax.random.key(1), 2) if is_training else None
    noises = np.zeros((2, 2, LATENT))
    if is_training:
        noises = np.array([[jax.random.normal(key, (LATENT,)) for key in draws.latent] for draws in Draws.of(keys)])
        assert len(np.unique(noises)) == noises.size

    arrays = (plain.batch_of(SENTENCES), plain.batch_of(TREES), np.full(2, KL_WEIGHT))
    found = jax.jit(functools.partial(losses, NETWORK, Noise(words=1.0)))(params, arrays, keys)
    expected = [plain_loss(params, *row, is_training) for row in zip(SENTENCES, TREES, *noises, strict=True)]
    np.testing.assert_allclose(found["loss"], expected, atol=tolerance(1e-10))


def test_the_search_takes_one_latent_from_the_source_and_the_other_from_the_template():
    params = plain.random_weights(NETWORK)
    source, target = SENTENCES
    latents = np.concatenate([encode(params["sentence"], source, 0)[0], encode(params["tree"], TREES[1], 0)[0]])
    found = plain.stepwise_costs(NETWORK, params, source, TREES[1], target)
    np.testing.assert_allclose(found, decode(params["sentence"], target, latents), atol=tolerance(1e-10))

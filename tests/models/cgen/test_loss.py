"""CGEN's loss and search step against its equations."""

import functools

import jax
import numpy as np
import pytest
from scipy.special import softmax

from sgcp_jax.models.cgen.inputs import piece_kinds, substitutes
from sgcp_jax.models.cgen.loss import Draws, Noise, Weights, losses, with_substitutes
from sgcp_jax.models.cgen.network import CGEN
from sgcp_jax.models.cgen.sphere import VonMisesFisher
from sgcp_jax.nn.recurrent.spec import RecurrentSpec
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.subwords import Subwords
from tests.conftest import tolerance
from tests.models import plain
from tests.models.cgen.test_sphere import scipy_divergence

pytestmark = [pytest.mark.parity, pytest.mark.usefixtures("float64")]

FIRSTS = plain.ended([3, 4, 5, 4, 6], [7, 10])
SECONDS = plain.ended([4, 9, 3], [8, 7, 10, 7])
WEIGHTS = Weights(reconstruction=1.0, paraphrase=0.7, position=0.4, meaning_kl=0.2, syntax_kl=0.1)
SIZES = {"embedding_size": 6, "hidden_size": 5, "encoder_size": 7, "meaning_size": 6, "syntax_size": 3}
SUBSTITUTES = np.arange(10, -1, -1, dtype=np.int32)[:, None]  # Each piece is its own kind, with one substitute.


def network(codes):
    return CGEN(vocab_size=11, positions=10, codes=codes, concentration_bias=2.0, meaning_encoder_size=4, **SIZES)


def perceptron(w, values):
    for number in range(len(w) - 1):
        values = np.maximum(0, plain.linear(w[f"layer_{number}"], values))
    return plain.linear(w["output"], values)


def meaning_of(w, ids):
    pooled = w["meaning_words"]["embedding"][ids].mean(axis=0)
    mean = perceptron(w["meaning_mean"], pooled)
    return mean / np.linalg.norm(mean), np.logaddexp(0, perceptron(w["concentration"], pooled)[0] + 2) + 1


def syntax_of(w, ids):
    seen = w["syntax_words"]["embedding"][ids]
    if coder := w.get("coder"):
        choices = [softmax(perceptron(coder[f"choice_{n}"], seen), axis=1) for n in range(len(coder) // 2)]
        seen = np.hstack([choice @ coder[f"classes_{n}"]["kernel"] for n, choice in enumerate(choices)])
    pooled = np.hstack(plain.both_ways(w["syntax_encoder"], seen)).mean(axis=0)
    return seen, perceptron(w["syntax_mean"], pooled), perceptron(w["syntax_log_variance"], pooled)


def decoder_inputs(w, ids, z):
    return plain.with_latent(w["decoder_words"]["embedding"][plain.shifted(ids)], z)


def piece_costs(w, ids, y, z):
    states = plain.lstm(w["decoder"], decoder_inputs(w, ids, z))
    kernel = np.vstack([w["vocab_of_state"]["kernel"], w["vocab_of_meaning"]["kernel"]])
    return plain.costs(plain.with_latent(states, y) @ kernel + w["vocab_of_meaning"]["bias"], ids)


def position_cost(w, inputs):
    length = len(inputs)
    return plain.costs(perceptron(w, inputs)[:, :length], np.arange(length)).mean()


def plain_loss(w, pair, draws, places):
    """`places` are those of the pair's two sentences among the keys of `draws`."""
    posteriors = [meaning_of(w, ids) for ids in pair]
    ys = [mean for mean, _ in posteriors]
    if draws.meaning is not None:  # test_sphere.py vouches for this sampler.
        ys = np.asarray(
            jax.jit(VonMisesFisher.sample)(
                VonMisesFisher(*map(np.array, zip(*posteriors, strict=True))), draws.meaning[places]
            )
        )

    total = 0
    for ids, (_, concentration), y, partners_y, place in zip(pair, posteriors, ys, ys[::-1], places, strict=True):
        seen, mean, log_variance = syntax_of(w, ids if draws.words is None else SUBSTITUTES[ids, 0])
        noise = 0 if draws.syntax is None else np.asarray(jax.random.normal(draws.syntax[place], mean.shape))
        z = mean + np.exp(log_variance / 2) * noise
        total += piece_costs(w, ids, y, z).mean() + 0.7 * piece_costs(w, ids, partners_y, z).mean()
        total += 0.4 * position_cost(w["encoder_position"], plain.with_latent(seen, z))
        total += 0.4 * position_cost(w["decoder_position"], decoder_inputs(w, ids, z))
        total += 0.2 * scipy_divergence(len(y), concentration) + 0.1 * plain.gaussian_kl(mean, log_variance)
    return total


@pytest.mark.parametrize(("codes", "is_training"), [(0, False), (2, True)])
def test_the_loss_follows_the_equations(codes, is_training):
    params = plain.random_weights(network(codes))
    keys = jax.random.split(jax.random.key(1), 2) if is_training else None
    noise = Noise(dropout=0.0, words=1.0, substitutes=SUBSTITUTES)
    arrays = tuple(map(plain.batch_of, (FIRSTS, SECONDS, FIRSTS, SECONDS)))
    found = jax.jit(functools.partial(losses, network(codes), WEIGHTS, noise))(params, arrays, keys)

    pairs = enumerate(zip(FIRSTS, SECONDS, strict=True))
    expected = [plain_loss(params, pair, Draws.of(keys), np.array([row, row + 2])) for row, pair in pairs]
    np.testing.assert_allclose(found["loss"], expected, atol=tolerance(1e-8))


def test_the_search_takes_y_from_the_source_and_z_from_the_exemplar():
    params = plain.random_weights(network(2))
    source, exemplar = FIRSTS
    expected = piece_costs(params, SECONDS[0], meaning_of(params, source)[0], syntax_of(params, exemplar)[1])
    found = plain.stepwise_costs(network(2), params, source, exemplar, SECONDS[0])
    np.testing.assert_allclose(found, expected, atol=tolerance(1e-10))


def test_word_noise_keeps_each_words_tag():
    parses = [read_tree(f"(S (NN {noun}) (VBD {verb}))") for noun, verb in [("dog", "ran"), ("cat", "sat")]]
    spec = RecurrentSpec({}, Subwords.learn([parse.tokens() for parse in parses], 100), 9, cased=False, files={})
    rows = 2000
    sentences = plain.batch_of([spec.sentence_ids(parses[0].tokens())] * rows)
    kinds = plain.batch_of([piece_kinds(spec, parses[0])] * rows)
    noise = Noise(dropout=0.0, words=0.4, substitutes=substitutes(spec, parses))
    noisy = with_substitutes(sentences, jax.numpy.asarray(kinds.ids), noise, jax.random.split(jax.random.key(0), rows))

    nouns, verbs = zip(*map(spec.words, noisy.tolist()), strict=True)
    assert (set(nouns), set(verbs)) == ({"dog", "cat"}, {"ran", "sat"})
    assert nouns.count("cat") / rows == pytest.approx(0.4 / 2, abs=0.03)

"""The improved configuration: its layers, its joint gate and the steering of its search."""

import functools

import jax
import numpy as np
import pytest

from sgcp_jax.models.sgcp.arrays import Targets
from sgcp_jax.models.sgcp.config import Steering
from sgcp_jax.models.sgcp.loss import losses
from sgcp_jax.paraphraser.search import search
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.subwords import END
from tests.models.cases import ADDITIONS, PIECES, batch, random_cases, random_model

pytestmark = pytest.mark.usefixtures("float64")


@pytest.mark.parametrize("additions", [{}, {"look_ahead": True}, {"context_layer": True, "template_attention": True}])
def test_only_the_additions_let_the_first_word_depend_on_the_last_leaf(additions):
    model, encoder, params = random_model(0, **additions)
    cases = [(["a", "b"], read_tree(f"(S (NP (DT a)) (VP ({tag} b)))"), 3) for tag in ("VB", "VBN")]
    first, second = jax.jit(model.apply)({"params": params}, batch(cases, encoder)[0]).vocab_logits
    assert np.allclose(first, second) != bool(additions)


@pytest.mark.parity
def test_the_search_scores_words_and_places_as_the_loss_does():
    model, encoder, params = random_model(1, **ADDITIONS)
    tree = read_tree(f"(S {'(NN a)' * 8})")  # More leaves than steps, so that the gate is free throughout.
    inputs = batch([(source, tree, 2) for source, *_ in random_cases(0, 12)], encoder)[0]
    limits = {"pieces": len(PIECES), "beams": 3, "steps": 7, "steering": Steering(0, 0, 1e3)}
    tokens, places, scores, _ = (np.asarray(array)[:, 0] for array in search(model, params, inputs, **limits))
    moves = np.diff(places, prepend=-1)
    assert set(moves.ravel()) == {0, 1} and END not in tokens

    # The gate's choice after the last token is not among the places, so either may be the one that was scored.
    loss, padded = (
        functools.partial(jax.jit(functools.partial(losses, model)), params, inputs),
        np.pad(tokens, [(0, 0), (0, 1)]),
    )
    either = [
        -7
        * loss(Targets(padded, np.full(12, 7, np.int32), np.pad(moves == 1, [(0, 0), (0, 1)], constant_values=last)))[
            "loss"
        ]
        for last in (False, True)
    ]
    np.testing.assert_allclose(scores, np.maximum(*either), atol=1e-9)


def test_steering():
    model, encoder, params = random_model(2, **ADDITIONS)
    params["heads"]["vocab"]["bias"][END] += 2
    long_tree = read_tree(f"(S {'(NN a)' * 4})")
    inputs = batch([(source, long_tree, 2) for source, *_ in random_cases(3, 20)], encoder)[0]

    def written(*steering):
        found = search(model, params, inputs, pieces=len(PIECES), beams=3, steps=5, steering=Steering(*steering))
        tokens, places, _, finished = (np.asarray(array)[:, 0] for array in found)
        lengths = (tokens != END).sum(axis=1)
        early = [
            done and row[n] < count - 1
            for done, row, n, count in zip(finished, places, lengths, inputs.leaf_count, strict=True)
        ]
        repeats = [
            (row == token).sum() > max(1, (source == token).sum())
            for row, source in zip(tokens, inputs.source, strict=True)
            for token in row[row != END]
        ]
        return lengths.sum(), sum(repeats), sum(early)

    plain, long = written(0.0, 0.0, 0.0), written(20.0, 0.0, 0.0)
    assert long[0] > plain[0]
    assert long[1] > 0 == written(20.0, 1e3, 0.0)[1]
    assert plain[2] > 0 == written(0.0, 0.0, 1e3)[2]

"""The Transformer with random weights: what it may depend on, and that searching agrees with training."""

import functools

import jax
import numpy as np
import pytest

from sgcp_jax.models.amrpg.inputs import Reader
from sgcp_jax.nn.seq2seq.arrays import NODE, Noise
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.inputs import Vocabulary, padded
from sgcp_jax.nn.seq2seq.loss import losses
from sgcp_jax.nn.seq2seq.network import Seq2Seq
from sgcp_jax.nn.seq2seq.spec import AMRPG, Seq2SeqSpec
from sgcp_jax.syntax.amr import read_graph
from sgcp_jax.syntax.brackets import read_tree


def sentence(agent, patient):
    parse = read_tree(f"(S (NP (DT the) (NN {agent})) (VP (VBD saw) (NP (DT the) (NN {patient}))) (. .))")
    return parse, read_graph(f"(s / see-01 :ARG0 (a / {agent}) :ARG1 (p / {patient}))")


def example(reader, agent="dog", patient="cat"):
    parse, graph = sentence(agent, patient)
    return reader.example(reader.meaning(parse, graph), parse)


@functools.cache
def tiny(guided):
    reader = Reader("graph+words" if guided else "graph", guided, 40, 160, 250)
    vocabulary = Vocabulary.learn([example(reader)] * 3, 100, 100)
    sizes = len(vocabulary.features), len(vocabulary.tokens), 8, 8, 2, (1, 1), 2
    spec = Seq2SeqSpec(AMRPG, Seq2SeqConfig(*sizes, guided, "token" * guided), vocabulary, None, {}, {})
    model, (sides, targets) = Seq2Seq(spec.config), padded(spec.encode([example(reader)]), [20] * 3)
    init = functools.partial(
        model.init, method=lambda model: model(model.encode(sides), jax.numpy.asarray(targets.tokens))
    )
    rng, shapes = np.random.default_rng(0), jax.eval_shape(init, jax.random.key(0))["params"]
    params = jax.tree.map(lambda array: jax.numpy.asarray(rng.normal(0, 0.5, array.shape), np.float32), shapes)
    return reader, spec, params, jax.jit(functools.partial(losses, model, params), static_argnums=2)


@pytest.mark.parametrize("guided", [False, True])
def test_the_cached_search_scores_its_outputs_as_training_would(guided):
    reader, spec, params, loss = tiny(guided)
    source = example(reader, "okapi")  # A word that can only be copied.
    beam = [found for found in Writer(spec, params).write([source], beams=3, most_steps=9)[0] if found.finished]
    assert beam and all(len(found.tokens) == 6 for found in beam if guided)
    for size in (20, 24):  # Padding changes nothing.
        records = spec.encode([source._replace(target=found.tokens) for found in beam])
        expected = loss(*padded(records, [size] * 3), Noise(), None)["loss"]
        found = [-found.log_probability / (len(found.tokens) + 1) for found in beam]
        np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_samples_depend_on_the_seed_and_not_on_the_batch():
    reader, spec, params, _ = tiny(True)
    write = functools.partial(Writer(spec, params).write, beams=2, temperature=5.0)
    batch = [example(reader, agent) for agent in ("dog", "cat", "okapi")]
    tokens = [
        [found.tokens for found in write(rows, seed=seed)[0]] for rows, seed in [(batch, 1), (batch[:2], 1), (batch, 2)]
    ]
    assert tokens[0] == tokens[1] != tokens[2] and tokens[0][0] != tokens[0][1]


def test_a_masked_node_has_no_influence():
    reader, spec, _, loss = tiny(False)
    rows = [example(reader)._replace(sides=example(reader, *nouns).sides) for nouns in (("dog", "cat"), ("cat", "dog"))]
    arrays, keys = padded(spec.encode(rows), [20] * 3), jax.vmap(jax.random.key)(np.zeros(2, np.uint32))
    assert (arrays[0][0].kinds == NODE).sum() == 6
    seen, masked = (np.asarray(loss(*arrays, Noise(nodes=rate), keys)["loss"]) for rate in (0.0, 1.0))
    assert seen[0] != pytest.approx(seen[1]) and masked[0] == pytest.approx(masked[1])


@pytest.mark.parametrize(("semantics", "tells"), [("bag", False), ("graph", True), ("sentence", True)])
def test_only_a_bag_cannot_tell_who_saw_whom(semantics, tells):
    reader = Reader(semantics, True, 40, 160, 250)
    assert (example(reader).sides != example(reader, "cat", "dog").sides) == tells

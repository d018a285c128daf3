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
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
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
    config = Seq2SeqConfig(
        feature_count=len(vocabulary.features),
        token_count=len(vocabulary.tokens),
        hidden_size=8,
        wide_size=8,
        heads=2,
        encoder_layers=(1, 1),
        decoder_layers=2,
        hints=guided,
        advance="token" if guided else "",
    )
    spec = Seq2SeqSpec(config, vocabulary, None, {}, {})
    model = Seq2Seq(config)
    sides, targets = padded(spec.encode([example(reader)]), [20] * 3)
    init = functools.partial(
        model.init, method=lambda model: model(model.encode(sides), jax.numpy.asarray(targets.tokens))
    )
    shapes = jax.eval_shape(init, jax.random.key(0))["params"]
    rng = np.random.default_rng(0)
    params = jax.tree.map(lambda array: jax.numpy.asarray(rng.normal(0, 0.5, array.shape), np.float32), shapes)
    return reader, spec, params, jax.jit(functools.partial(losses, model, params), static_argnums=2)


@pytest.mark.parametrize("guided", [False, True])
def test_the_cached_search_scores_its_outputs_as_training_would(guided):
    reader, spec, params, loss = tiny(guided)
    source = example(reader, "okapi")  # A word that can only be copied.
    [beam] = Writer(spec, params).write([source], beams=3, most_steps=9)
    outputs = [output for output in beam if output.finished]
    assert outputs
    if guided:  # Each has a token for each leaf.
        assert [len(output.tokens) for output in outputs] == [6, 6, 6]

    records = spec.encode([source._replace(target=output.tokens) for output in outputs])
    mean_costs = [-output.log_probability / (len(output.tokens) + 1) for output in outputs]
    for size in (20, 24):  # Padding changes nothing.
        expected = loss(*padded(records, [size] * 3), Noise(), None)["loss"]
        np.testing.assert_allclose(mean_costs, expected, rtol=1e-4)


def test_samples_depend_on_the_seed_and_not_on_the_batch():
    reader, spec, params, _ = tiny(True)
    writer = Writer(spec, params)
    batch = [example(reader, agent) for agent in ("dog", "cat", "okapi")]

    def samples_of_first_row(rows, seed):
        beams = writer.write(rows, beams=2, temperature=5.0, seed=seed)
        return [output.tokens for output in beams[0]]

    first, second = samples_of_first_row(batch, seed=1)
    assert first != second
    assert samples_of_first_row(batch[:2], seed=1) == [first, second]
    assert samples_of_first_row(batch, seed=2) != [first, second]


def test_a_masked_node_has_no_influence():
    reader, spec, _, loss = tiny(False)
    rows = [example(reader)._replace(sides=example(reader, *nouns).sides) for nouns in (("dog", "cat"), ("cat", "dog"))]
    sides, targets = padded(spec.encode(rows), [20] * 3)
    keys = jax.vmap(jax.random.key)(np.zeros(2, np.uint32))
    assert (sides[0].kinds == NODE).sum() == 6

    seen = np.asarray(loss(sides, targets, Noise(nodes=0.0), keys)["loss"])
    masked = np.asarray(loss(sides, targets, Noise(nodes=1.0), keys)["loss"])
    assert seen[0] != pytest.approx(seen[1])
    assert masked[0] == pytest.approx(masked[1])


@pytest.mark.parametrize(("semantics", "tells"), [("bag", False), ("graph", True), ("sentence", True)])
def test_only_a_bag_cannot_tell_who_saw_whom(semantics, tells):
    reader = Reader(semantics, True, 40, 160, 250)
    assert (example(reader).sides != example(reader, "cat", "dog").sides) == tells

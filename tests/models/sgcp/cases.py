"""Tiny random models and examples."""

import random

import jax
import jax.numpy as jnp
import numpy as np

from sgcp_jax.models.sgcp.inputs import Encoder, Example
from sgcp_jax.models.sgcp.network import SGCP
from sgcp_jax.models.sgcp.readout import likely_tokens
from sgcp_jax.models.sgcp.spec import model_config
from tests.stand_ins import WholeWords, random_tree

PIECES = ["<s>", "</s>", "<unk>", *"abcdefg."]
WORDS = [*PIECES[3:], "x", "y", "z"]  # The last three are unknown.
ADDITIONS = dict.fromkeys(["look_ahead", "context_layer", "joint_gate"], True)


def random_cases(seed, count):
    """Returns triples of the source's words, the target's parse and a height."""
    rng = random.Random(seed)
    trees = [random_tree(rng, WORDS, 4) for _ in range(count)]
    return [(rng.choices(WORDS, k=rng.randint(1, 7)), tree, rng.randint(1, tree.height)) for tree in trees]


def batch(cases, encoder, spare=0, steps=None):
    """Returns inputs and targets, with `spare` more padding on every axis than they need."""
    examples = []
    sentences = []
    for words, tree, height in cases:
        source = encoder.pieces(words)
        examples.append(Example(encoder.extended(source, source), encoder.nodes(tree).table, height))
        sentences.append(encoder.extended(encoder.pieces(tree.tokens()), source))
    steps = steps or max(map(len, sentences)) + 1 + spare
    inputs = encoder.inputs(
        examples,
        source=max(len(example.source) for example in examples) + spare,
        depth=max(example.height for example in examples) + 1 + spare,
        width=max(encoder.nodes(tree).width for _, tree, _ in cases) + spare,
        leaves=steps,
    )
    return inputs, encoder.targets(examples, sentences, steps)


def extended_log_probs(config, memory, prediction):
    """Returns eq. 9 for every id of the extended vocabulary, with -inf for those that a source does not add."""
    ids, log_probs = likely_tokens(config, memory, prediction, config.vocab_size)
    every = jnp.arange(config.vocab_size + memory.source.shape[1], dtype=ids.dtype)
    return jnp.where(ids[..., None] == every[None, None, None], log_probs[..., None], -jnp.inf).max(axis=2)


def random_model(seed, wiring="paper", tie_embeddings=False, dropout_rate=0.0, pieces=PIECES, **additions):
    """Returns a model, its encoder, and float64 weights of which none is zero."""
    subwords = WholeWords(pieces)
    sizes = {"embedding_size": 5, "hidden_size": 6, "encoder_layers": 2, "decoder_layers": 2}
    model = SGCP(model_config(subwords, wiring, tie_embeddings=tie_embeddings, **sizes, **additions), dropout_rate)
    encoder = Encoder(subwords, model.config.vocab_size)
    with jax.enable_x64(False):
        shapes = jax.eval_shape(model.init, jax.random.key(0), batch(random_cases(0, 1), encoder)[0])["params"]
    rng = np.random.default_rng(seed)
    return model, encoder, jax.tree.map(lambda shape: rng.normal(0, 0.5, shape.shape), shapes)

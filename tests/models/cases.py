"""Tiny random models and examples."""

import random

import jax
import numpy as np

from sgcp_jax.data.sgcp.arrays import Encoder, Example
from sgcp_jax.data.sgcp.spec import model_config
from sgcp_jax.models.sgcp.model import SGCP
from tests.stand_ins import WholeWords, random_tree

PIECES = ["<s>", "</s>", "<unk>", *"abcdefg."]
WORDS = [*PIECES[3:], "x", "y", "z"]  # The last three are unknown.


def random_cases(seed, count):
    """(source words, the target's parse, a height) triples."""
    rng = random.Random(seed)
    trees = [random_tree(rng, WORDS, 4) for _ in range(count)]
    return [(rng.choices(WORDS, k=rng.randint(1, 7)), tree, rng.randint(1, tree.height)) for tree in trees]


def batch(cases, encoder, spare=0, steps=None):
    """Inputs and targets, with `spare` more padding on every axis than they need."""
    examples = [Example(encoder.pieces(words), encoder.nodes(tree), height) for words, tree, height in cases]
    sentences = [encoder.pieces(tree.tokens()) for _, tree, _ in cases]
    steps = steps or max(len(sentence.ids) for sentence in sentences) + 1 + spare
    inputs = encoder.inputs(
        examples,
        source=max(len(example.source.ids) for example in examples) + spare,
        depth=max(example.height for example in examples) + 1 + spare,
        width=max(example.template.width for example in examples) + spare,
        leaves=steps,
    )
    return inputs, encoder.targets(examples, sentences, steps)


def random_model(seed, wiring="paper", tie_embeddings=False, dropout_rate=0.0, pieces=PIECES):
    """A model, its encoder, and float64 weights of which none is zero."""
    subwords = WholeWords(pieces)
    sizes = {"embedding_size": 5, "hidden_size": 6, "encoder_layers": 2, "decoder_layers": 2}
    model = SGCP(model_config(subwords, wiring, tie_embeddings=tie_embeddings, **sizes), dropout_rate)
    encoder = Encoder(subwords, model.config.vocab_size)
    with jax.enable_x64(False):
        shapes = jax.eval_shape(model.init, jax.random.key(0), batch(random_cases(0, 1), encoder)[0])["params"]
    rng = np.random.default_rng(seed)
    return model, encoder, jax.tree.map(lambda shape: rng.normal(0, 0.5, shape.shape), shapes)

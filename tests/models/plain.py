"""Plain NumPy for one unpadded example, in which the baselines' tests state their equations."""

import jax
import numpy as np
from scipy.special import expit, log_softmax

from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.text.subwords import END, START


def random_weights(network):
    """No weight is zero or one, so that none can go missing unnoticed."""
    blank = Sequences(np.zeros((1, 1), np.int32), np.ones(1, np.int32))
    with jax.enable_x64(False):
        shapes = jax.eval_shape(network.init, jax.random.key(0), blank, blank)["params"]
    rng = np.random.default_rng(0)
    return jax.tree.map(lambda array: rng.normal(0, 0.6, array.shape), shapes)


def batch_of(sequences, size=9):
    return Sequences.padded([np.array(ids, np.int32) for ids in sequences], size)


def ended(*sequences):
    return [[*ids, END] for ids in sequences]


def shifted(ids):
    return [START, *ids[:-1]]


def linear(weights, values):
    return values @ weights["kernel"] + weights.get("bias", 0)


def lstm_step(weights, hidden, cell, inputs):
    i, f, o, g = np.split(linear(weights["input"], inputs) + hidden @ weights["recurrent_kernel"], 4)
    cell = expit(f + 1) * cell + expit(i) * np.tanh(g)
    return expit(o) * np.tanh(cell), cell


def lstm(weights, inputs):
    hidden = cell = np.zeros(len(weights["recurrent_kernel"]))
    states = []
    for step_inputs in inputs:
        hidden, cell = lstm_step(weights, hidden, cell, step_inputs)
        states.append(hidden)
    return np.array(states)


def both_ways(weights, inputs):
    return lstm(weights["forward"], inputs), lstm(weights["backward"], inputs[::-1])[::-1]


def with_latent(rows, latent):
    return np.array([np.concatenate([row, latent]) for row in rows])


def costs(logits, ids):
    return -log_softmax(logits, axis=-1)[np.arange(len(ids)), ids]


def gaussian_kl(mean, log_variance):
    deviation = np.exp(log_variance / 2)
    return np.sum(-np.log(deviation) + (deviation**2 + mean**2) / 2 - 1 / 2)


def stepwise_costs(network, params, source, guide, target):
    """The cost of each of the target's ids by the network's search steps, for one row."""
    run = jax.jit(network.apply, static_argnames="method")
    memory, state = run({"params": params}, batch_of([source]), batch_of([guide]), method="begin")
    found = []
    for previous, true in zip(shifted(target), target, strict=True):
        log_probs, state = run({"params": params}, memory, state, np.array([[previous]], np.int32), method="step")
        found.append(-float(log_probs[0, 0, true]))
    return found

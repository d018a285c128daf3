"""Beam search with any of these networks, each a Flax module with two methods:

- `begin(source, guide)` returns what all the beams of a row share, and the first state, whose arrays begin [batch, 1].
- `step(memory, state, previous)` takes each beam's last piece, and returns the log-probability of each next one,
  [batch, beam, vocab], and the new state.

Calling the module itself must create all its weights.
"""

import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.search import Candidates, Hypotheses, beam_search
from sgcp_jax.nn.top_k import top_indices
from sgcp_jax.text.subwords import END, START, UNKNOWN


@functools.partial(jax.jit, static_argnames=("network", "beams", "steps"))
def search(network: nn.Module, params: Any, inputs: tuple[Sequences, Sequences], beams: int, steps: int) -> Hypotheses:
    """Returns the likeliest outputs for a batch of sources and guides."""
    run: Any = functools.partial(network.apply, {"params": params})

    def step(state: Any, previous: Array) -> tuple[Candidates, Any]:
        log_probs, state = run(memory, state, previous, method="step")
        log_probs = log_probs.at[..., (START, UNKNOWN)].set(-jnp.inf)  # Neither can be spelt.
        tokens = top_indices(log_probs, min(beams, log_probs.shape[-1]))  # [batch, beam, candidate]
        return Candidates(tokens, jnp.take_along_axis(log_probs, tokens, axis=-1), jnp.zeros_like(previous)), state

    with jax.default_matmul_precision("highest"):  # For the same outputs on every device.
        memory, first_state = run(*inputs, method="begin")
        state = jax.tree.map(lambda array: jnp.repeat(array, beams, axis=1), first_state)
        return beam_search(step, state, steps=steps, start_id=START, end_id=END)

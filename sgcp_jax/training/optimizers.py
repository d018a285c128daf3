"""The optimisers and their learning rate."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array
from ml_collections import ConfigDict

OPTIMIZERS = ("adam", "muon")

_MUON_RMS = 0.2  # Of an update before the learning rate. It is about Adam's, so that one rate serves both.


def make_optimizer(train: ConfigDict) -> optax.GradientTransformation:
    """Returns the optimiser that the `train` section of a config describes."""

    def rate(step: Any) -> Array:
        return learning_rate(train, step)

    if train.optimizer == "muon":
        rule = optax.contrib.muon(rate, consistent_rms=_MUON_RMS, muon_weight_dimension_numbers=_hidden_matrices)
    else:
        rule = optax.adam(rate)
    return optax.chain(_clip_and_decay(train.clip_norm, train.get("weight_decay", 0)), rule)


def _hidden_matrices(params: Any) -> Any:
    """Marks the arrays that Muon updates. Adam takes the rest: embeddings, biases and single outputs."""

    def mark(path: tuple[Any, ...], array: Array) -> Any:
        name = path[-1].key
        is_hidden = name.endswith("kernel") and min(array.shape) > 1
        return optax.contrib.MuonDimensionNumbers() if is_hidden else None

    return jax.tree.map_with_path(mark, params)


def learning_rate(train: ConfigDict, step: Any) -> Array:
    """Returns the learning rate of a step, counting from 0.

    It rises over the warm-up, holds, and falls to zero over the last `decay_share` of the steps. A model that has
    the setting `halve_every` also halves it after each so many steps.
    """
    step = jnp.asarray(step, jnp.float32)
    rising = (step + 1) / (train.warmup_steps + 1)
    falling = (train.steps - step) / max(1, train.decay_share * train.steps)
    rate = train.learning_rate * jnp.minimum(1, jnp.minimum(rising, falling))
    if period := train.get("halve_every"):
        rate *= 0.5 ** (step // period)
    return rate


def _clip_and_decay(limit: float, decay: float) -> optax.GradientTransformation:
    """Clips by the global norm, and adds the gradient of an L2 penalty, as PyTorch's Adam does for weight decay.

    Unlike Optax it sums row by row: XLA's CPU backend takes half a paper-size step to sum the largest array at once.
    """

    def clip(gradients: Any, params: Any) -> Any:
        row_sums = [jnp.square(array).sum(axis=-1) for array in jax.tree.leaves(gradients)]
        row_sums = jax.lax.optimization_barrier(row_sums)  # Or XLA would fuse the two sums again.
        norm = jnp.sqrt(jnp.concatenate([sums.ravel() for sums in row_sums]).sum())
        clipped = optax.tree.scale(limit / jnp.maximum(norm, limit), gradients)
        return optax.tree.add_scale(clipped, decay, params) if decay else clipped

    return optax.stateless(clip)

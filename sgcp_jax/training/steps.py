"""The training and validation steps over all devices."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data.batches import Batch
from sgcp_jax.runtime import devices
from sgcp_jax.training.optimizers import make_optimizer

Sums = dict[str, Array]  # Each of a task's values summed over a batch, and the count of "examples".


class TrainState(NamedTuple):
    step: Any  # Updates made so far.
    params: Any
    optimizer: Any


def first_state(task: Task, config: ConfigDict) -> TrainState:
    params = task.init(jax.random.key(config.seed))
    return TrainState(np.zeros((), np.int32), params, jax.jit(make_optimizer(config.train).init)(params))


def blank_state(task: Task, config: ConfigDict) -> TrainState:
    """Zeros in the shapes of a state."""
    shapes = jax.eval_shape(lambda: first_state(task, config))
    return jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)


def training_step(task: Task, config: ConfigDict) -> Callable[[TrainState, Batch], tuple[TrainState, Sums]]:
    optimizer = make_optimizer(config.train)

    def objective(params: Any, batch: Batch, step_key: Array) -> tuple[Array, Sums]:
        # An example's randomness comes from the seed, the step and its row, whatever device it lands on.
        keys = jax.vmap(jax.random.fold_in, (None, 0))(step_key, batch.rows)
        sums = _sums(task.losses(params, batch.arrays, keys), batch)
        # Not the batch's own count, which would give the examples of a short batch more weight.
        return sums["loss"] / config.train.batch_size, sums

    def step(state: TrainState, batch: Batch) -> tuple[TrainState, Sums]:
        step_key = jax.random.fold_in(jax.random.key(config.seed), state.step + 1)
        gradient = jax.grad(objective, has_aux=True)
        gradients, sums = _total(lambda part: gradient(state.params, part, step_key), batch, config.train)
        with jax.numpy_dtype_promotion("standard"):  # Adam raises a float to an integer count.
            updates, optimizer_state = optimizer.update(gradients, state.optimizer, state.params)
        return TrainState(state.step + 1, optax.apply_updates(state.params, updates), optimizer_state), sums

    return devices.data_parallel(step, donate=True)


def validation_step(task: Task, config: ConfigDict) -> Callable[[Any, Batch], Sums]:
    def step(params: Any, batch: Batch) -> Sums:
        return _total(lambda part: _sums(task.losses(params, part.arrays, None), part), batch, config.train)

    return devices.data_parallel(step)


def _total(function: Callable[[Batch], Any], batch: Batch, train: ConfigDict) -> Any:
    """The sum of `function` over the parts of a device's rows, and over all devices."""
    with jax.default_matmul_precision(devices.product_precision(train.products)):
        if train.accumulate == 1:
            return devices.sum_over_devices(function(batch))
        size = len(batch.rows) // train.accumulate
        parts = jax.tree.map(lambda rows: rows.reshape(train.accumulate, size, *rows.shape[1:]), batch)
        function = jax.jit(function)  # To trace it once for both uses.
        zeros = optax.tree.zeros_like(jax.eval_shape(function, jax.tree.map(lambda rows: rows[0], parts)))
        total = jax.lax.scan(lambda total, part: (optax.tree.add(total, function(part)), None), zeros, parts)[0]
        return devices.sum_over_devices(total)


def means(batches: list[Sums]) -> dict[str, float]:
    """Each value's mean over the examples of several batches."""
    fetched = jax.device_get(batches)
    totals = {name: sum(float(sums[name]) for sums in fetched) for name in fetched[0]}
    return {name: total / totals["examples"] for name, total in totals.items() if name != "examples"}


def _sums(values: dict[str, Array], batch: Batch) -> Sums:
    weights = jnp.asarray(batch.weights, values["loss"].dtype)
    return {"examples": weights.sum(), **{name: (value * weights).sum() for name, value in values.items()}}

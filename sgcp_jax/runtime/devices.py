"""Spreads work over the local devices. This is the only module that calls `jax.pmap`."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

import jax

_AXIS = "devices"
# Every device holds its own copy of the weights and runs the whole optimiser.
_MOST_CPU_DEVICES = 4


def split_cpu_into_devices() -> None:
    """Makes CPU cores separate devices, as XLA shares a recurrent step poorly between threads.

    A count that the user set stands, as does that of a JAX already in use. Accelerators are not affected.
    """
    is_set = jax.config.values["jax_num_cpu_devices"] > 0 or "device_count" in os.environ.get("XLA_FLAGS", "")
    if not is_set:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        with contextlib.suppress(RuntimeError):
            jax.config.update("jax_num_cpu_devices", min(cores, _MOST_CPU_DEVICES))


def padded_rows(batch_size: int) -> int:
    """The least number of rows that holds a batch and divides evenly between the devices."""
    return batch_size + -batch_size % jax.local_device_count()


def data_parallel(function: Callable[[Any, Any], Any], donate: bool = False) -> Callable[[Any, Any], Any]:
    """Compiles `function(shared, batch)` to run on every device, each with its share of the batch's rows.

    The function must give the same result on all devices, as `sum_over_devices` does. With `donate`, the
    memory of `shared` is reused for the result.
    """
    mapped = jax.pmap(function, _AXIS, in_axes=(None, 0), out_axes=None, donate_argnums=(0,) if donate else ())
    count = jax.local_device_count()

    def call(shared: Any, batch: Any) -> Any:
        return mapped(shared, jax.tree.map(lambda rows: rows.reshape(count, -1, *rows.shape[1:]), batch))

    return call


def sum_over_devices(values: Any) -> Any:
    return jax.lax.psum(values, _AXIS)


def replicate(values: Any) -> Any:
    """Puts a copy on every device, laid out as `data_parallel` returns it, which saves a second compilation."""
    mesh = jax.sharding.Mesh(jax.local_devices(), _AXIS)
    return jax.device_put(values, jax.NamedSharding(mesh, jax.P()))

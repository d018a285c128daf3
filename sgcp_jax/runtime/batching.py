"""Runs a compiled function over many rows, in batches of few shapes and on all of this process's devices."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from sgcp_jax.runtime import devices
from sgcp_jax.text.files import chunks

_SMALL_BATCHES = (1, 8)  # These run on one device.


class Batcher:
    """`function(params, inputs, **settings)` is jitted, and returns arrays with a row for each row of `inputs`."""

    def __init__(self, function: Callable[..., Any], params: Any) -> None:
        self._function, self._params = function, jax.device_put(params)
        self._parallel = functools.cache(
            lambda **settings: devices.row_parallel(functools.partial(function, **settings))
        )

    @functools.cached_property
    def _replicated(self) -> Any:
        return devices.replicate(self._params)

    def run(
        self, rows: Sequence[int], per_device: int, build: Callable[[list[int]], Any], **settings: Any
    ) -> Iterator[tuple[int, list[np.ndarray]]]:
        """Each of `rows` with its part of each array returned. `build` makes the inputs of some rows."""
        full = max(1, per_device) * jax.local_device_count()
        for chosen in chunks(rows, full):
            count = min(count for count in (*_SMALL_BATCHES, full) if count >= len(chosen))
            inputs = build(np.resize(chosen, count).tolist())
            if count == full and jax.local_device_count() > 1:
                found = map(np.concatenate, jax.device_get(self._parallel(**settings)(self._replicated, inputs)))
            else:
                found = jax.device_get(self._function(self._params, inputs, **settings))
            for row, *arrays in zip(chosen, *found, strict=False):
                yield row, arrays

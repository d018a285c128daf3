"""Runs a compiled function over rows of different lengths, in batches of few shapes, on all local devices."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from sgcp_jax.runtime import devices, forks, memory
from sgcp_jax.text.files import chunks

_SMALL_BATCHES = (1, 8)  # Numbers of rows that run on one device.
_FEW_ROWS = 64


class Sizing(NamedTuple):
    """How a model's rows are padded and batched. Each padded size costs a compilation."""

    sizes: Sequence[int]  # In rising order. Past the last, the sizes are powers of two.
    budget: int  # For one device: a batch's rows, times its padded size, times the cost of a row.
    least_size_of_few: int = 0  # A call with few rows pads them all to at least this, and so compiles once.

    def padded_size(self, length: int) -> int:
        """Returns the least size that holds `length`.

        >>> sizing = Sizing(sizes=(12, 20), budget=1000)
        >>> [sizing.padded_size(length) for length in (1, 12, 13, 21, 33)]
        [12, 12, 20, 32, 64]
        """
        power_of_two = 1 << (length - 1).bit_length()
        return next((size for size in self.sizes if size >= length), power_of_two)


class Batcher:
    """Holds a model's weights on the devices, and feeds it batches.

    `function(params, inputs, **settings)` is jitted, and returns arrays with one row for each row of `inputs`. A
    model of a great `width` keeps to one CPU device, which shares each product among the cores. Its batches take
    so long that it need not keep their working memory.
    """

    def __init__(self, function: Callable[..., Any], params: Any, sizing: Sizing, width: int = 0) -> None:
        forks.check_not_forked()
        self._is_wide_on_cpu = width >= devices.WIDE and jax.default_backend() == "cpu"
        if self._is_wide_on_cpu:
            memory.stop_reusing_large_blocks()
        self._function = function
        self._params = jax.device_put(params)
        self._sizing = sizing
        self._on_all_devices = functools.cache(
            lambda **settings: devices.row_parallel(functools.partial(function, **settings))
        )

    def run(
        self,
        lengths: Sequence[int],
        build: Callable[[list[int], int], Any],
        *,
        row_cost: int = 1,
        durations: Sequence[int] | None = None,
        **settings: Any,
    ) -> Iterator[tuple[int, Any]]:
        """Yields the number of each row with its part of the function's result, in no particular order.

        Args:
            lengths: for each row, the size that it must be padded to at least.
            build: makes the inputs of the rows with the given numbers, padded to the given size.
            row_cost: how much of the budget a position takes, such as the number of beams.
            durations: a search runs until its last row ends, so rows that should take equally long go together.
            settings: the function's static arguments.
        """
        forks.check_not_forked()
        device_count = 1 if self._is_wide_on_cpu else jax.local_device_count()
        for size, rows in self._rows_by_size(lengths).items():
            if durations is not None:
                rows.sort(key=durations.__getitem__)
            rows_per_device = max(1, self._sizing.budget // (size * row_cost))
            full_batch = rows_per_device * device_count
            for batch_rows in chunks(rows, full_batch):
                # A short batch is filled up by repeating its rows.
                batch_size = min(count for count in (*_SMALL_BATCHES, full_batch) if count >= len(batch_rows))
                inputs = build(np.resize(batch_rows, batch_size).tolist(), size)
                is_spread = batch_size == full_batch and device_count > 1
                arrays, structure = jax.tree.flatten(self._call(inputs, is_spread, settings))
                if self._is_wide_on_cpu:
                    memory.release_freed_memory()
                for row, *row_arrays in zip(batch_rows, *arrays, strict=False):
                    yield row, jax.tree.unflatten(structure, row_arrays)

    def _rows_by_size(self, lengths: Sequence[int]) -> dict[int, list[int]]:
        least = self._sizing.least_size_of_few if len(lengths) <= _FEW_ROWS else 0
        rows_by_size = defaultdict(list)
        for row, length in enumerate(lengths):
            rows_by_size[self._sizing.padded_size(max(least, length))].append(row)
        return rows_by_size

    def _call(self, inputs: Any, is_spread: bool, settings: dict[str, Any]) -> Any:
        if not is_spread:
            return jax.device_get(self._function(self._params, inputs, **settings))
        by_device = jax.device_get(self._on_all_devices(**settings)(self._replicated_params, inputs))
        return jax.tree.map(np.concatenate, by_device)

    @functools.cached_property
    def _replicated_params(self) -> Any:
        return devices.replicate(self._params)

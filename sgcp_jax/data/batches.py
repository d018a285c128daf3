"""Orders examples into batches of few shapes. The batch of a step depends only on the seed and the step."""

import bisect
import functools
import itertools
import math
import os
import tempfile
import weakref
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from sgcp_jax.data.store import Places, Store
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.cache import cache_folder

# A shape costs a compilation, which a bucket with fewer batches than this would not repay.
_LEAST_BATCHES = 8
_PLACE_BYTES = 16
_SAMPLE = 100_000

# Builds padded arrays from records, the padded sizes, and a random number from 0 to 1 for each record.
Builder = Callable[[list[list[np.ndarray]], tuple[int, ...], Float[np.ndarray, " batch"]], Any]


class Batch(NamedTuple):
    arrays: Any
    rows: Int[np.ndarray, " batch"]  # Places in the batch of all hosts.
    weights: Float[np.ndarray, " batch"]  # 0 for a row that only fills the batch, and otherwise 1.


class Batches:
    """Every example once an epoch, in a fresh order, in the first bucket that it fits.

    Each of `buckets` has a limit for each padded axis; a last bucket takes all that is left. A batch has up to
    `batch_size` examples. Only the given `rows` of it are read, and those past its examples are filling.
    """

    def __init__(
        self, store: Store, build: Builder, buckets: Sequence[Sequence[int]], batch_size: int, rows: range, seed: int
    ) -> None:
        self._store, self._build, self._batch_size, self._seed = store, build, batch_size, seed
        self._rows = np.array(rows, np.int32)
        self._buckets: list[_Bucket] = []
        for limits in [*buckets, store.greatest_sizes]:
            bucket = _Bucket(store, limits, self._buckets)
            if bucket.count >= (1 if limits is store.greatest_sizes else _LEAST_BATCHES * batch_size):
                self._buckets.append(bucket)
        counts = (-(-bucket.count // batch_size) for bucket in self._buckets)
        self._first_batches = list(itertools.accumulate(counts, initial=0))
        self.per_epoch = self._first_batches[-1]

    @classmethod
    def for_run(cls, store: Store, build: Builder, buckets: Sequence[Sequence[int]], config: ConfigDict) -> "Batches":
        """Returns this process's rows of the batches that a run's config asks for."""
        batch_size = config.train.batch_size
        rows = devices.local_rows(batch_size, config.train.accumulate)
        return cls(store, build, buckets, batch_size, rows, config.seed)

    def at(self, step: int) -> Batch:
        epoch, index = divmod(step, self.per_epoch)
        [batch] = _permuted(np.array([index]), self.per_epoch, (self._seed, epoch, 0)).tolist()
        number = bisect.bisect(self._first_batches, batch) - 1
        bucket, first = self._buckets[number], (batch - self._first_batches[number]) * self._batch_size
        count = min(self._batch_size, bucket.count - first)
        members = _permuted(first + (self._rows % count).astype(np.int64), bucket.count, (self._seed, epoch, 1, number))
        draws = np.random.default_rng([self._seed, step, 2]).random(count)[self._rows % count]
        arrays = self._build(self._store.read(bucket.places(members)), bucket.shape, draws)
        return Batch(arrays, self._rows, (self._rows < count).astype(np.float32))


def even_buckets(store: Store, count: int) -> list[list[int]]:
    """Limits that part the examples by size into `count` buckets, of which the last, for outliers, is left unsaid."""
    stride = 1 + len(store) // _SAMPLE
    sizes = np.concatenate([sizes[::stride].copy() for _, sizes in store.index()])
    parts = np.array_split(sizes[np.argsort(sizes.sum(axis=1), kind="stable")], min(len(sizes), max(1, count - 1)))
    return [np.percentile(part, 90, axis=0).astype(int).tolist() for part in parts][: count - 1]


class _Bucket:
    """The examples within `limits` that no earlier bucket took. Their places are in a nameless file."""

    def __init__(self, store: Store, limits: Sequence[int], earlier: Sequence["_Bucket"]) -> None:
        self._limits, self.count = np.array(limits), 0
        self._file = tempfile.TemporaryFile(dir=cache_folder("examples"))  # noqa: SIM115 (closed with this object)
        weakref.finalize(self, self._file.close)
        greatest = np.zeros(len(limits), np.int64)
        for places, sizes in store.index():
            fits = self._fits(sizes)
            for bucket in earlier:
                fits &= ~bucket._fits(sizes)
            self._file.write(places[fits].tobytes())
            self.count += int(fits.sum())
            greatest = np.maximum(greatest, sizes[fits].max(axis=0, initial=0))
        self._file.flush()
        self.shape = tuple(greatest.tolist())

    def _fits(self, sizes: np.ndarray) -> np.ndarray:
        return np.all(sizes <= self._limits, axis=1)

    def places(self, members: Int[np.ndarray, " batch"]) -> Places:
        descriptor = self._file.fileno()
        found = b"".join(os.pread(descriptor, _PLACE_BYTES, _PLACE_BYTES * member) for member in members.tolist())
        return np.frombuffer(found, np.int64).reshape(-1, 2)


def _permuted(numbers: Int[np.ndarray, " n"], size: int, seed: tuple[int, ...]) -> Int[np.ndarray, " n"]:
    """Where a random permutation of `range(size)` sends `numbers`, found without holding that permutation.

    It is a Feistel network on the least square that holds `size`, applied again to what lands outside.
    """
    side = math.isqrt(size - 1) + 1
    numbers, pending = numbers.copy(), np.arange(len(numbers))
    while len(pending):
        left, right = np.divmod(numbers[pending], side)
        for shifts in _rounds(side, seed):
            left, right = right, (left + shifts[right]) % side
        numbers[pending] = left * side + right
        pending = pending[numbers[pending] >= size]
    return numbers


@functools.lru_cache(maxsize=64)
def _rounds(side: int, seed: tuple[int, ...]) -> Int[np.ndarray, "round side"]:
    return np.random.default_rng(seed).integers(side, size=(6, side))

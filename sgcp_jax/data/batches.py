"""Orders examples into batches of few shapes. The batch of a step depends only on the seed and the step."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

# A shape costs a compilation, which a bucket with fewer batches than this would not repay.
_LEAST_BATCHES = 8

# Builds the padded arrays of some examples, given their numbers, the padded sizes and the epoch.
Builder = Callable[[Int[np.ndarray, " batch"], tuple[int, ...], int], Any]


class Batch(NamedTuple):
    arrays: Any
    examples: Int[np.ndarray, " batch"]
    weights: Float[np.ndarray, " batch"]  # 0 for a row that only fills the batch, and otherwise 1.


class Batches:
    """Every example once an epoch, in a fresh order, in the first bucket that it fits.

    `sizes` and each of `buckets` have one column for each padded axis; a last bucket takes all that is left.
    A batch has up to `batch_size` examples and is filled up to `rows`.
    """

    def __init__(
        self,
        build: Builder,
        sizes: Int[np.ndarray, "example axis"],
        buckets: Sequence[Sequence[int]],
        batch_size: int,
        rows: int,
        seed: int,
    ) -> None:
        self._build, self._batch_size, self._rows, self._seed = build, batch_size, rows, seed
        self._members: list[np.ndarray] = []
        left = np.arange(len(sizes))
        for bucket in buckets:
            fits = (sizes[left] <= np.array(bucket)).all(axis=1)
            if fits.sum() >= _LEAST_BATCHES * batch_size:
                self._members.append(left[fits])
                left = left[~fits]
        if len(left):
            self._members.append(left)
        self._shapes = [tuple(sizes[members].max(axis=0).tolist()) for members in self._members]
        self.per_epoch = sum(-(-len(members) // batch_size) for members in self._members)
        self._plan = functools.lru_cache(maxsize=2)(self._plan_epoch)

    def at(self, step: int) -> Batch:
        epoch, index = divmod(step, self.per_epoch)
        chosen, shape = self._plan(epoch)[index]
        examples = np.resize(chosen, self._rows).astype(np.int32)
        weights = (np.arange(self._rows) < len(chosen)).astype(np.float32)
        return Batch(self._build(examples, shape, epoch), examples, weights)

    def _plan_epoch(self, epoch: int) -> list[tuple[np.ndarray, tuple[int, ...]]]:
        random = np.random.default_rng([self._seed, epoch, 0])
        plan = []
        for members, shape in zip(self._members, self._shapes, strict=True):
            cuts = range(self._batch_size, len(members), self._batch_size)
            plan += [(chosen, shape) for chosen in np.split(random.permutation(members), cuts)]
        return [plan[index] for index in random.permutation(len(plan))]

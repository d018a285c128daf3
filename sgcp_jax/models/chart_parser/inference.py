"""Parses with an exported span scorer."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.models.chart_parser.network import ChartConfig, SpanScorer, Words, span_index
from sgcp_jax.models.chart_parser.spec import ChartSpec, padded
from sgcp_jax.nn.cky import best_splits
from sgcp_jax.runtime.batching import Batcher
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree

_SIZES = (12, 16, 24, 32, 64, MAX_WORDS)  # Each costs a compilation, so a few sentences are all padded alike.
_FEW, _LEAST_SIZE_OF_FEW = 64, 32
_WORDS_AT_ONCE = 768


class _Loaded(NamedTuple):
    spec: ChartSpec
    batcher: Batcher
    fingerprint: str


class ChartParser:
    def __init__(self, location: str | Path) -> None:
        self._location = location

    @functools.cached_property
    def _loaded(self) -> _Loaded:
        description, params = read_model(self._location)
        return _Loaded(ChartSpec.described_by(description, self._location), Batcher(_chart, params), digest(params))

    @property
    def identity(self) -> str:
        return f"chart {self._loaded.fingerprint}"

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree | None]:
        by_size, least = defaultdict(list), _LEAST_SIZE_OF_FEW if len(sentences) <= _FEW else 0
        for index, words in enumerate(sentences):
            if 0 < len(words) <= MAX_WORDS:
                by_size[next(size for size in _SIZES if size >= max(least, len(words)))].append(index)

        def build(size: int, rows: list[int]) -> Words:
            return padded([self._loaded.spec.features(sentences[row]) for row in rows], size)

        trees: list[Tree | None] = [None] * len(sentences)
        for size, rows in by_size.items():
            spec, batcher, _ = self._loaded
            for row, chart in batcher.run(
                rows, _WORDS_AT_ONCE // size, functools.partial(build, size), config=spec.config
            ):
                trees[row] = _tree(spec, sentences[row], *chart)
        return trees

    def close(self) -> None:
        """There is no process to stop."""


@functools.partial(jax.jit, static_argnames="config")
def _chart(params: Any, words: Words, config: ChartConfig) -> tuple[Array, ...]:
    """Each span's split, whether it is a phrase and its best label as one, by width and start; and the tags."""
    with jax.default_matmul_precision("highest"):  # For the same trees on every device.
        logits: Any = SpanScorer(config).apply({"params": params}, words)
    size = words.features.shape[1]
    widths, starts = np.indices((size, size))
    places = span_index(starts, np.minimum(starts + widths + 1, size))
    odds = (logits.spans[..., 1:].max(axis=-1) - logits.spans[..., 0])[:, places]
    labels = (1 + logits.spans[..., 1:].argmax(axis=-1))[:, places]
    return best_splits(jnp.maximum(odds, 0)), odds > 0, labels, logits.tags.argmax(axis=-1)


def _tree(
    spec: ChartSpec,
    words: Sequence[str],
    splits: np.ndarray,
    is_phrase: np.ndarray,
    labels: np.ndarray,
    tags: np.ndarray,
) -> Tree:
    def nodes(start: int, width: int) -> tuple[Tree, ...]:
        if width == 1:
            below: tuple[Tree, ...] = (Tree(spec.tags[tags.item(start)], (), (words[start],)),)
        else:
            left = splits.item(width - 1, start)
            below = nodes(start, left) + nodes(start + left, width - left)
        if is_phrase.item(width - 1, start) or width == len(words):
            for label in reversed(spec.chains[labels.item(width - 1, start)]):
                below = (Tree(label, below),)
        return below

    return Tree(ROOT, nodes(0, len(words)))

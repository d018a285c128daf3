"""All that defines a chart parser but its weights, and how it turns words and trees into numbers."""

import dataclasses
import functools
import json
import re
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from sgcp_jax.models.chart_parser.network import ChartConfig, Words
from sgcp_jax.runtime.model_folder import Description
from sgcp_jax.syntax.tree import Tree

HASHED_ROWS = 4096  # For affixes and shapes. The row after them is that of all unknown words.
FEATURES = 5

_KIND = "parser"
_WORDS = "words.json"

Chain = tuple[str, ...]  # The labels of the phrases over one span, outermost first.


class ChartSpec:
    def __init__(self, config: ChartConfig, words: Sequence[str], chains: Sequence[Chain], tags: Sequence[str]) -> None:
        self.config, self.words, self.chains, self.tags = config, words, chains, tags
        self._rows = {word: row for row, word in enumerate(words, HASHED_ROWS + 1)}
        self._features = functools.lru_cache(maxsize=1 << 16)(self._word_features)

    def describe(self) -> Description:
        settings = {"config": dataclasses.asdict(self.config), "chains": list(map(" ".join, self.chains))}
        return Description(_KIND, {**settings, "tags": list(self.tags)}, {_WORDS: json.dumps(self.words).encode()})

    @classmethod
    def described_by(cls, description: Description, location: object) -> "ChartSpec":
        with description.of_kind(_KIND, "a parser", location) as settings:
            chains = [tuple(chain.split()) for chain in settings["chains"]]
            return cls(
                ChartConfig(**settings["config"]), json.loads(description.files[_WORDS]), chains, settings["tags"]
            )

    def features(self, sentence: Sequence[str]) -> np.ndarray:
        return np.array(list(map(self._features, sentence)), np.int32)

    def _word_features(self, word: str) -> tuple[int, ...]:
        lower = word.lower()
        kinds = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
        parts = (lower[:3], lower[-2:], lower[-4:], re.sub(r"(.)\1+", r"\1\1", kinds)[:6])
        hashes = (zlib.crc32(part.encode("utf-8", "replace"), kind) for kind, part in enumerate(parts))
        return (self._rows.get(lower, HASHED_ROWS), *(number % HASHED_ROWS for number in hashes))


def padded(sentences: Sequence[np.ndarray], size: int) -> Words:
    """`sentences` are from `ChartSpec.features`, and may have been flattened."""
    lengths = np.array([sentence.size // FEATURES for sentence in sentences], np.int32)
    features = np.zeros((len(sentences), size, FEATURES), np.int32)
    features[np.arange(size) < lengths[:, None]] = np.concatenate(sentences).reshape(-1, FEATURES)
    return Words(features, lengths)


def phrases(tree: Tree) -> dict[tuple[int, int], Chain]:
    """The chain over each span of a parse that is a phrase. The root is none."""
    found: dict[tuple[int, int], Chain] = {}
    for start, end, label in list(_brackets(tree, 0))[:-1]:
        if label:
            found[start, end] = (label, *found.get((start, end), ()))
    return found


def _brackets(node: Tree, start: int) -> Iterator[tuple[int, int, str]]:
    """In postorder. A word's tag has no label."""
    end = start + (not node.children)
    for child in node.children:
        inner = list(_brackets(child, end))
        yield from inner
        end = inner[-1][1]
    yield start, end, node.label if node.children else ""

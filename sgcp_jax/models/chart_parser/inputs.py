"""Files of parses as examples for the chart parser."""

import functools
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from sgcp_jax.data.store import Record, Store
from sgcp_jax.errors import InputError
from sgcp_jax.models.chart_parser.network import ChartConfig, Words, span_index
from sgcp_jax.models.chart_parser.spec import HASHED_ROWS, ChartSpec, padded, phrases
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import TextFile

_LAYOUT = 1  # Raise it whenever the same parses would give other records.
_HELD_OUT_ONE_IN = 100
_LEAST_COUNT = 3  # Rarer words teach the row of the unknown word.
_LONGER_CHAINS = 35  # The most chains of several phrases to know. Another counts as its outermost phrase.


class Treebank:
    """One parse a line. A hundredth of the sentences are for validation, in every spelling of their case."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._files = {path: TextFile(path) for path in paths}
        digest = hashlib.sha256()
        for lines in self._files.values():
            for line in lines:
                digest.update(f"{line}\n".encode())
        self.fingerprint = digest.hexdigest()

    @functools.cached_property
    def _splits(self) -> dict[str, list[Tree]]:
        splits: dict[str, list[Tree]] = {"train": [], "val": []}
        for path, lines in self._files.items():
            for number, line in enumerate(lines, 1):
                if line.strip():
                    tree = _read_parse(line, f"{path}, line {number}")
                    rank = int.from_bytes(hashlib.sha256(" ".join(tree.tokens()).lower().encode()).digest()[:4])
                    splits["train" if rank % _HELD_OUT_ONE_IN else "val"].append(tree)
        return splits

    def spec(self, vocab_size: int, **sizes: int) -> ChartSpec:
        trees = self._splits["train"]
        counts = Counter(word.lower() for tree in trees for word in tree.tokens())
        words = [word for word, count in counts.most_common(vocab_size) if count >= _LEAST_COUNT]
        longer = Counter(chain for tree in trees for chain in phrases(tree).values() if len(chain) > 1)
        chains = [(), *zip(PHRASES), *(chain for chain, _ in longer.most_common(_LONGER_CHAINS))]
        config = ChartConfig(HASHED_ROWS + 1 + len(words), labels=len(chains), tags=len(TAGS), **sizes)
        return ChartSpec(config, words, chains, TAGS)

    def store(self, split: str, spec: ChartSpec, max_length: int) -> Store:
        labels, tags = ({item: index for index, item in enumerate(items)} for items in (spec.chains, spec.tags))

        def records() -> Iterator[Record | None]:
            for tree in self._splits[split]:
                words = tree.tokens()
                spans = [
                    (span_index(*span), labels.get(chain, labels[chain[:1]])) for span, chain in phrases(tree).items()
                ]
                parts = [
                    spec.features(words),
                    np.array([tags[leaf.label] for leaf in tree.leaves()]),
                    np.array(spans, int),
                ]
                yield Record(parts, [len(words)]) if len(words) <= max_length else None

        return Store(repr(("parser", _LAYOUT, self.fingerprint, split, spec.describe(), max_length)), records)


def build(
    records: list[list[np.ndarray]], shape: tuple[int, ...], _: np.ndarray
) -> tuple[Words, np.ndarray, np.ndarray]:
    """The words, each span's label and each word's tag."""
    [size] = shape
    labels, tags = (np.zeros((len(records), count), np.int32) for count in (size * (size + 1) // 2, size))
    for row, (_, own_tags, spans) in enumerate(records):
        tags[row, : len(own_tags)], labels[row, spans[::2]] = own_tags, spans[1::2]
    return padded([features for features, *_ in records], size), labels, tags


def _read_parse(line: str, place: str) -> Tree:
    try:
        tree = read_tree(line)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    if not all(map(_is_whole, tree.children)):
        raise InputError(f"{place}: a parse needs one word under each tag. Give lines as `sgcp parse` prints them.")
    return tree


def _is_whole(node: Tree) -> bool:
    if node.children:
        return node.label in PHRASES and all(map(_is_whole, node.children))
    return node.label in TAGS and len(node.words) == 1

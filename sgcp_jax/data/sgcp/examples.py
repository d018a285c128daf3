"""SGCP's training examples: a source, and a target whose own parse, cut at a random height, is the template."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from jaxtyping import Float

from sgcp_jax.data.pairs import Pair
from sgcp_jax.data.sgcp.arrays import Encoder, Example
from sgcp_jax.data.store import Record, Store
from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.syntax.brackets import read_tree

_LAYOUT = 1  # Raise it whenever the same pairs would give other records, or cached ones will be misread.


@dataclasses.dataclass(frozen=True)
class Examples:
    """Makes records of pairs, and batches of records. The padded axes are source, steps, depth and width."""

    encoder: Encoder
    both_directions: bool
    max_length: int
    least_height: int
    fixed_steps: bool  # Pad every target to the limit, for a loss that counts the padding.

    def store(self, identity: str, pairs: Callable[[], Iterable[Pair]]) -> Store:
        """`identity` must differ for different pairs."""
        vocabulary = (hashlib.sha256(self.encoder.subwords.serialized).hexdigest(), self.encoder.vocab_size)
        key = ("sgcp", _LAYOUT, identity, vocabulary, self.both_directions, self.max_length, self.fixed_steps)
        return Store(repr(key), lambda: (record for pair in pairs() for record in self._records(pair)))

    def _records(self, pair: Pair) -> Iterator[Record | None]:
        encoder = self.encoder
        trees = [read_tree(pair.source.parse), read_tree(pair.target.parse)]
        sentences = [encoder.pieces(tree.tokens()) for tree in trees]
        if max(len(sentence.ids) for sentence in sentences) > self.max_length:
            yield None
            return
        for side in (1, 0) if self.both_directions else (1,):
            source, target, nodes = sentences[1 - side], sentences[side], encoder.nodes(trees[side])
            steps = 1 + (self.max_length if self.fixed_steps else len(target.ids))
            ids = [encoder.extended(sentence, source) for sentence in (source, target)]
            sizes = (len(source.ids), steps, 1 + nodes.height, nodes.width)
            yield Record([*ids, nodes.table, np.array([nodes.height])], sizes)

    def build(
        self, records: list[list[np.ndarray]], shape: tuple[int, ...], draws: Float[np.ndarray, " batch"]
    ) -> tuple[Inputs, Targets]:
        source, steps, depth, width = shape
        sources, targets, templates, own_heights = zip(*records, strict=True)
        # Uniform from the least height to the tree's own (section 4.4).
        own = np.concatenate(own_heights)
        least = np.minimum(self.least_height, own)
        heights = least + (draws * (own - least + 1)).astype(int)
        examples = list(map(Example, sources, templates, heights.tolist()))
        inputs = self.encoder.inputs(examples, source=source, depth=depth, width=width, leaves=steps)
        return inputs, self.encoder.targets(examples, targets, steps)


def greatest_height(store: Store) -> int:
    return store.greatest_sizes[2] - 1


def bucket_sizes(steps: Sequence[int]) -> list[tuple[int, int, int, int]]:
    """For each number of decoder steps, sizes of the other axes that hold most English examples of that length."""
    return [(n + 2 + n // 8, n, 5 + n // 2, 2 + n // 3) for n in sorted(steps)]

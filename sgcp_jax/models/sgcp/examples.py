"""SGCP's training examples: a source, and a target whose own parse, cut at a random height, is the template."""

import dataclasses
import hashlib
import random
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from jaxtyping import Float

from sgcp_jax.data.pairs import LENGTH_SLACK, Pair
from sgcp_jax.data.store import Record, Store
from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.models.sgcp.inputs import Encoder, Example
from sgcp_jax.models.sgcp.variations import masker, ragged
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks

_PAIRS_AT_ONCE = 4096
_LAYOUT = 2  # Raise it whenever the same pairs would give other records, or cached ones will be misread.


@dataclasses.dataclass(frozen=True)
class Examples:
    """Makes records of pairs, and batches of records. The padded axes are source, steps, depth and width."""

    encoder: Encoder
    both_directions: bool
    max_length: int
    least_height: int
    fixed_steps: bool  # Pad every target to the limit, for a loss that counts the padding.
    borrowed: float = 0.0  # The share of cut templates that are another sentence's.
    ragged: float = 0.0  # The share of templates with some phrases closed above the cut.
    masked: float = 0.0  # The share of examples with placeholders.

    def store(self, identity: str, pairs: Callable[[], Iterable[Pair]]) -> Store:
        """`identity` must differ for different pairs."""
        vocabulary = (hashlib.sha256(self.encoder.subwords.serialized).hexdigest(), self.encoder.vocab_size)
        settings = (
            self.both_directions,
            self.max_length,
            self.fixed_steps,
            self.borrowed > 0,
            self.ragged > 0,
            self.masked,
        )
        return Store(repr(("sgcp", _LAYOUT, identity, vocabulary, settings)), lambda: self._records(pairs))

    def _records(self, pairs: Callable[[], Iterable[Pair]]) -> Iterator[Record | None]:
        lenders = None
        if self.borrowed:
            from sgcp_jax.models.sgcp.borrowing import Lenders  # Its imports are slow.

            lenders = Lenders(sentence.parse for pair in pairs() for sentence in pair[:2])
        for chunk in chunks(pairs(), _PAIRS_AT_ONCE):
            kept: list[tuple[Tree, Tree]] = []
            for pair in chunk:
                source, target = read_tree(pair.source.parse), read_tree(pair.target.parse)
                if max(len(self.encoder.pieces(tree.tokens()).ids) for tree in (source, target)) > self.max_length:
                    yield None
                else:
                    kept += [(source, target), (target, source)][: 1 + self.both_directions]
            others = [[tree] for tree in lenders.nearest(kept)] if lenders else [[]] * len(kept)
            for (source, target), borrowed in zip(kept, others, strict=True):
                yield self._record(*self._varied(source, target, borrowed))

    def _varied(self, source: Tree, target: Tree, borrowed: list[Tree]) -> tuple[Tree, list[Tree]]:
        """The source, and the target's parse, any ragged cut of it and any borrowed tree, in that order."""
        if not (self.ragged or self.masked):
            return source, [target, *borrowed]
        rng = random.Random(repr((source.tokens(), target.tokens())))
        if rng.random() < self.masked:
            source, target, *borrowed = map(masker(source, target, self.encoder, rng), [source, target, *borrowed])
        return source, [target, *([ragged(target, rng)] if self.ragged else []), *borrowed]

    def _record(self, source_tree: Tree, trees: list[Tree]) -> Record:
        """`trees` are the target's parse, and any other tree over its words."""
        source, target = (self.encoder.pieces(tree.tokens()) for tree in (source_tree, trees[0]))
        tables, heights, widths = zip(*map(self.encoder.nodes, trees), strict=True)
        steps = 1 + (self.max_length if self.fixed_steps else len(target.ids))
        ids = [self.encoder.extended(sentence, source) for sentence in (source, target)]
        return Record([*ids, np.array(heights), *tables], (len(source.ids), steps, 1 + max(heights), max(widths)))

    def build(
        self, records: list[list[np.ndarray]], shape: tuple[int, ...], draws: Float[np.ndarray, " batch"]
    ) -> tuple[Inputs, Targets]:
        source, steps, depth, width = shape
        sources, targets, tree_heights, *tables = zip(*records, strict=True)
        # Uniform from the least height to the tree's own (section 4.4).
        greatest = np.array(tree_heights)
        least = np.minimum(self.least_height, greatest[:, 0])
        above, spare = np.divmod(draws * (greatest[:, 0] - least + 1), 1)  # What is spare is a second uniform draw.
        heights = least + above.astype(int)
        # A whole tree is always the target's own, so that the model follows one to the letter.
        borrows = (spare < self.borrowed) & (heights < greatest[:, -1])
        choices = np.where(borrows, -1, spare >= 1 - self.ragged)
        templates = [tables[choice][row] for row, choice in enumerate(choices.tolist())]
        examples = list(map(Example, sources, templates, heights.tolist()))
        leaves = steps + (LENGTH_SLACK if self.borrowed else 0)
        inputs = self.encoder.inputs(examples, source=source, depth=depth, width=width, leaves=leaves)
        return inputs, self.encoder.targets(examples, targets, steps)


def greatest_height(store: Store) -> int:
    return store.greatest_sizes[2] - 1


def bucket_sizes(steps: Sequence[int]) -> list[tuple[int, int, int, int]]:
    """For each number of decoder steps, sizes of the other axes that hold most English examples of that length."""
    return [(n + 2 + n // 8, n, 5 + n // 2, 2 + n // 3) for n in sorted(steps)]

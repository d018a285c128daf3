"""SGCP's training examples: a source, and a target whose own parse, cut at a random height, is the template.

Each pair is encoded once, into a record that is kept on disk. The height is drawn anew whenever a batch is built.
"""

import dataclasses
import hashlib
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from sgcp_jax.data.pairs import LENGTH_SLACK, Pair
from sgcp_jax.data.ragged import ragged
from sgcp_jax.data.store import Record, Store
from sgcp_jax.models.sgcp.arrays import Inputs, Targets
from sgcp_jax.models.sgcp.inputs import Encoder, Example
from sgcp_jax.models.sgcp.variations import masker
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks

if TYPE_CHECKING:
    from sgcp_jax.data.borrowing import Lenders

PairSource = Callable[[], Iterable[Pair]]

_PAIRS_AT_ONCE = 4096
_LAYOUT = 2  # Raise it whenever the same pairs would give other records, or cached ones will be misread.

# A record has up to three trees over the target's words: its own parse, any ragged cut of it, and any borrowed tree.
_OWN_TREE = 0
_RAGGED_TREE = 1
_BORROWED_TREE = -1


class Sizes(NamedTuple):
    """A length for each padded axis."""

    source: int  # In pieces.
    steps: int  # The target's pieces, and its end token.
    depth: int  # The template's levels, counting ROOT's.
    width: int  # The nodes of its widest level.


@dataclasses.dataclass(frozen=True)
class Examples:
    """Makes records of pairs, and batches of records.

    A record's parts are the source's ids, the target's ids, the height of each tree, and then each tree's table.
    """

    encoder: Encoder
    both_directions: bool  # Whether each pair is also used with its source as the target.
    max_length: int  # In pieces. A pair with a longer sentence is left out.
    least_height: int
    fixed_steps: bool  # Pad every target to the limit, for a loss that counts the padding.
    borrowed: float = 0.0  # The share of cut templates that are another sentence's.
    ragged: float = 0.0  # The share of templates with some phrases closed above the cut.
    masked: float = 0.0  # The share of examples with placeholders.

    def store(self, identity: str, pairs: PairSource, loose_pairs: PairSource | None = None) -> Store:
        """Returns the records of the pairs, from the cache if possible. `identity` must differ for different pairs."""
        vocabulary = (hashlib.sha256(self.encoder.subwords.serialized).hexdigest(), self.encoder.vocab_size)
        settings = (
            self.both_directions,
            self.max_length,
            self.fixed_steps,
            self.borrowed > 0,  # These two shares are drawn in `build`. A record only has the tree or not.
            self.ragged > 0,
            self.masked,
        )
        key = repr(("sgcp", _LAYOUT, identity, vocabulary, settings))

        def records() -> Iterator[Record | None]:
            yield from self._records(pairs, is_loose=False)
            if loose_pairs is not None:
                yield from self._records(loose_pairs, is_loose=True)

        return Store(key, records)

    def build(
        self, records: list[list[np.ndarray]], shape: tuple[int, ...], draws: Float[np.ndarray, " batch"]
    ) -> tuple[Inputs, Targets]:
        """Returns a batch, padded to the `Sizes` in `shape`. Each record's draw, from 0 to 1, chooses its template."""
        sizes = Sizes(*shape)
        sources, targets, tree_heights, *tables_by_tree = zip(*records, strict=True)
        trees, heights = self._choose_templates(np.array(tree_heights), draws)

        tables = [tables_by_tree[tree][row] for row, tree in enumerate(trees.tolist())]
        examples = list(map(Example, sources, tables, heights.tolist()))
        leaves = sizes.steps
        if self.borrowed:  # Another sentence's tree may have more leaves than the target has words.
            leaves += LENGTH_SLACK
        inputs = self.encoder.inputs(examples, source=sizes.source, depth=sizes.depth, width=sizes.width, leaves=leaves)
        return inputs, self.encoder.targets(examples, targets, sizes.steps)

    def _choose_templates(
        self, tree_heights: Int[np.ndarray, "batch tree"], draws: Float[np.ndarray, " batch"]
    ) -> tuple[Int[np.ndarray, " batch"], Int[np.ndarray, " batch"]]:
        """Returns which of its trees each record uses, and the height at which to cut it."""
        # The height is uniform from the least to that of the target's own parse (section 4.4).
        greatest = tree_heights[:, _OWN_TREE]
        least = np.minimum(self.least_height, greatest)
        # The whole part of the scaled draw picks the height. Its fraction is a second uniform draw.
        levels_above_least, second_draws = np.divmod(draws * (greatest - least + 1), 1)
        heights = least + levels_above_least.astype(int)

        # The highest second draws take the ragged tree, and the lowest the borrowed one.
        trees = np.where(second_draws >= 1 - self.ragged, _RAGGED_TREE, _OWN_TREE)
        # A whole tree is always the target's own, so that the model follows one to the letter.
        cuts_borrowed_tree = heights < tree_heights[:, _BORROWED_TREE]
        trees[(second_draws < self.borrowed) & cuts_borrowed_tree] = _BORROWED_TREE
        return trees, heights

    def _records(self, pairs: PairSource, is_loose: bool) -> Iterator[Record | None]:
        """Yields the record of each example, and None for each pair that is too long."""
        lenders = _lenders(pairs()) if self.borrowed else None
        for chunk in chunks(pairs(), _PAIRS_AT_ONCE):
            parses: list[tuple[Tree, Tree]] = []
            for pair in chunk:
                source = read_tree(pair.source.parse)
                target = read_tree(pair.target.parse)
                if self._is_too_long(source) or self._is_too_long(target):
                    yield None
                    continue
                parses.append((source, target))
                if self.both_directions:
                    parses.append((target, source))

            borrowed_trees = [None] * len(parses) if lenders is None else lenders.nearest(parses)
            for (source, target), borrowed_tree in zip(parses, borrowed_trees, strict=True):
                source, trees = self._varied(source, target, borrowed_tree)
                yield self._record(source, trees, is_loose)

    def _is_too_long(self, parse: Tree) -> bool:
        return len(self.encoder.pieces(parse.tokens()).ids) > self.max_length

    def _varied(self, source: Tree, target: Tree, borrowed_tree: Tree | None) -> tuple[Tree, list[Tree]]:
        """Returns the source and the record's trees, perhaps with placeholders for some of their words."""
        trees = [target] if borrowed_tree is None else [target, borrowed_tree]
        if not (self.ragged or self.masked):
            return source, trees

        # The words are the seed, so a record depends on no other pair.
        rng = random.Random(repr((source.tokens(), target.tokens())))
        if rng.random() < self.masked:
            mask = masker(source, target, self.encoder, rng)
            source = mask(source)
            trees = [mask(tree) for tree in trees]
        if self.ragged:
            trees.insert(_RAGGED_TREE, ragged(trees[_OWN_TREE], rng))
        return source, trees

    def _record(self, source_tree: Tree, trees: list[Tree], is_loose: bool) -> Record:
        source = self.encoder.pieces(source_tree.tokens())
        target = self.encoder.pieces(trees[_OWN_TREE].tokens())
        source_ids = self.encoder.source(source, is_loose)
        target_ids = self.encoder.extended(target, source)

        encoded_trees = [self.encoder.nodes(tree) for tree in trees]
        heights = [nodes.height for nodes in encoded_trees]
        tables = [nodes.table for nodes in encoded_trees]

        target_length = self.max_length if self.fixed_steps else len(target_ids)
        sizes = Sizes(
            source=len(source_ids),
            steps=target_length + 1,
            depth=max(heights) + 1,
            width=max(nodes.width for nodes in encoded_trees),
        )
        return Record([source_ids, target_ids, np.array(heights), *tables], sizes)


def _lenders(pairs: Iterable[Pair]) -> "Lenders":
    from sgcp_jax.data.borrowing import Lenders  # Its imports are slow.

    return Lenders(sentence.parse for pair in pairs for sentence in (pair.source, pair.target))


def greatest_height(store: Store) -> int:
    """Returns the height of the tallest tree in a store from `Examples.store`."""
    return Sizes(*store.greatest_sizes).depth - 1


def bucket_sizes(steps: Sequence[int]) -> list[Sizes]:
    """Returns, for each number of decoder steps, sizes that hold most English examples of that length.

    >>> bucket_sizes([16])
    [Sizes(source=20, steps=16, depth=13, width=7)]
    """
    return [Sizes(source=n + 2 + n // 8, steps=n, depth=5 + n // 2, width=2 + n // 3) for n in sorted(steps)]

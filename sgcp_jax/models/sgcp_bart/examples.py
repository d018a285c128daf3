"""The training examples: a source, a target, and a template that is drawn anew whenever a batch is built."""

import dataclasses
import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int
from ml_collections import ConfigDict

from sgcp_jax.data.borrowing import Lenders
from sgcp_jax.data.pairs import Pair
from sgcp_jax.data.ragged import ragged
from sgcp_jax.data.store import Record
from sgcp_jax.data.templates import CutTrees, cut, tabulated
from sgcp_jax.models.sgcp_bart.loss import Targets
from sgcp_jax.models.sgcp_bart.network import Inputs
from sgcp_jax.models.sgcp_bart.pieces import MARKS, Pieces
from sgcp_jax.nn.bart import BartConfig
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.change import Change, change
from sgcp_jax.text.files import chunks

LAYOUT = 5  # Raise it whenever the same pairs would give other records, or cached ones will be misread.

_PAIRS_AT_ONCE = 4096


class Sizes(NamedTuple):
    """A length for each padded axis."""

    source: int  # In pieces, with the marks.
    steps: int  # The target's, likewise.
    depth: int  # The template's levels, counting ROOT's.
    width: int  # The nodes of its widest level.


class _Stored(NamedTuple):
    """The parts of a record. Each of the three tables is of a tree over the target's words."""

    source: Int[np.ndarray, " pieces"]
    target: Int[np.ndarray, " pieces"]
    is_loose: Int[np.ndarray, " 1"]
    changes_shape: Int[np.ndarray, " 1"]
    borrowed_height: Int[np.ndarray, " 1"]
    parse: Int[np.ndarray, " numbers"]
    ragged: Int[np.ndarray, " numbers"]
    borrowed: Int[np.ndarray, " numbers"]


@dataclasses.dataclass(frozen=True)
class Examples:
    """Makes records of pairs, and batches of records. `settings` is the `data` section of a config."""

    pieces: Pieces
    config: BartConfig
    settings: ConfigDict

    def records(
        self, pairs: Callable[[], Iterable[Pair]], is_loose: bool, both_directions: bool
    ) -> Iterator[Record | None]:
        """Yields the record of each example, and None for each that is too long."""
        lenders = Lenders(sentence.parse for pair in pairs() for sentence in (pair.source, pair.target))
        for chunk in chunks(pairs(), _PAIRS_AT_ONCE):
            parses = [(read_tree(pair.source.parse), read_tree(pair.target.parse)) for pair in chunk]
            if both_directions:
                parses += [(target, source) for source, target in parses]
            for (source, target), borrowed in zip(parses, lenders.nearest(parses), strict=True):
                yield self._record(source, target, borrowed, is_loose)

    def build(
        self, records: list[list[np.ndarray]], shape: tuple[int, ...], draws: Float[np.ndarray, " batch"]
    ) -> tuple[Inputs, Targets]:
        """Returns a batch, padded to the `Sizes` in `shape`. Each record's draw chooses its template."""
        sizes = Sizes(*shape)
        examples = [_Stored(*parts) for parts in records]
        tables, heights = zip(*map(self._template, examples, draws.tolist()), strict=True)
        trees = cut(tables, heights)

        source, source_length = pad([example.source for example in examples], sizes.source)
        templates = trees.padded(depth=sizes.depth, width=sizes.width, leaves=sizes.steps - MARKS)
        is_loose = np.concatenate([example.is_loose for example in examples]).astype(bool)
        tokens, length = pad([example.target for example in examples], sizes.steps)
        targets = Targets(tokens, length, _places(trees, length - MARKS, sizes.steps))
        return Inputs(source, source_length, templates, is_loose), targets

    def _template(self, example: _Stored, draw: float) -> tuple[np.ndarray, int]:
        """Returns the table of one of the example's trees, and the height at which to cut it."""
        settings = self.settings
        rng = random.Random(draw)
        # Only such pairs, or the model would learn that it may give the source back when the shape is left to it.
        if example.changes_shape.item() and rng.random() < settings.open:
            return example.parse, 0
        height = rng.choice(settings.heights)
        share = rng.random()
        if share < settings.ragged:
            return example.ragged, height
        # A whole tree is always the target's own, so that the model follows one to the letter.
        if share < settings.ragged + settings.borrowed and height < example.borrowed_height.item():
            return example.borrowed, height
        return example.parse, height

    def _record(self, source: Tree, target: Tree, borrowed: Tree, is_loose: bool) -> Record | None:
        source_pieces = self.pieces.of_words(inner_words(source, target))
        target_pieces = self.pieces.of_words(inner_words(target, source))
        source_ids = self._marked(source_pieces)
        target_ids = self._marked(target_pieces)
        if max(len(source_ids), len(target_ids)) - MARKS > self.settings.max_length:
            return None

        if len(borrowed.leaves()) > len(target_ids) - MARKS:  # Every leaf needs a piece.
            borrowed = target
        rng = random.Random(repr((source.tokens(), target.tokens())))  # So that a record depends on no other pair.
        piece_counts = list(map(len, target_pieces))
        trees = [tabulated(tree, piece_counts) for tree in (target, ragged(target, rng), borrowed)]
        changes_shape = change(source.tokens(), target.tokens()) == Change.SHAPE
        facts = [np.array([fact]) for fact in (is_loose, changes_shape, trees[-1].height)]

        depth = max(nodes.height for nodes in trees) + 1
        sizes = Sizes(len(source_ids), len(target_ids), depth, width=max(nodes.width for nodes in trees))
        return Record(_Stored(source_ids, target_ids, *facts, *(nodes.table for nodes in trees)), sizes)

    def _marked(self, pieces: Sequence[Sequence[int]]) -> Int[np.ndarray, " pieces"]:
        return np.array([self.config.start_id, *itertools.chain.from_iterable(pieces), self.config.end_id], np.int32)


def inner_words(parse: Tree, partner: Tree) -> list[str]:
    """Returns a sentence's tokens, with no capital on the first word unless it is a name.

    Its paraphrase `partner` tells that better than a tag, where it has the word further on.

    >>> inner_words(read_tree("(S (NNP Play) (PRP it))"), read_tree("(S (PRP You) (VB play) (PRP it))"))
    ['play', 'it']
    """
    words = list(parse.tokens())
    place = next((index for index, word in enumerate(words) if word[0].isalnum()), 0)
    first = words[place]
    later_words = partner.tokens()[1:]
    if first != first.capitalize() or first in later_words:
        return words
    if first.lower() in later_words or not parse.leaves()[place].label.startswith("NNP"):
        words[place] = first.lower()
    return words


def _places(trees: CutTrees, pieces: Int[np.ndarray, " batch"], steps: int) -> Int[np.ndarray, "batch time"]:
    """Returns the queue's entry for each token of the targets, which have that many pieces between their marks."""
    starts = trees.phrase_starts(past_the_end=steps)  # [batch, leaves]
    # Each leaf leaves a piece for each leaf after it. The end marker, and the padding, start at the end token.
    starts = np.pad(starts, [(0, 0), (0, 1)], constant_values=steps)
    leaves_to_come = np.maximum(0, trees.leaf_count[:, None] - np.arange(starts.shape[1]))
    starts = np.minimum(starts, pieces[:, None] - leaves_to_come)

    has_started = starts[:, None] < np.arange(steps)[None, :, None]  # [batch, time, leaves]; the start token is step 0.
    return np.minimum(has_started.sum(axis=-1), trees.leaf_count[:, None] + 1).astype(np.int32)

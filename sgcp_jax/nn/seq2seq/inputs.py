"""What the Transformer reads and writes, in words; its vocabulary; and their padded arrays.

An `Example` is made of strings. `Vocabulary.encode` turns it into a record, a list of flat arrays of integers that can
be kept on disk. `padded` stacks records into a batch.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from sgcp_jax.nn.seq2seq.arrays import END, NO_FEATURE, NO_TOKEN, UNKNOWN, Side, Targets
from sgcp_jax.runtime.padding import pad

NEXT_TOKEN = " next"

_SPECIAL_TOKENS = (" start", " end", " unknown", NEXT_TOKEN)  # In the order of their ids. No word has a space.
_LEAST_COUNT = 3  # A feature or token that is seen less often stays out of the vocabulary.
_COPIED_WEIGHT = 0.2  # What a use counts towards a place in the vocabulary, if the token could be copied.
_FIXED_COLUMNS = 4  # A side's table has the token, parent, place and kind of each position, and then its features.


class Position(NamedTuple):
    """One thing that an encoder reads, such as a word, a leaf of a tree or a node of a graph."""

    features: tuple[str, ...]  # Equally many throughout a side. An empty one is none.
    token: str = ""  # What copying it writes. An empty one cannot be copied.
    parent: int = -1  # The position that it depends on, or -1 for none.
    place: int = -1  # Where it stands in the side's order, or -1 to withhold that.
    kind: int = 0  # `WORD` or `NODE`, if training may hide it.
    in_text: int = -1  # Which word of the example's text gives it a pretrained state, or -1 for none.


class Example(NamedTuple):
    """The positions that each encoder reads, and the tokens that the decoder should write."""

    sides: tuple[list[Position], ...]
    target: Sequence[str] = ()
    text: Sequence[str] = ()  # What a pretrained encoder reads of the first side.

    @property
    def sizes(self) -> list[int]:
        """Returns the length of each side, and then that of the target with its end token.

        >>> Example(sides=([Position(("word hi",))],), target=["hello", "there"]).sizes
        [1, 3]
        """
        side_sizes = [len(side) for side in self.sides]
        return [*side_sizes, len(self.target) + 1]


class Vocabulary:
    """The features and tokens that have embeddings.

    Each example extends the tokens with those of its first side that the vocabulary lacks. They can only be copied.

    >>> cat = Example(([Position(("noun",), "cat")],), target=["a", "cat"])
    >>> vocabulary = Vocabulary.learn([cat] * 3, feature_count=10, token_count=10)
    >>> vocabulary.tokens
    [' start', ' end', ' unknown', ' next', 'a', 'cat']
    >>> okapi = Example(([Position(("noun",), "okapi")],), target=["a", "okapi"])
    >>> target, states, table = vocabulary.encode(okapi)
    >>> target.tolist(), vocabulary.spell(target, okapi)
    ([4, 6], ['a', 'okapi'])
    """

    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        content = json.loads(serialized)
        self.features: list[str] = content["features"]
        self.tokens: list[str] = content["tokens"]
        self._feature_ids = {feature: index for index, feature in enumerate(self.features)}
        self._token_ids = {token: index for index, token in enumerate(self.tokens)}

    @classmethod
    def learn(cls, examples: Iterable[Example], feature_count: int, token_count: int) -> "Vocabulary":
        """Returns a vocabulary of the commonest features and the most needed tokens, at most so many of each."""
        feature_counts: Counter[str] = Counter()
        token_counts: Counter[str] = Counter()
        token_weights: defaultdict[str, float] = defaultdict(float)
        for example in examples:
            for side in example.sides:
                feature_counts.update(feature for position in side for feature in position.features if feature)
            token_counts.update(example.target)
            copyable = {position.token for position in example.sides[0]}
            for token in example.target:
                token_weights[token] += _COPIED_WEIGHT if token in copyable else 1

        features = [feature for feature, count in feature_counts.most_common(feature_count) if count >= _LEAST_COUNT]
        heaviest_first = sorted(token_weights, key=lambda token: -token_weights[token])
        ordinary = [token for token in heaviest_first if token not in _SPECIAL_TOKENS]
        tokens = [token for token in ordinary if token_counts[token] >= _LEAST_COUNT]
        content = {
            "features": ["", *features],  # The empty feature takes the id `NO_FEATURE`.
            "tokens": [*_SPECIAL_TOKENS, *tokens[:token_count]],
        }
        return cls(json.dumps(content, separators=(",", ":")).encode())

    def encode(self, example: Example, states: Float[np.ndarray, "words pretrained"] | None = None) -> list[np.ndarray]:
        """Returns the example's record: the target's ids, the first side's pretrained states, and each side's table.

        Each is a flat array of 32-bit integers. `states` are a pretrained encoder's, for the words of `example.text`.
        """
        extra_ids = {token: index for index, token in enumerate(self._extra_tokens(example), len(self.tokens))}
        extra_ids[""] = NO_TOKEN
        target = np.array([self._token_id(token, extra_ids) for token in example.target], np.int32)
        tables = [self._table(side, extra_ids) for side in example.sides]
        return [target, _packed_states(example.sides[0], states), *tables]

    def spell(self, ids: Iterable[int], example: Example) -> list[str]:
        """Returns the token of each id, in the vocabulary as `example` extends it."""
        extra_tokens = self._extra_tokens(example)
        size = len(self.tokens)
        return [self.tokens[index] if index < size else extra_tokens[index - size] for index in ids]

    def _extra_tokens(self, example: Example) -> list[str]:
        """Returns the distinct tokens of the first side that the vocabulary lacks, in the order of their ids."""
        copyable = dict.fromkeys(position.token for position in example.sides[0] if position.token)
        return [token for token in copyable if token not in self._token_ids]

    def _token_id(self, token: str, extra_ids: dict[str, int]) -> int:
        if token in extra_ids:
            return extra_ids[token]
        return self._token_ids.get(token, UNKNOWN)

    def _table(self, side: list[Position], extra_ids: dict[str, int]) -> Int[np.ndarray, " numbers"]:
        """Returns each position's row in turn, and last the number of rows, which a flat array would otherwise lose."""
        numbers: list[int] = []
        for position in side:
            numbers += (self._token_id(position.token, extra_ids), position.parent, position.place, position.kind)
            numbers += [self._feature_ids.get(feature, NO_FEATURE) for feature in position.features]
        numbers.append(len(side))
        return np.array(numbers, np.int32)


def padded(records: Sequence[Sequence[np.ndarray]], sizes: Sequence[int]) -> tuple[tuple[Side, ...], Targets]:
    """Stacks records from `Vocabulary.encode` into the arrays of a batch.

    `sizes` begins with the padded size of each side, and ends with that of the target.

    >>> cat = Example(([Position(("noun",), "cat")],), target=["a", "cat"])
    >>> vocabulary = Vocabulary.learn([cat] * 3, feature_count=10, token_count=10)
    >>> [side], targets = padded([vocabulary.encode(cat)], sizes=[2, 4])
    >>> side.tokens.tolist(), targets.tokens.tolist(), targets.length.tolist()
    ([[5, -1]], [[4, 5, 1, 1]], [3])
    """
    target_ids, packed_states, *tables_by_side = zip(*records, strict=True)

    sides = [_padded_side(tables, size) for tables, size in zip(tables_by_side, sizes, strict=False)]
    sides[0] = _with_states(sides[0], packed_states)

    tokens, lengths = pad(target_ids, sizes[-1], END)
    return tuple(sides), Targets(tokens, lengths + 1)  # The first of the padding serves as the end token.


def _padded_side(tables: Sequence[np.ndarray], size: int) -> Side:
    """Stacks the tables of one side, and gives it no pretrained states."""
    row_counts = [int(table[-1]) for table in tables]
    rows = _as_rows([table[:-1] for table in tables], row_counts)  # Each is [position, column].
    columns, lengths = pad(rows, size, fill=-1)  # [batch, position, column]
    tokens, parents, places, kinds = np.moveaxis(columns[..., :_FIXED_COLUMNS], -1, 0)  # Each is [batch, position].
    features = np.maximum(columns[..., _FIXED_COLUMNS:], NO_FEATURE)  # The padding has no features.
    no_states = np.zeros((len(tables), size, 0), np.float16)
    return Side(features, tokens, parents, places, kinds, no_states, lengths)


def _packed_states(side: list[Position], states: np.ndarray | None) -> Int[np.ndarray, " numbers"]:
    """Returns each position's pretrained state in half precision, two values to an integer, as a record needs."""
    if states is None:
        return np.zeros(0, np.int32)
    with_zeros = np.pad(states, [(0, 1), (0, 0)])  # A position outside the text has -1, and so takes this last row.
    by_position = with_zeros[[position.in_text for position in side]]  # [position, pretrained]
    return by_position.astype(np.float16).ravel().view(np.int32)


def _with_states(side: Side, packed_states: Sequence[np.ndarray]) -> Side:
    """Gives a padded side the states that `_packed_states` packed for each of its examples."""
    if not any(packed.size for packed in packed_states):
        return side
    halves = [packed.view(np.float16) for packed in packed_states]
    states = _as_rows(halves, side.length.tolist())  # Each is [position, pretrained].
    return side._replace(states=pad(states, side.tokens.shape[1]).values)


def _as_rows(flat_arrays: Sequence[np.ndarray], row_counts: Sequence[int]) -> list[np.ndarray]:
    """Undoes the flattening of matrices that have equally many columns. Some may have no rows."""
    columns = sum(array.size for array in flat_arrays) // sum(row_counts)
    return [array.reshape(rows, columns) for array, rows in zip(flat_arrays, row_counts, strict=True)]

"""What the Transformer reads and writes, in words; its vocabulary; and their padded arrays."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sgcp_jax.nn.seq2seq.arrays import END, UNKNOWN, Side, Targets

NEXT_TOKEN = " next"

_SPECIAL = (" start", " end", " unknown", NEXT_TOKEN)  # By their ids. No word has a space.
_LEAST_COUNT = 3
_COPIED_WEIGHT = 0.2  # What a use counts towards a place in the vocabulary, if the token could be copied.
_FIXED_COLUMNS = 4


class Position(NamedTuple):
    features: tuple[str, ...]  # Equally many throughout a side. An empty one is none.
    token: str = ""  # What copying it writes. An empty one cannot be copied.
    parent: int = -1
    place: int = -1
    kind: int = 0
    in_text: int = -1  # Which word of the example's text gives it a pretrained state.


class Example(NamedTuple):
    sides: tuple[list[Position], ...]
    target: Sequence[str] = ()
    text: Sequence[str] = ()  # What a pretrained encoder reads of the first side.

    @property
    def sizes(self) -> list[int]:
        return [*map(len, self.sides), len(self.target) + 1]


class Vocabulary:
    def __init__(self, serialized: bytes) -> None:
        self.serialized = serialized
        content = json.loads(serialized)
        self.features: list[str] = content["features"]
        self.tokens: list[str] = content["tokens"]
        self._features, self._tokens = ({name: i for i, name in enumerate(own)} for own in (self.features, self.tokens))

    @classmethod
    def learn(cls, examples: Iterable[Example], feature_count: int, token_count: int) -> "Vocabulary":
        features, tokens, worth = Counter[str](), Counter[str](), dict[str, float]()
        for sides, target, _ in examples:
            features.update(feature for side in sides for position in side for feature in position.features if feature)
            tokens.update(target)
            at_hand = {position.token for position in sides[0]}
            for token in target:
                worth[token] = worth.get(token, 0) + (_COPIED_WEIGHT if token in at_hand else 1)
        usual = (token for token in sorted(worth, key=lambda token: -worth[token]) if tokens[token] >= _LEAST_COUNT)
        content = {
            "features": ["", *(name for name, count in features.most_common(feature_count) if count >= _LEAST_COUNT)],
            "tokens": list(dict.fromkeys([*_SPECIAL, *usual]))[: len(_SPECIAL) + token_count],
        }
        return cls(json.dumps(content, separators=(",", ":")).encode())

    def encode(self, example: Example, states: np.ndarray | None = None) -> list[np.ndarray]:
        """Integers for `padded`: the target, the first side's pretrained states, and a table for each side."""
        ids = {token: index for index, token in enumerate(self._own_tokens(example), len(self.tokens))}
        ids[""] = -1

        def token_id(token: str) -> int:
            return ids[token] if token in ids else self._tokens.get(token, UNKNOWN)

        def table(side: list[Position]) -> np.ndarray:
            rows = [
                (token_id(token), parent, place, kind, *(self._features.get(name, 0) for name in features))
                for features, token, parent, place, kind, _ in side
            ]
            return np.append(np.array(rows, np.int32), np.int32(len(rows)))

        halves = np.zeros(0, np.float16)
        if states is not None:  # Place -1 takes the row of zeros.
            halves = np.pad(states, [(0, 1), (0, 0)])[[position.in_text for position in example.sides[0]]]
        target = np.array(list(map(token_id, example.target)), np.int32)
        return [target, halves.astype(np.float16).ravel().view(np.int32), *map(table, example.sides)]

    def spell(self, ids: Iterable[int], example: Example) -> list[str]:
        own, known = self._own_tokens(example), len(self.tokens)
        return [self.tokens[index] if index < known else own[index - known] for index in ids]

    def _own_tokens(self, example: Example) -> list[str]:
        tokens = (position.token for position in example.sides[0])
        return list(dict.fromkeys(token for token in tokens if token and token not in self._tokens))


def padded(records: Sequence[Sequence[np.ndarray]], sizes: Sequence[int]) -> tuple[tuple[Side, ...], Targets]:
    """`sizes` are those of each side and of the target."""
    targets, states, *tables = zip(*records, strict=True)
    sides = []
    for number, (own, size) in enumerate(zip(tables, sizes, strict=False)):
        length = np.array([table[-1] for table in own], np.int32)
        rows = np.concatenate([table[:-1] for table in own]).reshape(length.sum(), -1)
        fixed = np.moveaxis(_filled(rows[:, :_FIXED_COLUMNS], length, size, -1), 2, 0)
        frozen = np.concatenate(states[: None if number == 0 else 0] or [rows[:0, 0]]).view(np.float16)
        frozen = _filled(frozen.reshape(len(rows), len(frozen) // len(rows)), length, size, 0)
        sides.append(Side(_filled(rows[:, _FIXED_COLUMNS:], length, size, 0), *fixed, frozen, length))  # type: ignore[call-arg]
    length = np.array(list(map(len, targets)), np.int32)
    return tuple(sides), Targets(_filled(np.concatenate(targets), length, sizes[-1], END), length + 1)


def _filled(rows: np.ndarray, length: np.ndarray, size: int, filling: int) -> np.ndarray:
    array = np.full((len(length), size, *rows.shape[1:]), filling, rows.dtype)
    array[np.arange(size) < length[:, None]] = rows
    return array

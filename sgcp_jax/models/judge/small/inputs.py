"""Turns the parses of a source and an output, and what the rules see in them, into numbers for the network."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.models.judge import meaning
from sgcp_jax.models.judge.small.network import Pairs
from sgcp_jax.runtime.padding import pad
from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.tree import Tree

_HASHED_ROWS = 4096  # For all that is said of a word but the word itself.
_UNKNOWN_ROW = _HASHED_ROWS  # The known words' rows follow it.
_COLUMNS = 9  # A word's row, seven hashed ones, and the number of its stem within the pair.
_SCALE = 1000  # The rules' numbers are kept in thousandths, since a record holds integers.


class Encoded(NamedTuple):
    """One pair. The arrays may have been flattened."""

    source: Int[np.ndarray, "..."]
    output: Int[np.ndarray, "..."]
    numbers: Int[np.ndarray, " numbers"]


class _Word(NamedTuple):
    """A word in its place."""

    text: str
    stem: str
    tag: str
    phrases: str  # The labels of the two phrases above it.
    before: str  # The stems of its neighbours and of the word that it depends on.
    after: str
    governor: str


class Encoder:
    """Encodes pairs. `words` are the known ones, and `number_names` say which of the rules' numbers are read."""

    def __init__(self, words: Sequence[str], number_names: Sequence[str]) -> None:
        self.words = words
        self.number_names = number_names
        self.row_count = _UNKNOWN_ROW + 1 + len(words)
        self._word_rows = {word: row for row, word in enumerate(words, _UNKNOWN_ROW + 1)}

    def knows(self, word: str) -> bool:
        """Tells whether a lower-case word is in the vocabulary."""
        return word in self._word_rows

    def encode(self, source: Tree, output: Tree, numbers: dict[str, float]) -> Encoded:
        """Encodes two lower-cased parses, with the numbers of their comparison."""
        source_words = _words(source)
        output_words = _words(output)
        stems = {word.stem: None for word in (*source_words, *output_words)}
        stem_numbers = {stem: number for number, stem in enumerate(stems)}
        return Encoded(
            self._rows(source_words, output_words, stem_numbers),
            self._rows(output_words, source_words, stem_numbers),
            np.array([round(_SCALE * numbers[name]) for name in self.number_names], np.int32),
        )

    def _rows(self, words: list[_Word], others: list[_Word], stem_numbers: dict[str, int]) -> np.ndarray:
        """Says of each word what it is, and how much of its setting the other sentence keeps."""
        counts = Counter(word.stem for word in words)
        alike_by_stem = defaultdict(list)
        for other in others:
            alike_by_stem[other.stem].append(other)

        rows = []
        for word in words:
            alike = alike_by_stem[word.stem]
            is_kept = [any(getattr(other, field) == getattr(word, field) for other in alike) for field in _Word._fields]
            same_text, same_stem, same_tag, same_phrases, same_before, same_after, same_governor = is_kept
            facts = (
                word.text[-3:],
                word.tag,
                word.phrases,
                (same_text, same_stem, meaning.is_content(word.text), counts[word.stem] > len(alike)),
                (same_stem, word.tag, same_tag),
                (same_stem, same_before, same_after),
                (same_stem, same_governor, same_phrases),
            )
            hashed = [zlib.crc32(ascii(fact).encode(), kind) % _HASHED_ROWS for kind, fact in enumerate(facts)]
            rows.append([self._word_rows.get(word.text, _UNKNOWN_ROW), *hashed, stem_numbers[word.stem]])
        return np.array(rows, np.int32)


def padded(pairs: Sequence[Encoded], size: int) -> Pairs:
    """Returns the pairs as one batch with `size` positions."""
    sentences = [side.reshape(-1, _COLUMNS) for pair in pairs for side in (pair.source, pair.output)]
    values, lengths = pad(sentences, size)
    values = values.reshape(len(pairs), 2, size, _COLUMNS)
    numbers = np.stack([pair.numbers for pair in pairs]).astype(np.float32) / _SCALE
    return Pairs(values[..., :-1], values[..., -1], lengths.reshape(len(pairs), 2), numbers)


def _words(parse: Tree) -> list[_Word]:
    leaves = parse.leaves()
    stems = [meaning.stem(leaf.words[0]) for leaf in leaves]
    around = ["", *stems, ""]
    words = []
    for place, (leaf, phrases, head) in enumerate(zip(leaves, _phrases_above(parse), heads(parse), strict=True)):
        words.append(
            _Word(leaf.words[0], stems[place], leaf.label, phrases, around[place], around[place + 2], around[head + 1])
        )
    return words


def _phrases_above(node: Tree, parent: str = "") -> list[str]:
    above = []
    for child in node.children:
        above += _phrases_above(child, node.label) if child.children else [f"{node.label} {parent}"]
    return above

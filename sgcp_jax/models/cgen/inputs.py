"""What CGEN needs beside a pair's pieces: substitutes for them in training, and exemplars to propose afterwards."""

import functools
import json
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from jaxtyping import Int

from sgcp_jax.nn.recurrent.spec import Ids, RecurrentSpec
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END

EXEMPLARS_FILE = "exemplars.json"

_END_KIND = 0
_CHOICES = 1024  # Of substitutes, for each kind.
_HEIGHTS = (1, 2, 3, 4)  # Those that a proposed template can have.


def piece_kinds(spec: RecurrentSpec, parse: Tree) -> Ids:
    """Returns a kind for each of a sentence's ids. It stands for the word's tag, and whether the piece begins it."""
    kinds = []
    for leaf in parse.leaves():
        opening_kind = _END_KIND + 1 + 2 * LABELS.index(leaf.label)
        for word in leaf.words:
            later_pieces = len(spec.subwords.split(word)) - 1
            kinds += [opening_kind] + [opening_kind + 1] * later_pieces
    return np.array([*kinds, _END_KIND], np.int32)


def substitutes(spec: RecurrentSpec, parses: Iterable[Tree]) -> Int[np.ndarray, "kind choice"]:
    """Returns pieces of each kind, each about as often as the parses have it. A kind that they lack takes any piece."""
    pieces_of_kind: defaultdict[int, list[int]] = defaultdict(list)
    for parse in parses:
        ids = spec.sentence_ids(parse.tokens()).tolist()
        for kind, piece in zip(piece_kinds(spec, parse).tolist(), ids, strict=True):
            pieces_of_kind[kind].append(piece)

    any_pieces = [piece for pieces in pieces_of_kind.values() for piece in pieces if piece != END]
    table = np.empty((1 + 2 * len(LABELS), _CHOICES), np.int32)
    for kind, row in enumerate(table):
        pieces = pieces_of_kind.get(kind, any_pieces)
        row[:] = [pieces[choice * len(pieces) // _CHOICES] for choice in range(_CHOICES)]
    return table


class Exemplars:
    """Parsed training sentences, which stand in for the templates that the paraphraser proposes."""

    def __init__(self, serialized: bytes) -> None:
        self._spellings: list[str] = json.loads(serialized)

    @staticmethod
    def serialize(parses: Iterable[Tree]) -> bytes:
        """Returns the stored form of some parses."""
        return json.dumps([write_tree(parse) for parse in parses]).encode()

    def nearest(self, template: Tree, word_count: int) -> Tree | None:
        """Returns the parse that fits a template and is nearest in length, since an output follows that too."""
        fitting = self._by_template.get(template, [])
        return min(fitting, key=lambda parse: abs(len(parse.tokens()) - word_count), default=None)

    @functools.cached_property
    def _by_template(self) -> dict[Tree, list[Tree]]:
        parses: defaultdict[Tree, dict[int, Tree]] = defaultdict(dict)  # One of each length is enough.
        for parse in map(read_tree, self._spellings):
            skeleton = parse.skeleton()
            for height in _HEIGHTS:
                parses[skeleton.pruned(height)].setdefault(len(parse.tokens()), parse)
        return {template: list(by_length.values()) for template, by_length in parses.items()}

"""All that defines one of these models but its weights: how that is stored, and how it turns text into ids."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Int

from sgcp_jax.errors import InputError
from sgcp_jax.nn.seq2seq.features import tree_tokens
from sgcp_jax.runtime.model_folder import Description, Export
from sgcp_jax.syntax.labels import LABELS
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, UNKNOWN, Subwords, join_pieces, piece_ids

_SUBWORDS_FILE = "subwords.model"
# Each label has three ids: as a leaf, and on an opening and a closing bracket. A new label adds to the end.
_TREE_TOKENS = [f"{bracket}{label}" for label in LABELS for bracket in ("", "(", ")")]
_TREE_IDS = {token: index for index, token in enumerate(_TREE_TOKENS, start=UNKNOWN + 1)}

TREE_VOCAB_SIZE = UNKNOWN + 1 + len(_TREE_TOKENS)
TREE_TOKENS_PER_PIECE = 4  # A tree may have this many times as many tokens as a sentence may have pieces.

Ids = Int[np.ndarray, " time"]


@dataclasses.dataclass(frozen=True)
class RecurrentSpec:
    """The network's sizes, its vocabulary, and the inputs that it was trained on."""

    sizes: Mapping[str, Any]  # The fields of the network's module.
    subwords: Subwords
    max_length: int  # In pieces, of a source or an output.
    cased: bool  # Whether its trees were parsed from text with capitals.
    files: Mapping[str, bytes]  # Any others that the model needs.

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {"sizes": dict(self.sizes), "max_length": self.max_length, "cased": self.cased}
        return Description(kind, settings, {_SUBWORDS_FILE: self.subwords.serialized, **self.files})

    @classmethod
    def of(cls, export: Export) -> "RecurrentSpec":
        """Reads what `describe` stored."""
        settings = export.description.settings
        files = dict(export.description.files)
        with export.reporting_damage():
            subwords = Subwords(files.pop(_SUBWORDS_FILE))
            return cls(settings["sizes"], subwords, settings["max_length"], settings["cased"], files)

    def sentence_ids(self, words: Sequence[str]) -> Ids:
        """Returns the ids of the words' pieces, and the end token."""
        pieces = (piece for word in words for piece in self.subwords.split(word))
        return np.array([*(self._piece_ids.get(piece, UNKNOWN) for piece in pieces), END], np.int32)

    def words(self, ids: Sequence[int]) -> list[str]:
        """Returns the words that some ids spell, up to any end token."""
        written = ids[: ids.index(END)] if END in ids else ids
        return [word for _, word in join_pieces([self.subwords.pieces[index] for index in written])]

    def check_sentence(self, words: Sequence[str], role: str) -> None:
        """Refuses words that are over the limit. The message calls them by their `role`, such as "exemplar"."""
        pieces = len(self.sentence_ids(words)) - 1
        if pieces > self.max_length:
            raise InputError(f"the {role} has {pieces} subword pieces, over the model's limit of {self.max_length}.")

    def holds_sentence(self, ids: Ids) -> bool:
        """Tells whether a result of `sentence_ids` is within the limit."""
        return len(ids) <= self.max_length + 1

    def holds_tree(self, ids: Ids) -> bool:
        """Tells whether a result of `tree_ids` is within the limit."""
        return len(ids) <= TREE_TOKENS_PER_PIECE * self.max_length

    @functools.cached_property
    def _piece_ids(self) -> dict[str, int]:
        return piece_ids(self.subwords.pieces)


def tree_ids(tree: Tree) -> Ids:
    """Returns the ids of a tree's brackets and labels, and the end token.

    >>> len(tree_ids(Tree("NP", (Tree("DT"), Tree("NN")))))
    5
    """
    return np.array([*(_TREE_IDS[token] for token in tree_tokens(tree)), END], np.int32)

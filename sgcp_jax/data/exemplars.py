"""Chooses an exemplar for each evaluation pair, by the six steps of section 4.2."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Int

from sgcp_jax.data.pairs import LENGTH_SLACK, Pair, Sentence
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.distance import Flat, edit_distance, flatten, lower_bounds
from sgcp_jax.text.bleu import sentence_bleu
from sgcp_jax.text.files import chunks

_MOST_BLEU = 60
_PAIRS_AT_ONCE = 256


def mine_exemplars(pairs: Sequence[Pair]) -> Iterator[Sentence | None]:
    """Yields for each pair the sentence of another whose tree is nearest its target's, or None if none qualifies.

    A tie goes to the sentence that comes first.
    """
    candidates = _Candidates(pairs)
    for chunk in chunks(pairs, _PAIRS_AT_ONCE):
        target_trees = [flatten(read_tree(pair.target.parse)) for pair in chunk]
        all_bounds = lower_bounds(target_trees, candidates.trees)  # [pair, candidate]
        for pair, target_tree, bounds in zip(chunk, target_trees, all_bounds, strict=True):
            yield candidates.nearest(pair, target_tree, bounds)


class _Match(NamedTuple):
    """A candidate's distance from a target. The lesser of two matches is the nearer or, in a tie, the earlier."""

    distance: int
    candidate: int


class _Candidates:
    """The sentences of all pairs, without those that repeat an earlier one but for case."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        by_text: dict[str, Sentence] = {}
        for pair in pairs:
            for sentence in (pair.source, pair.target):
                by_text.setdefault(sentence.text.lower(), sentence)
        self._texts = list(by_text)
        self._sentences = list(by_text.values())
        self._lengths = np.array([len(text.split()) for text in self._texts])
        self.trees = [flatten(read_tree(sentence.parse)) for sentence in self._sentences]

    def nearest(self, pair: Pair, target_tree: Flat, bounds: Int[np.ndarray, " candidate"]) -> Sentence | None:
        """Returns the exemplar of `pair`, given a lower bound on each candidate's distance from its target."""
        source = pair.source.text.lower()
        target = pair.target.text.lower()
        # Step 2: an exemplar is about as long as the target.
        fitting = np.flatnonzero(abs(self._lengths - len(target.split())) <= LENGTH_SLACK)
        least_bound_first = fitting[np.argsort(bounds[fitting], kind="stable")]

        best: _Match | None = None
        for candidate in least_bound_first.tolist():
            if best is not None and _Match(bounds[candidate], candidate) > best:
                break  # Neither this candidate nor any later one can be nearer.
            text = self._texts[candidate]
            if text in (source, target):  # Step 1: it is neither of the pair's own sentences.
                continue
            match = _Match(edit_distance(target_tree, self.trees[candidate]), candidate)
            is_nearest = best is None or match < best  # Step 4.
            if is_nearest and sentence_bleu(text, [source]) <= _MOST_BLEU:  # Step 3: it is no near copy of the source.
                best = match
        return None if best is None else self._sentences[best.candidate]

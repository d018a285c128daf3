"""Chooses an exemplar for each evaluation pair, by the six steps of section 4.2."""

from collections.abc import Iterator, Sequence

import numpy as np

from sgcp_jax.data.pairs import LENGTH_SLACK, Pair, Sentence
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.distance import edit_distance, flatten, lower_bounds
from sgcp_jax.text.bleu import sentence_bleu
from sgcp_jax.text.files import chunks

_MOST_BLEU = 60
_PAIRS_AT_ONCE = 256


def mine_exemplars(pairs: Sequence[Pair]) -> Iterator[Sentence | None]:
    """For each pair, the sentence of another whose tree is nearest its target's, or None if none qualifies.

    A tie goes to the sentence that comes first.
    """
    distinct: dict[str, Sentence] = {}
    for pair in pairs:
        for sentence in (pair.source, pair.target):
            distinct.setdefault(sentence.text.lower(), sentence)
    texts, candidates = list(distinct), list(distinct.values())
    trees = [flatten(read_tree(sentence.parse)) for sentence in candidates]
    lengths = np.array([len(text.split()) for text in texts])

    for chunk in chunks(pairs, _PAIRS_AT_ONCE):
        targets = [flatten(read_tree(pair.target.parse)) for pair in chunk]
        for pair, tree, bounds in zip(chunk, targets, lower_bounds(targets, trees), strict=True):
            source, target = pair.source.text.lower(), pair.target.text.lower()
            fitting = np.flatnonzero(abs(lengths - len(target.split())) <= LENGTH_SLACK)  # Step 2.
            best: tuple[int, int] | None = None  # A distance and a place.
            for place in fitting[np.argsort(bounds[fitting], kind="stable")].tolist():
                if best and (bounds[place], place) > best:
                    break
                if texts[place] not in (source, target):  # Step 1.
                    found = (edit_distance(tree, trees[place]), place)
                    if (not best or found < best) and sentence_bleu(texts[place], [source]) <= _MOST_BLEU:  # 4 and 3.
                        best = found
            yield candidates[best[1]] if best else None

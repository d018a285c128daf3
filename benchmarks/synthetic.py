"""Random pairs with the lengths of QQP-Pos and trees of about its shape, for timing without the corpus."""

import random
import statistics
import string
from collections.abc import Iterator

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import Subwords

# How many of QQP-Pos's training sentences have 4, 5, ... pieces of a vocabulary of 24,000. The mean is 10.9.
LENGTH_COUNTS = (
    *(1113, 5103, 13362, 24407, 34844, 38290, 36386, 28924, 20944, 15405, 11413, 9195, 7168, 5892),
    *(4324, 3164, 2364, 1985, 1584, 1323, 1177, 1167, 889, 645, 389, 282, 94, 28),
)
LENGTHS = [length for length, count in enumerate(LENGTH_COUNTS, 4) for _ in range(count)]
LENGTH_CORRELATION = 0.65  # Between the two sentences of a pair.


class SyntheticCorpus:
    """Offers what `PreparedData` does. Every word is one piece."""

    cased = False
    fingerprint = "synthetic"

    def __init__(self, pairs: int = 5000) -> None:
        rng, self._count = random.Random(0), pairs
        words = ["".join(rng.choices(string.ascii_lowercase, k=6)) for _ in range(15_000)]
        self._words = words[:300]
        self.subwords = Subwords.learn(([word] for word in words + 50 * self._words), 24_000)

    def pairs(self, split: str) -> Iterator[Pair]:
        rng, normal = random.Random(split), statistics.NormalDist()
        for _ in range(self._count if split == "train" else 0):
            shared = rng.gauss(0, LENGTH_CORRELATION**0.5)
            ranks = (normal.cdf(rng.gauss(shared, (1 - LENGTH_CORRELATION) ** 0.5)) for _ in range(2))
            yield Pair(*(self._sentence(rng, LENGTHS[int(rank * len(LENGTHS))]) for rank in ranks))

    def _sentence(self, rng: random.Random, length: int) -> Sentence:
        words = rng.choices(self._words, k=length)
        phrases = (_phrase(rng, words[:1]), _phrase(rng, words[1:-1]), Tree(".", words=(words[-1],)))
        return Sentence(" ".join(words), write_tree(Tree("ROOT", (Tree("S", phrases),))))


def _phrase(rng: random.Random, words: list[str]) -> Tree:
    """Mostly right-branching, as English is."""
    if len(words) <= rng.choice([1, 2, 3]):
        return Tree("NP", tuple(Tree("NN", words=(word,)) for word in words))
    cut = 1 if rng.random() < 0.6 else rng.randint(1, len(words) - 1)
    left = Tree("VB", words=(words[0],)) if cut == 1 else _phrase(rng, words[:cut])
    return Tree("VP", (left, _phrase(rng, words[cut:])))

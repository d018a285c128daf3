"""Small substitutes for a parser and a vocabulary, and random trees."""

from sgcp_jax.contracts import Search
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree


class FlatParser:
    """Hangs every word under one S, fails on any sentence with the word "gibberish", and notes what it saw."""

    identity = "flat"

    def __init__(self, calls_before_interrupt=None):
        self.seen, self._calls_left = [], calls_before_interrupt

    def parse(self, sentences):
        if self._calls_left is not None:
            if self._calls_left == 0:
                raise KeyboardInterrupt
            self._calls_left -= 1
        self.seen += [" ".join(words) for words in sentences]
        return [
            Tree("ROOT", (Tree("S", tuple(Tree("NN", words=(word,)) for word in words)),))
            if words and "gibberish" not in words
            else None
            for words in sentences
        ]

    def close(self):
        pass


class WholeWords:
    """Subwords in which each word is one piece."""

    def __init__(self, pieces):
        self.pieces = pieces

    def split(self, word):
        return (word,)


def random_tree(rng, words, height):
    """A parse of at most `height` levels below ROOT, with words drawn from `words`."""

    def grow(levels):
        if levels == 1 or rng.random() < 0.25:
            return Tree(rng.choice(TAGS), words=tuple(rng.choices(words, k=rng.choice([1, 1, 2]))))
        return Tree(rng.choice(PHRASES), tuple(grow(levels - 1) for _ in range(rng.choice([1, 2, 2, 3]))))

    return Tree("ROOT", (grow(height),))


def best_draft(model, words, template):
    """What the search finds, before any judging."""
    return model._generator.generate([(words.split(), read_tree(template))], Search())[0][0]

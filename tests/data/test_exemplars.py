import functools
import itertools
import random

import pytest
import sacrebleu

from sgcp_jax.data.exemplars import mine_exemplars
from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.syntax import distance
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.distance import edit_distance, flatten, lower_bounds
from sgcp_jax.syntax.tree import Tree
from tests.stand_ins import random_tree

pytestmark = pytest.mark.parity


zss_distance = functools.cache(distance.zss_distance)


def random_trees(seed, count):
    """With few labels and words, so that there are ties and near copies."""

    def relabelled(tree):
        return Tree(
            rng.choice(["NP", "VP"]) if tree.children else "NN", tuple(map(relabelled, tree.children)), tree.words
        )

    rng = random.Random(seed)
    return [Tree("ROOT", (relabelled(random_tree(rng, "ab", 3).children[0]),)) for _ in range(count)]


def test_the_distance_equals_zss_and_is_never_below_its_bound():
    trees = random_trees(0, 15) + [random_tree(random.Random(seed), "a", 4) for seed in range(10)]
    flat = list(map(flatten, trees))
    bounds = lower_bounds(flat, flat)
    for i, j in itertools.product(range(len(trees)), repeat=2):
        assert bounds[i, j] <= edit_distance(flat[i], flat[j]) == zss_distance(trees[i], trees[j])


@pytest.mark.parametrize("seed", range(3))
def test_mining_equals_brute_force(seed):
    sentences = [Sentence(" ".join(tree.tokens()), write_tree(tree)) for tree in random_trees(seed, 100)]
    pairs = list(map(Pair, sentences[::2], sentences[1::2]))
    candidates = [s for i, s in enumerate(sentences) if s.text not in [other.text for other in sentences[:i]]]

    def brute_force(pair):
        source, target, _ = pair
        fitting = [
            other
            for other in candidates
            if other.text not in (source.text, target.text)
            and abs(len(other.text.split()) - len(target.text.split())) <= 2
            and sacrebleu.corpus_bleu([other.text], [[source.text]], smooth_method="none").score <= 60
        ]
        return min(fitting, key=lambda c: zss_distance(read_tree(target.parse), read_tree(c.parse)), default=None)

    assert list(mine_exemplars(pairs)) == list(map(brute_force, pairs))


def test_a_near_copy_of_the_source_is_passed_over():
    def flat(text):
        return Sentence(text, f"(S {' '.join(f'(NN {word})' for word in text.split())})")

    pairs = [Pair(flat("a b c d e f"), flat("u v w x y z")), Pair(flat("a b c d e g"), flat("k l m n"))]
    assert next(mine_exemplars(pairs)).text == "k l m n"
    assert list(mine_exemplars(pairs[:1])) == [None]

import itertools

import numpy as np
import pytest

from sgcp_jax.data.batches import Batches
from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.data.sgcp.arrays import Encoder
from sgcp_jax.data.sgcp.examples import Examples, bucket_sizes
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.subwords import join_pieces

CORPUS = DemoCorpus()
PAIRS = list(itertools.islice(CORPUS.pairs("train"), 100))
SUBWORDS = CORPUS.subwords.limited(60)  # So few that most words have several pieces.
ENCODER = Encoder(SUBWORDS, len(SUBWORDS.pieces))


def examples(**changes):
    settings = {"both_directions": True, "max_length": 60, "least_height": 3, "fixed_steps": False, "seed": 0}
    return Examples(PAIRS, ENCODER, **settings | changes)


def batches(seed=0):
    source = examples()
    return Batches(source.build, source.sizes, bucket_sizes([5, 26]), batch_size=3, rows=4, seed=seed)


def words(ids):
    return join_pieces([SUBWORDS.pieces[i] for i in ids])


def test_an_epoch_has_both_directions_of_every_pair_once():
    epoch, seen, shapes = batches(), [], set()
    for step in range(epoch.per_epoch, 2 * epoch.per_epoch):
        (inputs, targets), _, weights = epoch.at(step)
        shapes.add(targets.tokens.shape)
        for row in np.flatnonzero(weights):
            source = words(inputs.source[row, : inputs.source_length[row]])
            target = words(targets.tokens[row, : targets.length[row] - 1])
            seen.append(tuple(" ".join(word for _, word in sentence) for sentence in (source, target)))
            starts = set(np.flatnonzero(targets.phrase_starts[row]))
            assert len(starts) == inputs.leaf_count[row]
            assert starts <= {first_piece for first_piece, _ in target}
    forward = [(pair.source.text, pair.target.text) for pair in PAIRS]
    assert sorted(seen) == sorted(forward + [pair[::-1] for pair in forward])
    assert len(shapes) == 2


def test_a_batch_depends_only_on_seed_and_step():
    used = batches()
    in_order = [used.at(step) for step in range(200)]
    np.testing.assert_equal(batches().at(150), in_order[150])
    assert batches(seed=1).at(150).examples.tolist() != in_order[150].examples.tolist()
    assert in_order[0].examples.tolist() != in_order[used.per_epoch].examples.tolist()


@pytest.mark.parametrize("least", [1, 3, 99])
def test_heights_are_drawn_anew_from_the_least_to_the_trees_own(least):
    source = examples(least_height=least, both_directions=False)
    drawn = np.stack([source.heights(epoch) for epoch in range(200)], axis=1)
    for pair, heights in zip(PAIRS, drawn, strict=True):
        own = read_tree(pair.target.parse).height
        assert set(heights) == set(range(min(least, own), own + 1))


def test_long_pairs_are_counted_and_left_out():
    source = examples(max_length=25, fixed_steps=True)
    assert 0 < source.too_long == len(PAIRS) - len(source) // 2
    assert source.sizes[:, 0].max() <= 25
    assert set(source.sizes[:, 1]) == {26}

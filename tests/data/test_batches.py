import dataclasses
import itertools

import jax
import numpy as np
import pytest

from sgcp_jax.data.batches import Batches, _permuted, even_buckets
from sgcp_jax.data.borrowing import Lenders
from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.data.store import Record, Store
from sgcp_jax.models.sgcp.examples import Examples, bucket_sizes
from sgcp_jax.models.sgcp.inputs import Encoder
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.labels import LABELS, PHRASES
from sgcp_jax.text.subwords import join_pieces

CORPUS = DemoCorpus()
PAIRS = list(itertools.islice(CORPUS.pairs("train"), 100))
SUBWORDS = CORPUS.subwords.limited(60)  # So few that most words have several pieces.
ENCODER = Encoder(SUBWORDS, len(SUBWORDS.pieces))


def examples(**changes):
    settings = {"both_directions": True, "max_length": 60, "least_height": 3, "fixed_steps": False}
    return Examples(ENCODER, **settings | changes)


def store(source):
    return source.store("a hundred pairs", lambda: PAIRS)


def batches(seed=0, rows=range(4)):
    return Batches(store(examples()), examples().build, bucket_sizes([5, 26]), batch_size=3, rows=rows, seed=seed)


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
    assert batches(seed=1).at(150).arrays[0].source.tolist() != in_order[150].arrays[0].source.tolist()
    assert in_order[0].arrays[0].source.tolist() != in_order[used.per_epoch].arrays[0].source.tolist()


def test_the_rows_of_two_hosts_make_up_the_batch():
    whole, halves = batches(), [batches(rows=range(2)), batches(rows=range(2, 4))]
    for step in range(whole.per_epoch):
        joined = jax.tree.map(lambda *parts: np.concatenate(parts), *(half.at(step) for half in halves))
        np.testing.assert_equal(joined, whole.at(step))


@pytest.mark.parametrize("size", [1, 2, 3, 17, 64, 1000])
def test_the_order_is_a_permutation(size):
    assert sorted(_permuted(np.arange(size), size, (0, size))) == list(range(size))


@pytest.mark.parametrize("least", [1, 3, 99])
def test_heights_are_drawn_anew_from_the_least_to_the_trees_own(least):
    source = examples(least_height=least, both_directions=False)
    draws = np.random.default_rng(0).random(200)
    kept = store(source)
    [(places, sizes)] = kept.index()
    for pair, record, shape in zip(PAIRS, kept.read(places), sizes.tolist(), strict=True):
        labels = source.build([record] * len(draws), tuple(shape), draws)[0].labels
        heights = (labels != 0).any(axis=2).sum(axis=1)  # ROOT's label is 0, as is the padding.
        own = read_tree(pair.target.parse).height
        assert set(heights) == set(range(min(least, own), own + 1))

    drawn = Batches(source.store("one pair", lambda: PAIRS[:1]), lambda *given: given[2], [], 1, range(1), seed=0)
    assert len({drawn.at(epoch).arrays.item() for epoch in range(20)}) == 20


def test_long_pairs_are_counted_and_left_out():
    kept = store(examples(max_length=25, fixed_steps=True))
    assert 0 < kept.left_out == len(PAIRS) - len(kept) // 2
    [(_, sizes)] = kept.index()
    assert sizes[:, 0].max() <= 25 and set(sizes[:, 1]) == {26}


def test_examples_are_encoded_once(tmp_path, monkeypatch):
    monkeypatch.setenv("SGCP_CACHE_DIR", str(tmp_path))
    reads = []

    def count():
        return len(examples().store("counted", lambda: reads.append(1) or PAIRS))

    assert (count(), count(), len(reads)) == (200, 200, 1)


@pytest.mark.parametrize(("count", "limits"), [(1, []), (2, [[9]]), (3, [[4], [9]])])
def test_even_buckets_hold_nine_in_ten_of_each_share(count, limits):
    by_size = Store("ten sizes", lambda: [Record([np.zeros(1, int)], [size]) for size in range(10, 0, -1)])
    assert even_buckets(by_size, count) == limits


def test_a_borrowed_template_is_another_tree_over_the_targets_words():
    source, target, other = map(
        read_tree,
        ["(S (NN x) (NN y))", "(S (NP (DT the) (JJ old) (NN dog)) (VB ran))", "(S (NP (DT a) (NN b)) (VB c) (. d))"],
    )
    [found] = Lenders(map(write_tree, (source, target, other))).nearest([(source, target)])
    assert found.without_words() == other.without_words() and found.tokens() == target.tokens()
    assert Lenders(map(write_tree, (source, target))).nearest([(source, target)]) == [target]


def test_only_cut_templates_are_borrowed():
    source, kept = examples(least_height=2, borrowed=0.5), store(examples(borrowed=0.5))
    draws, differed = np.random.default_rng(0).random(100), []
    [(places, sizes)] = kept.index()
    for record, shape in zip(kept.read(places), sizes.tolist(), strict=True):
        (own, _), (mixed, targets) = (
            dataclasses.replace(source, borrowed=share).build([record] * 100, tuple(shape), draws) for share in (0, 0.5)
        )
        differs = (own.labels != mixed.labels).any(axis=(1, 2))
        for row in np.flatnonzero(differs):
            queue = mixed.labels[row].ravel()[mixed.leaves[row, : mixed.leaf_count[row]]]
            assert {LABELS[label] for label in queue} & set(PHRASES)
        assert targets.phrase_starts[:, 0].all() and (targets.phrase_starts.sum(axis=1) <= mixed.leaf_count).all()
        differed.append(differs.mean())
    assert 0 < max(differed) < 0.6

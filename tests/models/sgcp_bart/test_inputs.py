"""From words and trees to BART's pieces and the queue, and back."""

import random

import numpy as np
import pytest

from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.models.sgcp_bart.config import get_config
from sgcp_jax.models.sgcp_bart.examples import Examples
from sgcp_jax.models.sgcp_bart.pieces import Pieces
from sgcp_jax.nn.bart_weights import read_bart
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.syntax.brackets import write_tree
from tests.conftest import AWKWARD, FIXTURES
from tests.stand_ins import random_tree

BART = read_bart(str(FIXTURES / "encoders/bart"))
PIECES = Pieces(BART.tokenizer)


def round_trip(text, keep=()):
    source = Source(text, tokenized=False)
    source.protect(keep, placeholders=True)
    reading = PIECES.source(source.words, source.phrases)
    words = PIECES.words(reading.ids, reading)
    return reading, "".join(source.write([word.text for word in words]))


@pytest.mark.parametrize("text", [*(line for line in AWKWARD if len(line.split()) > 1), "Type the % sign or $ in it."])
def test_a_sentence_that_is_copied_comes_back_as_it_was(text):
    _, copy = round_trip(text)
    assert copy.split() == text.split()


def test_bart_reads_names_as_they_are_and_a_code_for_what_it_could_not_copy():
    reading, copy = round_trip("Won't Tom Smith send X1 to https://example.org/a?b=1 or 東京?")
    assert PIECES._tokenizer.decode(reading.ids) == " won't Tom Smith send X1 to X2 or X3?"
    protected = [piece for piece, is_protected in zip(reading.ids, reading.is_protected, strict=True) if is_protected]
    assert PIECES._tokenizer.decode(protected) == " Tom Smith X1 X2 X3"
    assert copy == "Won't Tom Smith send X1 to https://example.org/a?b=1 or 東京?"


def test_a_phrase_inside_a_longer_word_is_not_taken_for_it_and_a_new_name_keeps_its_capital():
    ids = [piece for pieces in PIECES.of_words(["So", "Annabel", "Met", "Anna"]) for piece in pieces]
    source = PIECES.source(["we", "met", "@"], {"@": "Anna"})
    assert [word.text for word in PIECES.words(ids, source)] == ["so", "Annabel", "met", "@"]


def batch(pairs, **settings):
    config = get_config().data
    config.update(settings)
    examples = Examples(PIECES, BART.config, config)
    records = list(examples.records(lambda: pairs, is_loose=False, both_directions=False))
    shape = np.max([record.sizes for record in records], axis=0) + 1
    draws = np.random.default_rng(0).random(len(records))
    return examples.build([list(record.parts) for record in records], tuple(shape), draws)


def pair(source, target):
    return Pair(Sentence(parse=source), Sentence(parse=target))


ACTIVE = "(S (NP (PRP We)) (VP (VBD saw) (NP (PRP it))) (. .))"
PASSIVE = "(S (NP (PRP It)) (VP (VBD was) (RB n't) (VP (VBN seen) (PP (IN by) (NP (PRP us))))) (. .))"


def test_each_piece_lies_under_its_leaf():
    _, targets = batch([pair(ACTIVE, PASSIVE)], open=0.0, heights=(3,), ragged=0.0)
    tokens, length, places = (array[0] for array in targets)
    under = [PIECES._tokenizer.decode(tokens[:length][places[:length] == place].tolist()) for place in range(7)]
    assert under == ["", " it", " wasn", "'t", " seen by us", ".", ""]
    assert (places[0], places[length - 1]) == (0, 6)


def test_only_a_pair_that_changes_shape_is_given_no_template():
    reworded = ACTIVE.replace("saw", "spotted")
    inputs, _ = batch([pair(ACTIVE, PASSIVE), pair(ACTIVE, reworded)], open=1.0, heights=(2,), ragged=0.0)
    assert inputs.templates.leaf_count.tolist() == [1, 3]


def test_whatever_the_template_the_gate_passes_every_leaf_once():
    rng = random.Random(0)
    trees = [write_tree(random_tree(rng, ["a", "the", "is"], 5)) for _ in range(120)]
    inputs, targets = batch(list(map(pair, trees[::2], trees[1::2])), borrowed=0.6, max_length=500)
    for places, length, leaf_count in zip(targets.places, targets.length, inputs.templates.leaf_count, strict=True):
        assert set(np.diff(places[:length])) <= {0, 1}
        assert places[[0, 1, length - 2, length - 1]].tolist() == [0, 1, leaf_count, leaf_count + 1]

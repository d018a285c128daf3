"""Which of the rewrites that pass the judge are sure enough, and what their shapes are called."""

import random

import pytest

from sgcp_jax import probe
from sgcp_jax.probing.shapes import shape_of
from sgcp_jax.probing.trust import is_trusted
from tests.conftest import AWKWARD

LONG = "We sat down for dinner with the whole family and all of our old friends"


@pytest.mark.parametrize(
    ("source", "output", "score"),
    [
        ("We left at noon.", "At noon, we left.", 0.8),
        ("The dog bit me.", "I was bitten by the dog.", 0.8),
        ("The dog bit me. We left at noon.", "The dog bit me. At noon, we left.", 0.8),
        ("The ink costs more than the printer.", "The printer is cheaper than the ink.", 0.9),
        (f"{LONG} at noon.", f"At noon, {LONG}.", 0.9),
        ("It is dull, but the songs are good.", "The songs are good, although it is dull.", 0.8),
        ("Because it was late, we left.", "It was late, so we left.", 0.8),
        ("If the light blinks, press reset.", "Press reset if the light blinks.", 0.8),
        ("While the menu is short, it is good.", "The menu is short, but it is good.", 0.8),
        ("We left because it was late.", "Because it was late, we left.", 0.8),
    ],
)
def test_a_rewrite_counts_from_its_score_upwards(source, output, score):
    assert is_trusted(source, output, score) and not is_trusted(source, output, score - 0.01)


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("The view was lovely, but the bed was hard.", "Although the bed was hard, the view was lovely."),
        ("Despite the noise, the food was good.", "The food was good, but there was noise."),
        ("While the menu is short, the food is good.", "The food is good while the menu is short."),
        ("If the plot is thin, the songs save it.", "The songs save it if the plot is thin."),
        ("Though the film tries, it fails.", "It fails, though the film tries."),
        ("He came four hours after we called.", "After we called, he came four hours."),
        ("It is a film that drags when it talks.", "When it talks, it is a film that drags."),
        ("It is warm -- we swim at noon.", "At noon, it is warm -- we swim."),
    ],
)
def test_some_moves_never_count(source, output):
    assert not is_trusted(source, output, 0.99)


def test_a_least_score_takes_the_place_of_these_checks(shipped):
    texts = ["While the story is hard to follow, the pictures are gorgeous."]
    assert probe(texts, list, model=shipped, template="clause-last").tested == 0
    assert list(probe(texts, list, model=shipped, template="clause-last", min_score=0.5).by_shape) == ["clause-last"]


@pytest.mark.parametrize(
    ("source", "output", "first_phrase", "shape"),
    [
        ("The keys were left by Anna.", "Anna left the keys.", "NP", "active"),
        ("It was late, so we left.", "It was late. So we left.", "NP", "split"),
        ("Because it was late, we left.", "It was late, so we left.", "S", "two-clauses"),
        ("After we paid, the drinks came.", "The drinks came after we paid.", "NP", "clause-last"),
        ("It is ugly, but it works.", "It works even though it is ugly.", "NP", "clause-last"),
        ("The drinks came after we paid.", "After we paid, the drinks came.", "PP", "clause-first"),
        ("After two washes, it faded.", "It faded after two washes.", "NP", "phrase-last"),
        ("It failed because of a typo.", "Because of a typo, it failed.", "PP", "phrase-first"),
        ("It breaks every time.", "Every time, it breaks.", "NP", "phrase-first"),
        ("It breaks sometimes.", "Sometimes it breaks.", "ADVP", "adverb-first"),
        ("How do I pay?", "Tell me how to pay.", "VP", "cleft or polite opening"),
        ("How do I pay?", "What is the way to pay?", "WHNP", "reworded"),
        ("She figured out the remote.", "She figured the remote out.", "NP", "reordered"),
        ("Hello. We left at noon.", "Hello. At noon, we left.", "PP", "phrase-first"),
        ("We ate at one. We left at two.", "At one, we ate. At two, we left.", "PP", "several sentences"),
    ],
)
def test_shapes_have_names_that_a_person_can_read(source, output, first_phrase, shape):
    assert shape_of(source, output, f"(ROOT (S ({first_phrase}) (VP) (.)))") == shape


def test_any_two_texts_have_a_shape_and_a_verdict():
    rng = random.Random(0)
    words = [*" ".join(AWKWARD).split(), *"even while if but because after , . -- for all".split() * 20]  # noqa: SIM905
    for _ in range(500):
        source = " ".join(rng.choices(words, k=rng.randint(1, 6)))
        output = " ".join(rng.sample(source.split(), rng.randint(1, len(source.split()))))
        assert shape_of(source, output, "(ROOT (X))")
        assert is_trusted(source, output, 1.0) >= is_trusted(source, output, 0.85) >= is_trusted(source, output, 0.5)

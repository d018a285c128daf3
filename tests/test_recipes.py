"""The rewrites behind the shipped paraphraser's made-up pairs."""

import random

import pytest
from rewrites import rewritten, shuffled
from slips import slips

from sgcp_jax.syntax.brackets import read_tree


def forms(parse):
    pairs = (rewritten(read_tree(parse), random.Random(seed)) for seed in range(150))
    return {" ".join(tree.tokens()).rstrip(" .") for pair in pairs if pair for tree in pair}


@pytest.mark.parametrize(
    ("parse", "expected"),
    [
        ("(S (NP (PRP she)) (VP (VBD saw) (NP (PRP them))) (. .))", {"she saw them", "they were seen by her"}),
        (
            "(S (NP (PRP we)) (VP (VBP do) (RB n't) (VP (VB write) (NP (NN code)))) (. .))",
            {"we do n't write code", "code is not written by us"},
        ),
        (
            "(S (SBAR (IN if) (S (NP (PRP it)) (VP (VBZ rains)))) (, ,) (NP (PRP we)) (VP (VBP stay)) (. .))",
            {"if it rains , we stay", "we stay if it rains"},
        ),
        ("(S (NP (PRP she)) (VP (VBZ has) (NP (NNS dogs))) (. .))", set()),
        ("(S (NP (PRP he)) (VP (VBD washed) (NP (PRP$ his) (NN car))) (. .))", set()),
        ("(S (NP (PRP i)) (VP (VBP wonder) (SBAR (IN if) (S (NP (PRP it)) (VP (VBZ rains))))) (. .))", set()),
    ],
)
def test_only_safe_rewrites_are_made(parse, expected):
    assert forms(parse) == expected


@pytest.mark.parametrize(
    ("parse", "expected"),
    [
        ("(S (NP (DT A) (NN ball)) (VP (VBD broke) (NP (PRP it))))", {"A ball broken it"}),
        ("(S (NP (PRP She)) (VP (MD can) (VP (VB walk))))", {"She can walks", "She can walked"}),
        ("(S (NP (PRP She)) (VP (VBD walked)))", set()),
        ("(S (NP (PRP She)) (VP (VBZ cuts) (NP (PRP it))))", set()),
        ("(SBAR (IN if) (S (NP (PRP I)) (VP (VBD was) (ADJP (JJ rich)))))", set()),
    ],
)
def test_a_slip_is_never_another_right_sentence(parse, expected):
    tree = read_tree(parse)
    assert set(slips(" ".join(tree.tokens()), tree)) == expected


def test_a_shuffle_keeps_the_negation_and_never_spells_the_roles_swapped():
    parse = read_tree("(S (NP (DT no) (NN dog)) (VP (VBD bit) (NP (DT a) (NN cat))))")
    orders = {shuffled(parse, random.Random(seed)).tokens() for seed in range(300)}
    assert len(orders) > 5
    for words in orders:
        assert "no" in words
        assert words.index("bit") < words.index("cat")

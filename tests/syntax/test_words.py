"""What is read off a parse: heads, base forms, and phrases to put in a template."""

import random

import pytest

from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.graft import grafted
from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.inflection import base_forms, inflected, with_participles
from sgcp_jax.syntax.named import read_template
from tests.stand_ins import random_tree

CLAUSE = "(SBAR (IN since) (S (NP (PRP it)) (VP (VBD was))))"
LEFT = read_tree(f"(S (NP (DT The) (NNS geese)) (VP (VBD left) {CLAUSE}) (. .))")


def test_content_words_are_heads():
    assert heads(LEFT) == [1, 2, -1, 5, 5, 2, 2]


def test_inflection_comes_off_and_goes_on():
    assert base_forms(LEFT) == ["the", "goose", "leave", "since", "it", "was", "."]
    assert [inflected("write", tag, {"VBD": "wrote"}) for tag in ("VBD", "VBN", "VBZ")] == [
        "wrote",
        "written",
        "writes",
    ]
    assert inflected("zorblat", "VBN", {"VBD": "zorblatted"}) == "zorblatted"


def test_a_past_tense_after_be_is_mended():
    words = "it was gave , is knew , was found and what it is came".split()  # noqa: SIM905
    assert (
        " ".join(with_participles(words, ["is", "came"])) == "it was given , is known , was found and what it is came"
    )


@pytest.mark.parametrize(
    ("parse", "name", "expected"),
    [
        (LEFT, "clause-first", "(S (SBAR (IN) (S (NP (PRP)) (VP (VBD)))) (,) (NP (DT) (NNS)) (VP (VBD)) (.))"),
        (
            read_tree("(S (PP (IN At) (NP (CD six))) (, ,) (NP (PRP we)) (VP (MD may) (VP (VB go))) (. .))"),
            "statement",
            "(S (NP (PRP)) (VP (MD) (VP (VB) (PP (IN) (NP (CD))))) (.))",
        ),
        (LEFT, "phrase-first", None),
    ],
)
def test_a_sentences_phrases_fill_a_template(parse, name, expected):
    assert grafted(parse, read_template(name)) == (expected and read_tree(expected))


def test_a_graft_is_a_whole_parse_that_fits():
    rng = random.Random(0)
    count = 0
    for _ in range(300):
        parse = random_tree(rng, ["a"], 6)
        template = parse.pruned(rng.randint(1, 4)).without_words()
        if graft := grafted(parse, template):
            count += 1
            assert graft.is_whole and write_tree(graft.pruned(template.height)) == write_tree(template)
    assert count > 200

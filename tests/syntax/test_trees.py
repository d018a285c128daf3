import random

import nltk
import pytest

from sgcp_jax import InputError
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.opti import read_opti
from tests.stand_ins import random_tree

TEMPLATE = "(ROOT (S (NP) (VP) (.)))"


@pytest.mark.parametrize(
    "spelling",
    [
        TEMPLATE,
        "(ROOT (S (NP ) (VP ) (. )))",
        "(S(NP)(VP)(.))",
        "( ROOT ( S ( NP ) ( VP ) ( . ) ) ) EOP",
        "(s (np) (vp) (.))",
        "(ROOT (S (NP (PRP It)) (VP (VBZ rains)) (. .)))",
        "(TOP\r\n  (S\r\n    (NP (PRP It))\r\n    (VP (VBZ rains))\r\n    (. .)))\r\n",
        "(S1 (S (NP (PRP It)) (VP (AUX is)) (. .)))",
        "( (S (NP-SBJ-1 (PRP It)) (VP=2 (VBZ rains)) (. .)) )",
        "((S (NP-TPC (-NONE- *T*-1)) (NP-SBJ (PRP It)) (VP (VBZ rains)) (. .)))",
        "(ROOT (TOP (S (NP) (VP) (.))))",
    ],
)
def test_spellings_of_one_template(spelling):
    assert write_tree(read_tree(spelling).pruned(2).without_words()) == TEMPLATE


@pytest.mark.parametrize(
    "template",
    [
        "(S (NP) (VP) (.))",
        "(S (VP) (.))",
        "(NP (NP) (.))",
        "(FRAG (SBAR) (.))",
        "(S (S) (,) (CC) (S) (.))",
        "(S (LST) (VP) (.))",
        "(SBARQ (WHADVP) (SQ) (.))",
        "(S (PP) (,) (NP) (VP) (.))",
        "(S (ADVP) (NP) (VP) (.))",
        "(S (SBAR) (,) (NP) (VP) (.))",
    ],
)
def test_the_ten_usual_templates_have_height_two(template):
    tree = read_tree(template)
    assert (tree.height, write_tree(tree)) == (2, f"(ROOT {template})")


def test_labels_that_are_punctuation():
    tree = read_tree("""(NP (-LRB- ) (PRP$ ) (`` ) ("" ) ('' ) (: ) (-RRB- ))""")
    assert [leaf.label for leaf in tree.leaves()] == ["-LRB-", "PRP$", "``", "''", "''", ":", "-RRB-"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found 0 trees"),
        ("(S (NP)) (S (VP))", "found 2 trees"),
        ("(S (NP) (VP)", "lacks 1 closing"),
        ("(S (NP)))", "too many"),
        ("How are you?", "'How' stands outside"),
        ("(S (NOUN) (VP))", "'NOUN' is not a Penn Treebank label"),
        ("(S NP VP .)", "'NP' under S needs brackets"),
        ("(S np, vp)", "under S needs brackets"),
        ("(S (NP) runs)", "'runs' under S needs brackets"),
        ("(S ((NP)))", "unlabelled"),
        ("(ROOT)", "nothing under its root"),
        ("(S " * 5000 + ")" * 5000, "more than 200 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_trees(text, message):
    with pytest.raises(InputError, match=message):
        read_tree(text)


def test_the_deepest_tree_can_be_used():
    tree = read_tree("(ROOT " + "(S " * 200 + ")" * 201)
    assert read_tree(write_tree(tree.pruned(200).without_words())).height == 200


def test_random_trees_against_nltk():
    rng = random.Random(0)
    for _ in range(200):
        tree = random_tree(rng, ["word", "f(x)", "(", "ROOT", "東京", "?"], 6)
        theirs = nltk.Tree.fromstring(write_tree(tree))
        assert read_tree(theirs.pformat(margin=30)) == tree
        assert tree.height == theirs.height() - 2  # NLTK counts ROOT and the words.
        assert len(tree.tokens()) == len(theirs.leaves())
        cut = rng.randint(1, tree.height)
        assert (tree.pruned(cut).height, tree.pruned(cut).tokens()) == (cut, tree.tokens())


def test_the_authors_format():
    line = (
        '{"ROOT": ["S-1"], "S-1": ["NP-1", "LRB-1", "VP-1", ".-1"], "NP-1": ["NNS-1"], "NNS-1": ["ta@@ ps"], '
        '"LRB-1": ["-lrb-"], "VP-1": ["VBP-1"], "VBP-1": ["ROOT"], ".-1": ["?"]}'
    )
    assert write_tree(read_opti(line)) == "(ROOT (S (NP (NNS taps)) (-LRB- -LRB-) (VP (VBP ROOT)) (. ?)))"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "is empty"),
        ("{", "is not JSON"),
        ("[]", "is not a JSON object"),
        ("{}", "children of 'ROOT'"),
        ('{"ROOT": ["S-1"], "S-1": ["S-1"]}', "children of 'S-1'"),
        ('{"ROOT": [1]}', "children of 'ROOT'"),
    ],
)
def test_bad_parses_in_the_authors_format(line, message):
    with pytest.raises(InputError, match=message):
        read_opti(line)

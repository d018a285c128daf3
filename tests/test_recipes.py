"""The sentences that the recipes make up for the judges and the parser."""

import random

import parser_trees
import pytest
from damage import Damager
from slips import slips

from sgcp_jax.syntax.brackets import read_tree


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


def test_a_spoilt_copy_always_differs_and_has_one_kind_of_fault():
    parse = read_tree(
        "(S (NP (PRP She)) (VP (MD must) (VP (VB send) (NP (PRP$ my) (JJ red) (NN file))"
        " (PP (TO to) (NP (NNP Ann))))) (. .))"
    )
    damager = Damager([parse], random.Random(0))
    labels = {text: (meaning, grammar) for text, meaning, grammar in (damager.damaged(parse) for _ in range(600))}
    assert "She must send my red file to Ann." not in labels
    assert labels["She can send my red file to Ann."] == ("0", "")
    assert labels["She must send my red file."] == ("0", "")
    assert labels["She must send your red file to Ann."] == ("0", "")
    assert labels["Her must send my red file to Ann."] == ("", "0")
    assert labels["She must sends my red file to Ann."] == ("", "0")


def test_a_command_is_cut_from_what_follows_a_modal():
    parse = read_tree("(S (NP (PRP We)) (VP (MD must) (VP (VB melt) (NP (DT the) (NN butter)))) (. .))")
    [command] = parser_trees._commands_within([parse])
    assert command == read_tree("(S (VP (VB Melt) (NP (DT the) (NN butter))) (. .))")

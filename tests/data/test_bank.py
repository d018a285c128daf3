"""The bank of templates, and the variations that prepare a model for its templates and for names."""

import random

from sgcp_jax.data.bank import Bank
from sgcp_jax.data.pairs import Pair, Sentence
from sgcp_jax.data.ragged import ragged
from sgcp_jax.models.sgcp.inputs import Encoder
from sgcp_jax.models.sgcp.variations import masker
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.placeholders import placeholder
from tests.stand_ins import WholeWords, random_tree

ACTIVE = "(S (NP (NN zork)) (VP (VBD saw) (NP (CD 3))) (. .))"
PASSIVE = "(S (NP (CD 3)) (VP (VBD was) (VP (VBN seen) (PP (IN by) (NP (NN zork))))) (. .))"
ASKED, HOW = "(SQ (MD can) (NP (PRP i)) (VP (VB go)))", "(SBARQ (WHADVP (WRB how)) (SQ (MD can) (NP (PRP i))))"


def test_a_sentence_gets_the_shapes_that_sentences_like_it_took():
    pairs = [(ACTIVE, PASSIVE)] * 9 + [(ACTIVE, ACTIVE), (ACTIVE, HOW)] + [(ASKED, HOW)] * 9
    bank = Bank(Bank.learn(Pair(Sentence("", a), Sentence("", b)) for a, b in pairs).serialized)
    assert bank.chances(read_tree(ACTIVE.replace("zork", "tom"))).keys() == {
        "(ROOT (S (NP) (VP (VBD) (VP)) (.)))",
        "(ROOT (S (NP) (VP (VBD) (VP (VBN) (PP))) (.)))",
    }
    assert bank.chances(read_tree(ASKED))["(ROOT (SBARQ (WHADVP) (SQ)))"] == 1
    assert bank.chances(read_tree("(NP (NN a))")) == {} and b"zork saw 3" not in bank.serialized


def test_an_updated_bank_follows_the_new_pairs_and_remembers_other_sentences():
    def bank(*pairs):
        return Bank.learn(Pair(Sentence("", source), Sentence("", target)) for source, target in pairs)

    old = bank(*[(ACTIVE, PASSIVE), (ASKED, HOW)] * 90)
    new = bank(*[(ACTIVE, HOW)] * 6)
    updated = old.updated(new)
    assert updated.chances(read_tree(ACTIVE)) == new.chances(read_tree(ACTIVE)) != old.chances(read_tree(ACTIVE))
    assert updated.chances(read_tree(ASKED)) == old.chances(read_tree(ASKED)) != {}


def test_a_masked_word_has_one_placeholder_in_both_sentences():
    source, target = read_tree(ACTIVE), read_tree(PASSIVE)
    mask = masker(source, target, Encoder(WholeWords(["<s>", "</s>", "<unk>", "zork"]), 4), random.Random(0))
    assert (mask(source).tokens()[:3], mask(target).tokens()[0]) == (("zork", "saw", placeholder(0)), placeholder(0))


def test_a_ragged_template_has_all_the_words_under_fewer_leaves():
    rng = random.Random(0)
    trees = [random_tree(rng, "abc", 5) for _ in range(50)]
    cuts = [ragged(tree, rng) for tree in trees]
    assert all(cut.pruned(2) == tree.pruned(2) for tree, cut in zip(trees, cuts, strict=True))
    assert sum(len(cut.leaves()) for cut in cuts) < sum(len(tree.leaves()) for tree in trees)

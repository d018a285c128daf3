"""The score and the warnings, on parses written out here."""

import pytest

from sgcp_jax.contracts import Attempt, Draft
from sgcp_jax.models.registry import open_judge
from sgcp_jax.syntax.adherence import adherence
from sgcp_jax.syntax.brackets import read_tree


def active(agent, patient, more=""):
    return f"(S (NP (NN {agent})) (VP (VBD saw) (NP (NN {patient})) {more}) (. .))"


def passive(agent, patient, negation=""):
    return f"(S (NP (NN {patient})) (VP (VBD was) {negation} (VP (VBN seen) (PP (IN by) (NP (NN {agent}))))) (. .))"


def trip(start, end):
    return f"(S (NP (PRP we)) (VP (VBD flew) (PP (IN from) (NP (NN {start}))) (PP (TO to) (NP (NN {end})))) (. .))"


def because(cause, effect):
    return f"(S (SBAR (IN because) (S (NP (PRP it)) (VP (VBD {cause})))) (, ,) (NP (PRP it)) (VP (VBD {effect})) (. .))"


def so(cause, effect):
    return f"(S (S (NP (PRP it)) (VP (VBD {cause}))) (, ,) (CC so) (S (NP (PRP it)) (VP (VBD {effect}))) (. .))"


def flat(text):
    """A parse that tells nothing."""
    return f"(S {' '.join(f'(FW {word})' for word in text.split())} (. .))"


def verdict(source, output, template=None, log_probability=-1.0, lost=()):
    parse = read_tree(output)
    draft = Draft(list(parse.tokens()), [], log_probability, True)
    [only] = open_judge("rules").verdicts(
        [Attempt("", "", read_tree(source), parse, read_tree(template or output), draft, lost)]
    )
    return only


@pytest.mark.parametrize(
    ("source", "output", "warning"),
    [
        (active("dog", "cat"), passive("dog", "cat"), None),
        (active("dog", "cat"), passive("cat", "dog"), "roles"),
        (active("dog", "cat"), active("cat", "dog"), "roles"),
        (trip("rome", "oslo"), trip("oslo", "rome"), "roles"),
        (flat("move cash from savings to checking"), flat("move cash from checking to savings"), "roles"),
        (flat("maria works for tom"), flat("tom works for maria"), "roles"),
        (flat("maria and tom work"), flat("tom and maria work"), None),
        (flat("is tom rich ?"), flat("how is tom rich ?"), "yes or no"),
        (flat("is there a way to swim ?"), flat("how do i swim ?"), None),
        (flat("my card doesnt work"), flat("my card does work"), "negation was lost"),
        (flat("book two late tickets"), flat("book late tickets"), "lacks 'two'"),
        (flat("i lost my card"), flat("how do i lost my card ?"), "into a question"),
        (flat("i lost my card"), flat("how do i lost my card"), "into a question"),
        (because("rained", "flooded"), so("rained", "flooded"), None),
        (because("rained", "flooded"), so("flooded", "rained"), "roles"),
        (passive("dog", "cat", "(RB n't)"), passive("dog", "cat", "(RB not)"), None),
        (passive("dog", "cat", "(RB n't)"), active("dog", "cat"), "negation was lost"),
        (active("dog", "cat"), passive("dog", "cat", "(RB never)"), "negation was added"),
        (active("dog", "cat"), "(SQ (VBD did) (NP (NN dog)) (VP (VB see) (NP (NN cat))) (. ?))", "into a question"),
        (
            "(S (VP (VB stop) (NP (NN it))) (. .))",
            "(SQ (MD can) (NP (PRP you)) (VP (VB stop) (NP (NN it))) (. ?))",
            None,
        ),
        (active("dog", "cat", "(PP (IN near) (NP (JJ old) (NN barn)))"), "(NP (NP (NN dog)) (. .))", "fits poorly"),
    ],
)
def test_warnings(source, output, warning):
    found = verdict(source, output).warnings
    assert [warning in text for text in found] == [True] if warning else found == ()


def test_each_factor_lowers_the_score():
    source, good = active("dog", "cat", "(ADVP (RB today))"), active("dog", "cat", "(ADVP (RB today))")
    worse = [
        verdict(source, good, log_probability=-4.0),
        verdict(source, active("dog", "cat")),
        verdict(source, active("dog", "cat", "(ADVP (RB today) (RB today))")),
        verdict(source, active("dog", "cat").replace("(NN dog)", "(RB today) (NN dog)")),
        verdict(source, good, template="(S (ADVP) (NP) (VP) (.))"),
        verdict(source, good, lost=["Tom"]),
    ]
    assert all(0 < found.score < verdict(source, good).score <= 1 for found in worse)
    assert worse[-1].warnings == ("the output lacks 'Tom'.",)


def test_forms_of_a_verb_are_one_word_and_other_verbs_are_not():
    same, other = (verdict(flat("we buy a house"), flat(f"we {verb} a house")).score for verb in ("bought", "burn"))
    assert same == verdict(flat("we buy a house"), flat("we buy a house")).score > 1.3 * other


def test_adherence_looks_only_as_far_as_the_template():
    templates = ["(S (NP) (VP (VBD) (VP)) (.))", "(S (NP) (VP (VBD) (NP)) (.))", "(SBARQ (WHADVP) (SQ) (.))"]
    exact, near, far = (adherence(read_tree(passive("a", "b")), read_tree(template)) for template in templates)
    assert 1 == exact > near > 0.8 > far

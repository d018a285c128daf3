"""How the playground tells a template from an exemplar, which share one box."""

import pytest

from sgcp_jax.playground import _shape_argument


@pytest.mark.parametrize("text", ["(S (NP) (VP))", "statement", "Clause-First", "clause_first", "clause-frist"])
def test_trees_and_names_are_templates_even_if_misspelt(text):
    assert _shape_argument(f" {text} ") == {"template": text}


@pytest.mark.parametrize("text", ["Why not?", "Thanks", "Good-bye", "Statement.", "two clauses"])
def test_other_text_is_an_exemplar(text):
    assert _shape_argument(text) == {"like": text}


def test_an_empty_box_gives_no_shape():
    assert _shape_argument(" ") == {}

"""How the playground tells a template from an exemplar, which share one box."""

import pytest

from sgcp_jax import InputError
from sgcp_jax.playground.shapes import shape_argument


@pytest.mark.parametrize("text", ["(S (NP) (VP))", "S (NP) (VP))", "(S (NP) (VP)", "S NP VP", "(S (NOUN))", "(NOUN)"])
def test_a_tree_is_a_template_even_if_it_is_faulty(text):
    assert shape_argument(f" {text} ") == {"template": text}


@pytest.mark.parametrize("text", ["clause-first", "Clause-First", "clause_first", "clause first"])
def test_a_name_is_a_template_in_any_spelling(text):
    assert shape_argument(text) == {"template": "clause-first"}


@pytest.mark.parametrize(
    ("text", "nearest"),
    [("clause-frist", "clause-first"), ("pasive", "passive"), ("Passive voice", "passive"), ("splt", "split")],
)
def test_a_misspelt_name_is_an_error_with_the_nearest_name(text, nearest):
    with pytest.raises(InputError, match=f"Did you mean '{nearest}'"):
        shape_argument(text)


@pytest.mark.parametrize(
    "text", ["Why not?", "Thanks", "Good-bye", "Statement.", "(Sadly) we left.", "It (the X) won."]
)
def test_other_text_is_an_exemplar(text):
    assert shape_argument(text) == {"like": text}


def test_an_empty_box_gives_no_shape():
    assert shape_argument(" ") == {}

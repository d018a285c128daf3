"""What the playground says of a result."""

import pytest

from sgcp_jax import InputError, Paraphrase, Result
from sgcp_jax.paraphraser.results import Span
from sgcp_jax.playground.page import answer
from sgcp_jax.playground.view import result_html

SOURCE = "We left because it was late."


def shown(text, score=0.95, warnings=(), is_calibrated=True):
    paraphrase = Paraphrase(text, "(ROOT (S))", 1, score, (Span("S", text),), warnings)
    return result_html(Result(SOURCE, (paraphrase,)), is_calibrated)


def test_a_score_is_said_in_words():
    assert "Very likely right: about 95% likely" in shown("It was late, so we left.")
    assert "Read it before you use it: about 60% likely" in shown("It was late, so we left.", score=0.6)
    assert "Do not rely on it. This lacks" in shown("We left.", warnings=("the output lacks 'late'.",))


def test_a_score_that_is_no_probability_is_not_shown_as_one():
    assert "%" not in shown("It was late, so we left.", is_calibrated=False).partition("<details>")[0]


def test_the_source_is_never_listed():
    page = shown("we left, because it was late")
    assert "Copy" not in page and "your own sentence" in page


def test_text_cannot_leave_the_copy_buttons_attribute():
    assert '" onmouseover="' not in shown('We " onmouseover="left')


def test_empty_number_boxes_mean_the_defaults(shipped):
    assert "Because it was late, we left." in answer(shipped, SOURCE, "clause-first", "", None, None, False)


def test_an_empty_result_speaks_of_the_page_and_not_of_flags(shipped):
    page = answer(shipped, "Annual report 2019", "any", "", None, 3, False)
    assert "The model sgcp-bart" in page and "--" not in page and "least score" not in page


def test_no_text_is_an_error(shipped):
    with pytest.raises(InputError, match="type a sentence"):
        answer(shipped, " ", "any", "", None, 3, False)

import pytest

from sgcp_jax.evaluation.rouge import rouge1


@pytest.mark.parametrize(
    ("candidate", "reference", "expected"),
    [
        ("The taps leaked!", "the tap leaks", 1),
        ("a a a b", "a c", 1 / 3),  # Precision 1/4, recall 1/2.
        ("was", "wa", 0),  # Short words are not stemmed.
        ("", "?", 0),
    ],
)
def test_rouge1(candidate, reference, expected):
    assert rouge1(candidate, reference) == pytest.approx(expected)

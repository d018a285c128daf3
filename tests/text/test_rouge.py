import pytest

from sgcp_jax.text.rouge import PUBLISHED_POWER, rouge_l, rouge_n


@pytest.mark.parametrize(
    ("candidate", "reference", "order", "expected"),
    [
        ("The taps leaked!", "the tap leaks", 1, 1),
        ("a a a b", "a c", 1, 1 / 3),  # Precision 1/4, recall 1/2.
        ("was", "wa", 1, 0),  # Short words are not stemmed.
        ("", "?", 1, 0),
        ("a b c d", "b c a", 2, 2 / 5),  # Precision 1/3, recall 1/2.
        ("a", "a", 2, 0),
        ("काम करो", "काम कर", 1, 1 / 2),  # A vowel sign is part of its word.
        ("كَتَبَ", "كُتُب", 1, 0),
        ("cafe\u0301", "caf\u00e9", 1, 1),
        ("a \u2764\ufe0f", "b \u2764\ufe0f", 1, 0),  # An emoji's selector is a mark, and no word.
    ],
)
def test_rouge_n(candidate, reference, order, expected):
    assert rouge_n(candidate, reference, order) == pytest.approx(expected)


@pytest.mark.parametrize("power", [1, PUBLISHED_POWER])
def test_rouge_l(power):
    precision = (3 / 5) ** power
    recall = (3 / 4) ** power
    assert rouge_l("a x b y c", "c a b c", power) == pytest.approx(2 * precision * recall / (precision + recall))
    assert rouge_l("", "?", power) == 0

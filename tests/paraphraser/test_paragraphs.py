from sgcp_jax import Paraphrase, Result
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.paragraphs import joined


def result(*outputs):
    """An output that ends in ! has a warning."""
    paraphrases = [
        Paraphrase(text, "(ROOT (S))", 1, 0.9 - rank / 10, (), ("poor",) if text.endswith("!") else ())
        for rank, text in enumerate(outputs)
    ]
    return Result("Source.", tuple(paraphrases))


def paragraph(*results, min_score=None):
    return joined("", results, [" "] * (len(results) - 1), Options(min_score=min_score), is_calibrated=False)


def texts(*results, min_score=0):
    return [paraphrase.text for paraphrase in paragraph(*results, min_score=min_score)]


def test_each_paraphrase_takes_every_sentences_next_output_or_else_its_best():
    assert texts(result("A.", "B.", "C!"), result("X.", "Y!", "Z."), result()) == [
        "A. X. Source.",
        "B. X. Source.",
        "A. Z. Source.",
    ]


def test_no_paraphrase_comes_twice():
    assert texts(result("A.", "B!", "C."), result("X.", "Y!")) == ["A. X.", "C. X."]
    assert texts(result("A.", "B!", "C!"), result()) == ["A. Source."]
    assert texts(result("A b.", "A."), result("C.", "B c.")) == ["A b. C."]


def test_the_best_attempts_come_back_if_no_sentence_has_a_right_one():
    [attempt] = paragraph(result("A!"), result("X!"))
    assert (attempt.text, attempt.warnings) == ("A! X!", ("sentence 1: poor", "sentence 2: poor"))


def test_a_sentence_stays_as_it_is_sooner_than_take_a_warned_output():
    joined_result = paragraph(result("A."), result("X!", "Y!"))
    assert [(item.text, item.warnings) for item in joined_result] == [("A. Source.", ())]
    assert joined_result.warnings == ("sentence 2: it is left as it is. In the best attempt, poor",)
    assert texts(result("A."), result("X!", "Y!"), min_score=0) == ["A. X!"]

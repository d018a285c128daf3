from sgcp_jax import Paraphrase, Result
from sgcp_jax.paraphraser.paragraphs import joined


def result(*outputs):
    """An output that ends in ! has a warning."""
    paraphrases = [
        Paraphrase(text, "(ROOT (S))", 1, 0.9 - rank / 10, (), ("poor",) if text.endswith("!") else ())
        for rank, text in enumerate(outputs)
    ]
    return Result("Source.", tuple(paraphrases))


def texts(*results):
    return [paraphrase.text for paraphrase in joined("", results, [" "] * (len(results) - 1))]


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

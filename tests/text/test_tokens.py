import random

import pytest

from sgcp_jax.text.restore import detokenize
from sgcp_jax.text.tokens import locate_tokens, tokenize
from tests.conftest import AWKWARD


@pytest.mark.parametrize(
    ("sentence", "tokens"),
    [
        ("Why won't Node.js v18.2.0 run?", "Why wo n't Node.js v18.2.0 run ?"),
        ("Is $48,500.50 (or 15%) normal for C++?", "Is $ 48,500.50 ( or 15 % ) normal for C++ ?"),
        ("it is slow. ask Dr. Lee in the U.S.?", "it is slow . ask Dr. Lee in the U.S. ?"),
        ("“It’s ‘fine’,” he said.", "`` It 's ` fine ' , '' he said ."),
        (
            "See https://example.com/a?b=1&c=2, or a@b.org.",
            "See https://example.com/a?b=1&c=2 , or a@b.org .",
        ),
        ('He said "go home." "At 5."', "He said `` go home . '' `` At 5 . ''"),
        ("what 's `` this '' , is n't it ?", "what 's `` this '' , is n't it ?"),
    ],
)
def test_treebank_tokens(sentence, tokens):
    assert tokenize(sentence) == tuple(tokens.split())


def test_tokens_cover_any_text():
    rng = random.Random(0)
    parts = [
        *"\"'`.,;:?!()[]<>&#@%$-*«»„“”‘’…é東 \t\n\xa0",
        " ",
        " ",
        "it",
        "n't",
        "'s",
        "cannot",
        "'tis",
        "www.",
        "12",
    ]
    for _ in range(2000):
        text = "".join(rng.choices(parts, k=rng.randint(0, 12)))
        assert "".join(text[start:end] for _, start, end in locate_tokens(text)) == "".join(text.split())


@pytest.mark.parametrize("sentence", AWKWARD)
def test_a_copied_sentence_is_written_as_it_was(sentence):
    assert "".join(detokenize([word.lower() for word in tokenize(sentence)], sentence)) == sentence


@pytest.mark.parametrize(
    ("source", "words", "expected"),
    [
        ("The dog bit Tom.", "tom was bitten by the dog .", "Tom was bitten by the dog."),
        ("Maria called us.", "we were called by maria .", "We were called by Maria."),
        ("How to fix a MacBook?", "why ca n't i fix it ( a macbook ) ?", "Why can't I fix it (a MacBook)?"),
        ("Why does the US hate us?", "does the us hate us ?", "Does the US hate us?"),
        ("Will Smith met Bob.", "bob met will smith .", "Bob met Will Smith."),
        ("Explain it.", "can you explain it ?", "Can you explain it?"),
        ("how to fix it", "how do i fix it ?", "how do i fix it?"),
    ],
)
def test_a_rewritten_sentence_takes_its_sources_case(source, words, expected):
    assert "".join(detokenize(words.split(), source)) == expected

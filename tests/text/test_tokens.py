import random

import pytest

from sgcp_jax.text.tokens import locate_tokens, tokenize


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

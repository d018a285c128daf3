import random

import pytest

from sgcp_jax.text.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "It rains.| Stay in!| Why?| Because.",
        "my laptop is slow.| what should i do about it",
        "Dr. Lee and J. K. Rowling met in the U.S. on Jan. 5, e.g. at 3.5 p.m. sharp.",
        'He said "go home."| She left.',
        '"Why?" he asked.| Yahoo! said no... and left.',
        "See example.com/a?b=1.| Then stop.",
        "1. Open the door.",
        "Capt. Kirk is 5 ft. tall, cf. Lee et al. (2020), p. 5.| He lives in the U.S.| It is big.",
        'He said "Stop. Go home." and left (at last. Really).| A 5" nail.| It bent.',
        "So do I.| You do too.",
        "A title|\n\nA line that is\nwrapped.  ",
        "",
    ],
)
def test_where_sentences_end(marked):
    assert split_sentences(marked.replace("|", ""))[::2] == [part.lstrip() for part in marked.split("|")]


def test_nothing_is_lost():
    rng = random.Random(0)
    for _ in range(1000):
        text = "".join(rng.choices([*'.?!")\n\n  ', "Dr", "a", "It", "3"], k=rng.randint(0, 14)))
        parts = split_sentences(text)
        assert "".join(parts) == text and not "".join(parts[1::2]).strip()

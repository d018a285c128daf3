import random

import pytest

from sgcp_jax.text.sentences import split_sentences


def assert_splits_at_the_bars(marked):
    sentences = split_sentences(marked.replace("|", ""))[::2]
    assert sentences == [part.lstrip() for part in marked.split("|")]


def assert_nothing_is_lost(text):
    parts = split_sentences(text)
    assert "".join(parts) == text
    assert len(parts) % 2 == 1
    assert [gap for gap in parts[1::2] if not gap.isspace()] == []


@pytest.mark.parametrize(
    "marked",
    [
        "It rains.| Stay in!| Why?| Because.",
        "my laptop is slow.| what should i do about it",
        "Dr. Lee and J. K. Rowling met in the U.S. on Jan. 5, e.g. at 3.5 p.m. sharp.",
        'He said "go home."| She left.',
        '"Why?" he asked.| Yahoo! said no... and left.',
        "See example.com/a?b=1.| Then stop.",
        "Send REPORT.DOC to Kyle.Jones today.",
        "1. Open the door.|\n2. Close it.",
        "Capt. Kirk is 5 ft. tall, cf. Lee et al. (2020), p. 5.| He lives in the U.S.| It is big.",
        'He said "Stop. Go home." and left (at last. Really).| It bent.',
        'A 5" nail.| It bent.',
        "So do I.| You do too.",
        "Rossi et al. [2011] measured it.| It is deep [3].| We left.",
        "Help me.| I can't.| Anna is ill.| Bob said no.| Room no. 5 is Tom’s.| Go there.",
        "A title|\n\nA line that is\nwrapped.  ",
        "A title|\r\n\r\nA line that is\r\nwrapped.|\r\nIt ends.",
        "A title|\n \nA line",
        "It is 🙂 in 東京.| It is \udce9 here.|\xa0We left.",
        "We tried plan B\xa0.",
        "",
    ],
)
def test_where_sentences_end(marked):
    assert_splits_at_the_bars(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "We tried plan B.| It failed.",
        "Take vitamin C.| You will feel better.",
        "I read about Malcolm X.| He was a fine speaker.",
        "Pick option A.| Then press the button.",
        "She got an A.| The others failed.",
        "It is written in C.| Why is it slow?",
    ],
)
def test_a_sentence_may_end_in_a_single_capital(marked):
    assert_splits_at_the_bars(marked)


@pytest.mark.parametrize("name", ["J. K. Rowling", "George W. Bush", "J. Smith", "Dr. A. Jones", "Ms. Ito", "Mx. Ito"])
def test_an_initial_or_a_title_ends_no_sentence(name):
    assert_splits_at_the_bars(f"{name} spoke.| We met {name} today.")


def test_nothing_is_lost():
    rng = random.Random(0)
    pieces = [*'.?!")\n\n  \r\t\xa0\u2028\ud800🙂。', "Dr", "a", "It", "3", "B"]
    for _ in range(3000):
        assert_nothing_is_lost("".join(rng.choices(pieces, k=rng.randint(0, 14))))


def test_the_longest_text_is_split():
    assert split_sentences("It rains. " * 10_000) == ["It rains.", " "] * 9_999 + ["It rains. "]
    assert split_sentences("\n" * 100_000) == ["\n" * 100_000]

import random
import re

import pytest

from sgcp_jax.text.following import Stretch, follow, is_miscased, whole_phrases


def marked(text):
    """Takes the brackets out of "to [Faro]", and returns the text with the places of what they held."""
    stretches = [
        Stretch(match.start() - 2 * count, match.end() - 2 * count - 2)
        for count, match in enumerate(re.finditer(r"\[.*?\]", text))
    ]
    return re.sub(r"[\[\]]", "", text), stretches


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Fly from [Faro] to Faro.", "Fly to Faro from [Faro]."),
        ("Fly from Faro to [Faro] on Monday.", "Fly to [Faro] from Faro on Monday."),
        ("Lee thanked [Lee] in May.", "In May, Lee thanked [Lee]."),
        ("[Lee] left because Lee was ill.", "[Lee] left since Lee was ill."),
        ("In 1820 the mill opened. It shut in [1820].", "The mill opened in 1820. In [1820] it shut."),
        ("[Rome] burnt down. They all left Rome.", "They all left Rome. [Rome] burnt down."),
        ("The [art] of the party.", "The party's [art]."),
        ("It was built in the [1820]s.", "In the [1820]s it was built."),
        ("It is very [very] very old.", "Well, it is very [very] very old."),
        ("We use [C++] 🎉 daily.", "🎉 Daily we use [C++]."),
    ],
)
def test_a_phrase_is_found_in_its_new_place(source, output):
    source, stretches = marked(source)
    output, expected = marked(output)
    assert follow(stretches, source, output) == expected


def test_a_phrase_is_not_looked_for_inside_a_longer_one():
    source, stretches = marked("[York] is smaller than [New York].")
    assert follow(stretches, source, "New York is bigger than York.") == [Stretch(24, 28), Stretch(0, 8)]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Go to [Faro].", "Go there."),
        ("Go to [Faro].", "Go to faro."),
        ("Go to [Faro].", "Go to Faroe."),
        ("Go to [Faro].", "Faro: go to Faro."),
        ("Lee thanked [Lee] in May.", "Lee was thanked by Lee in May."),
        ("Today the cat saw the [cat] here.", "Today the cat was seen by the cat here."),
        ("[Lee] gave the book to Lee in May.", "The book was given to Lee by Lee in May."),
    ],
)
def test_a_phrase_that_is_lost_altered_or_in_doubt_is_not_followed(source, output):
    source, stretches = marked(source)
    assert follow(stretches, source, output) is None


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("[A flood] hit us.", "We were hit by [A flood].", True),
        ("[A Boeing 747] hit us.", "We were hit by [A Boeing 747].", True),
        ("[The city of Faro] won.", "It was won by [The city of Faro].", True),
        ("It rained. [Heavy rain] hit us.", "It rained. We were hit by [Heavy rain].", True),
        ("Rain hit [the mill].", "[the mill] was hit by rain.", True),
        ("3 storms hit [the mill].", "[the mill] was hit by 3 storms.", True),
        ("[Ana] hit us.", "We were hit by [Ana].", False),
        ("[Monday] suits us.", "We are suited by [Monday].", False),
        ("[The Hague] won.", "It was won by [The Hague].", False),
        ("[Bank of Japan] won.", "It was won by [Bank of Japan].", False),
        ("[NATO] won.", "It was won by [NATO].", False),
        ("We like [eBay].", "[eBay] is liked by us.", False),
        ("We like [example.org].", "[example.org] is liked by us.", False),
        ("rain hit [the mill]", "[the mill] was hit by rain", False),
    ],
)
def test_a_capital_must_suit_its_new_place(source, output, expected):
    source, [old] = marked(source)
    output, [new] = marked(output)
    assert is_miscased(old, source, new, output) == expected


WORDS = [
    "Faro",
    "faro",
    "to",
    "from",
    "the",
    "New",
    "York",
    "1820s",
    "é",
    "𝒳y",
    "🎉",
    "C++",
    "a-b",
    "(",
    ".",
    "'s",
    "東京",
]


@pytest.mark.parametrize("seed", range(5))
def test_any_stretch_that_is_followed_holds_the_same_characters(seed):
    rng = random.Random(seed)
    followed = 0
    for _ in range(300):
        words = rng.choices(WORDS, k=rng.randint(1, 12))
        source = " ".join(words)
        cut = rng.randrange(len(words))
        output = " ".join(["So", *words[cut:], *words[:cut]])
        starts = [rng.randrange(len(source)) for _ in range(rng.randint(1, 3))]
        stretches = [Stretch(start, min(start + rng.randint(1, 8), len(source))) for start in starts]

        phrases = whole_phrases(stretches, source)
        assert all(any(phrase.start <= start and end <= phrase.end for phrase in phrases) for start, end in stretches)
        assert follow(stretches, source, source) in (stretches, None)
        moved = follow(stretches, source, output)
        if moved is not None:
            followed += 1
            assert [new.of(output) for new in moved] == [old.of(source) for old in stretches]
    assert followed > 120

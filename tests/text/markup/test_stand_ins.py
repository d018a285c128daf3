import random

import pytest

from sgcp_jax.text.markup.layout import lay_out
from sgcp_jax.text.markup.stand_ins import PlainSentence


def restored(source, output, keep=()):
    words = PlainSentence(source, keep).marked_up([output])
    return words and "".join(words)


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("Send {name} the {count} files.", "Send Sigma the 37 files."),
        ("Move %d files to %(folder)s or ${home}/bin.", "Move 37 files to Sigma or Omega."),
        ("set $PATH before you run :query", "set sigma before you run omega"),
        ("OPEN {{ file.name }} NOW", "OPEN SIGMA NOW"),
        ("Sigma met {name}.", "Sigma met Omega."),
        ("You have {n, plural, one {# file} other {# files}} left.", "You have 37 left."),
        ("Is {name}'s file_{n}.txt empty?", "Is Sigma's Omega empty?"),
        ('Run `rm "a b"` or <code>make all</code>.', "Run Sigma or Omega."),
        ('Open the <a href="x"><b>settings</b> page</a> now.', "Open the settings page now."),
        ("You **must** read [the guide](http://a.org/b_(c)) and ![it](a.png).", "You must read the guide and Sigma."),
        ('Book a [window seat]{"entity": "seat"} at [time : six am].', "Book a window seat at six am."),
        ("[b]The dog[/b] chased ==the cat==.", "The dog chased the cat."),
        ("Tom &amp; Ann didn&#39;t go.", "Tom & Ann didn't go."),
        ("How do I say 'I don't know' or “no way”?", "How do I say Sigma or Omega?"),
        ('"We won," he said.', "Sigma, he said."),
        ('He said, "We won."', "He said, Sigma."),
        ("The plan (with two changes) passed.", "The plan passed."),
        ("Rossi et al. [2011] measured it.", "Rossi measured it."),
        ("Call (555) 010-4477 about invoice no. 42.", "Call Sigma about invoice #42."),
        ('A 27" screen is not 15" wide.', "A 27-inch screen is not 15-inch wide."),
    ],
)
def test_a_model_reads_ordinary_words(source, plain):
    assert PlainSentence(source).text == plain
    assert restored(source, plain) == source


@pytest.mark.parametrize(
    "sentence",
    [
        "It's the students' turn, isn't it?",
        "Is 2 * 3 * 4 more than 20% of 100, or 50%off?",
        "It costs $5 or $10 at 7:45.",
        "If a < b and c > d, use my_own_name.",
        "Cite the paper(s) :)",
        "I said no. It was late.",
    ],
)
def test_ordinary_marks_are_no_markup(sentence):
    assert PlainSentence(sentence).text == sentence


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Send {name} a card.", "Send a card."),
        ("Send {name} a card.", "Send Sigma a card for Sigma."),
        ("Send <b>the card</b> now.", "Now send a card."),
        ("%s paid %s.", "Omega was paid by Sigma."),
        ("We waited %ds for %zu.", "For Sigma we waited 37."),
        ("We left as it was late.{name}", "As it was Sigma, we left"),
        ("We left early<br>as it rained.", "As it rained, we left early as."),
        ("We left early </s> as it rained.", "As it rained, we left early."),
        ("{} paid {:>4}.", "Omega was paid by Sigma."),
        ("**Restart** it if it hangs.", "If it hangs, Restart it."),
        ('If it rains he says "Stay in."', "He says Sigma if it rains."),
        ("@shop cancel my order", "my order is cancelled by @shop"),
        ("Convert 5 kg to pounds.", "Convert 5 kg to lbs."),
        ("Walk 2 miles in 3 hours.", "Walk 3 miles in 2 hours."),
    ],
)
def test_an_output_without_a_right_place_for_the_markup_is_refused(source, output):
    assert restored(source, output) is None


@pytest.mark.parametrize("placeholder", ["%zu", "%X", "%p", "%*d", "%-5.2f", "%dkb", "%hd", "%q", "%@"])
def test_any_conversion_of_printf_keeps_its_order(placeholder):
    plain = PlainSentence(f"So {placeholder} paid %s")
    _, first, _, second = plain.text.split()
    assert plain.marked_up([f"So {first} did pay {second}"]) == [f"So {placeholder} did pay %s"]
    assert plain.marked_up([f"So {second} was paid by {first}"]) is None


def test_numbered_placeholders_may_change_places():
    assert restored("%1$s paid %2$s.", "Omega was paid by Sigma.") == "%2$s was paid by %1$s."
    assert restored("{0} paid {1}.", "Omega was paid by Sigma.") == "{1} was paid by {0}."


def test_a_tag_stays_around_its_own_word_among_equal_ones():
    source = "Fly from [Faro](start) to [Faro](end)."
    assert restored(source, "Fly to Faro from Faro.") == "Fly to [Faro](end) from [Faro](start)."


def test_a_kept_phrase_that_holds_markup_stays_whole():
    source = 'Press the "Go" button now.'
    assert restored(source, "Now press Sigma.", keep=['the "Go" button']) == 'Now press the "Go" button.'


def test_a_warning_names_the_markup_and_not_its_stand_in():
    assert PlainSentence("Send {name} a card.").explained("'sigma' is a card.") == "'{name}' is a card."


PIECES = [
    "{name}", "{{ a.b }}", "%1$s", "$VAR", "`ls -l`", "<b>the cat</b>", "<NAME>", "**very big**", "[a dog](pet)",
    '"do not go"', "“Stop. Now”", "[slot : six]", "12 kg", '<a href="u">this</a>', "[code]", "no. 7",
]  # fmt: skip
WORDS = ["we", "Anna", "saw", "the", "cat", "dog", "café", "🙂", "3", "it's", "and"]


def test_every_piece_comes_back_whole_wherever_it_moves():
    rng = random.Random(0)
    answered = 0
    for _ in range(500):
        pieces = rng.sample(PIECES, rng.randint(1, 4))
        parts = [*pieces, *rng.choices(WORDS, k=4)]
        rng.shuffle(parts)
        plain = PlainSentence(" ".join(["so", *parts]))
        first, *words = plain.text.split()
        cut = rng.randrange(len(words))
        if output := plain.marked_up([first, *(f" {word}" for word in words[cut:] + words[:cut])]):
            answered += 1
            assert ["".join(output).count(piece) for piece in pieces] == [1] * len(pieces), parts
            assert sorted("".join(output).split()) == sorted(" ".join(["so", *parts]).split())
    assert answered > 300


def test_any_text_is_cut_and_put_together_again_without_loss():
    rng = random.Random(0)
    marks = [*"{}[]()<>\"'`*_%$&;#@|.,?!-:/\\\n\t“”", "<p>", "</b>", "<b>", "[SEP]", "1. ", "```", "\r\n", *[" "] * 15]
    for _ in range(2000):
        text = "".join(rng.choices([*marks, *PIECES, *WORDS], k=rng.randint(0, 25)))
        sentences, gaps = lay_out(text)
        assert "".join(gap + sentence for gap, sentence in zip(gaps, [*sentences, ""], strict=True)) == text
        for sentence in sentences:
            plain = PlainSentence(sentence)
            words = plain.marked_up([plain.text])
            assert words is None or "".join(words).strip() == sentence.strip()

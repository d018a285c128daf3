"""What is protected in a source, and how a model's words are written back."""

import pytest

from sgcp_jax.paraphraser.source import Source
from sgcp_jax.parsers import open_parser
from sgcp_jax.text.placeholders import is_placeholder, placeholder
from tests.conftest import AWKWARD


def source(text, keep=(), placeholders=True, tokenized=False):
    made = Source(text, tokenized)
    made.protect(keep, placeholders)
    return made


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("How do I call (555) 010-4477 from abroad?", ["(555) 010-4477"]),
        ("Is a 15% raise on $48,500.50 normal for a C++ developer?", ["15%", "$48,500.50", "C++"]),
        ("Why won't Node.js v18.2.0 install on my MacBook's disk?", ["Node.js v18.2.0", "MacBook"]),
        (
            "Can I cite the paper(s) that Dr. Okonkwo-Smith wrote in the U.S.?",
            ["paper(s)", "Dr. Okonkwo-Smith", "U.S."],
        ),
        ("Where is crème fraîche sold (in São Paulo)?", ["crème fraîche", "São Paulo"]),
        ("What does 東京 mean, with 🙂?", ["東京", "🙂"]),
        ("Open https://example.com/a?b=1&c=2, not <script>.", ["https://example.com/a?b=1&c=2", "<script>"]),
        ("=SUM(A1:A3) gives an error.", ["=SUM(A1:A3)"]),
        ("Please cancel order #A-1093.", ["#A-1093"]),
        ("We gave Mary 5 apples and an iPhone 15 at 6 am.", ["Mary", "5", "iPhone 15", "6 am"]),
        ("In 2005 Google said: “The end is near.”", ["2005", "Google"]),
        (
            "Is https://example.com/Java_(island) up (or www.example.com/a)?",
            ["https://example.com/Java_(island)", "www.example.com/a"],
        ),
        ("Meet me at 5 p.m.", ["5 p.m."]),
        ("Is Will Smith rich with $5 million?", ["Will Smith", "$5 million"]),
        ("May I run git push --force?", ["--force"]),
        ("Yesterday Maria left.", ["Maria"]),
        ("WHY IS MY PHONE SO SLOW?", []),
        ("How Do I Fix A Leaking Tap?", []),
        ("I can't find a well-known one.", []),
    ],
)
def test_what_is_protected(text, phrases):
    assert source(text).lost_from("") == phrases


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Inflation slowed sharply in October.", ["October"]),
        ("Switch off the iron whenever you leave.", []),
        ("Put Priya on the list.", ["Priya"]),
        ("Tom left early.", ["Tom"]),
        ("Priya left early.", ["Priya"]),
        ("New York is big.", ["New York"]),
        ("Sparrow called, so call Sparrow back.", ["Sparrow"]),
    ],
)
def test_a_first_word_of_the_dictionary_is_no_name(text, phrases):
    made = Source(text, tokenized=False)
    Source.settle_first_words([made], open_parser())
    made.protect([], placeholders=True)
    assert made.lost_from("") == phrases


def test_a_kept_phrase_is_whole_words_in_any_case():
    sentence = source("I pay the credit  card bill, not the cardigan.", keep=["Credit card", "card", "", "(", "absent"])
    assert sentence.lost_from("") == ["credit  card"]
    assert list(map(is_placeholder, sentence.words)).count(True) == 1


def test_a_kept_phrase_may_have_either_apostrophe():
    assert source("Play don’t stop.", keep=["don't stop"]).lost_from("") == ["don’t stop"]


def test_a_sentence_that_opens_with_a_number_gets_a_capital():
    sentence = source("3 dogs saw it.")
    assert "".join(sentence.write(["it", "saw", *sentence.words[:2], "."])) == "It saw 3 dogs."


def test_part_of_a_longer_number_is_not_the_number():
    assert source("I paid 15 euros.").lost_from("I paid 150 or 215.") == ["15"]
    assert source("I paid 15 euros.").lost_from("Not 150, but 15.") == []


@pytest.mark.parametrize("placeholders", [False, True])
@pytest.mark.parametrize("text", [*AWKWARD, f"Is {placeholder(1)} like Tom or {placeholder(0)}?"])
def test_a_copied_sentence_is_written_as_it_was(text, placeholders):
    sentence = source(text, placeholders=placeholders)
    assert "".join(sentence.write(sentence.words)) == text


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("The dog bit Tom.", "tom was bitten by the dog .", "Tom was bitten by the dog."),
        ("Maria called us.", "we were called by maria .", "We were called by Maria."),
        ("How to fix a MacBook?", "why ca n't i fix it ( a macbook ) ?", "Why can't I fix it (a MacBook)?"),
        ("Why does the US hate us?", "does the us hate us ?", "Does the US hate us?"),
        ("Will Smith met Bob.", "bob met will smith .", "Bob met Will Smith."),
        ("Explain it.", "can you explain it ?", "Can you explain it?"),
        ("how to fix it", "how do i fix it ?", "how do i fix it?"),
        ("Why won’t it go?", "why wo it n't go ?", "Why will it not go?"),
        ("Why won’t it go?", "it will n't go .", "It won’t go."),
        ("They're here.", "the men 're here .", "The men are here."),
        ("I ate the old apple.", "i ate a apple and an pear .", "I ate an apple and a pear."),
        ("I live in the U.S.", "do i live in the u.s. ?", "Do I live in the U.S.?"),
        ("The U.S. is big.", "it is big , the u.s. .", "It is big, the U.S."),
        ("He's happy.", "'s he happy ?", "Is he happy?"),
        ("I’d go to Tom’s.", "'d i go to the men 's ?", "Would I go to the men’s?"),
        ("The FBI saw the UFO.", "a fbi man saw an ufo .", "An FBI man saw a UFO."),
        ("How To Learn It Fast?", "what is the way to learn it ?", "What Is The Way To Learn It?"),
        ("IS IT SO?", "why is it ?", "WHY IS IT?"),
    ],
)
def test_a_rewritten_sentence_takes_its_sources_case(text, words, expected):
    assert "".join(source(text, placeholders=False).write(words.split())) == expected


def test_tokenised_text_stays_so():
    sentence = source("is -lrb- it -rrb- Paris 2 ?", tokenized=True)
    assert "".join(sentence.write(sentence.words)) == " is ( it ) paris 2 ?"


@pytest.mark.parametrize("number", ["5.5", "1.5", "5,000", "$5", "5%", "15"])
def test_a_number_inside_another_is_lost(number):
    source = Source("Send 5 boxes.", tokenized=False)
    source.protect(keep=[], placeholders=True)
    assert (source.lost_from(f"Have {number} boxes sent."), source.lost_from("Of boxes, send 5.")) == (["5"], [])

import pytest

from sgcp_jax.text.tokens import tokenize
from sgcp_jax.text.variety import are_distinct

SOURCE = "We cancelled the trip because the storm damaged the bridge."


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Book a table.", "Can you book a table?", False),
        ("Can you book a table?", "I want you to book a table for me.", False),
        ("Book a table.", "Hey there, book a table, thanks.", False),
        ("What's the way to pay?", "What is the way to pay?", False),
        ("Why was it declined?", "How come it was declined?", False),
        ("It is late, can I pay?", "It is late, tell me whether I can pay.", False),
        ("Does the shop take cards?", "Let me know if the shop takes cards.", False),
        ("Where is the shop located?", "Find out where the shop is.", False),
        ("How much did we pay?", "I'd like to know how much we paid.", False),
        ("Find a cheap hotel in Faro.", "I'm looking for a cheap hotel in Faro.", False),
        ("Why is my card blocked?", "What is the reason my card is blocked?", False),
        ("Does the shop take cards?", "Tell me if cards are taken at the shop.", True),
        ("Because it rained, we left.", "Since it rained, we left.", False),
        ("Because it rained, we left.", "We left because it rained.", True),
        ("Book a table.", "I'd like a table booked.", True),
    ],
)
def test_which_paraphrases_are_distinct(first, second, expected):
    assert (
        are_distinct(tokenize(first), tokenize(second)) == are_distinct(tokenize(second), tokenize(first)) == expected
    )


def test_judging_stops_once_enough_have_passed(shipped, monkeypatch):
    judged = []
    verdicts = shipped._judge.verdicts
    monkeypatch.setattr(shipped._judge, "verdicts", lambda attempts: judged.extend(attempts) or verdicts(attempts))
    shipped.paraphrase(SOURCE)
    count_of_all = len(judged)
    judged.clear()
    [best] = shipped.paraphrase(SOURCE, varied=True)
    assert not best.warnings and len(judged) < count_of_all / 2


def test_the_outputs_in_a_given_shape_are_distinct_too(shipped):
    options = {"template": "clause-first", "n": 6}
    plain, varied = [
        [tokenize(item.text) for item in shipped.paraphrase(SOURCE, varied=is_on, **options) if not item.warnings]
        for is_on in (False, True)
    ]
    assert not all(are_distinct(plain[0], other) for other in plain[1:])
    assert varied[0] == plain[0] and all(are_distinct(varied[0], other) for other in varied[1:])

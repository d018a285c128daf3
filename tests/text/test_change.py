import pytest

from sgcp_jax.text.change import Change, change
from sgcp_jax.text.tokens import tokenize


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("I can't find my order.", "i cannot find my order", Change.WORDING),
        ("Where did Anna leave the keys?", "Where did Anna put the keys?", Change.WORDING),
        ("Please close the door.", "Close the door, please.", Change.WORDING),
        ("I think it works.", "I think that it really works.", Change.WORDING),
        ("Close the door.", "Could you please close the door?", Change.FRAME),
        ("Close the door.", "I would like you to close the door.", Change.FRAME),
        ("Close the door.", "Can you shut the door for me?", Change.FRAME),
        ("Where will Evander stay?", "Tell me where Evander will stay.", Change.FRAME),
        ("Has my parcel left yet?", "I need to know whether my parcel has left yet.", Change.FRAME),
        ("Why does the price go up?", "Explain why the price goes up.", Change.FRAME),
        ("Where did Anna leave the keys?", "Tell me where the keys were left by Anna.", Change.FRAME),
        ("The stapler is jammed.", "The stapler is jammed, you know.", Change.WORDING),
        ("They shouldn't have laughed.", "In hindsight, they shouldn't have laughed.", Change.WORDING),
        ("The big dog ran home.", "The large hound went home.", Change.WORDING),
        ("How long are you going to stay?", "How long will you stay?", Change.WORDING),
        ("George can't keep a secret.", "George isn't able to keep a secret.", Change.WORDING),
        ("What bus goes there?", "Which bus goes there?", Change.WORDING),
        ("How long can a seal dive?", "For how long can a seal dive?", Change.WORDING),
        ("Why do wolves howl?", "What makes wolves howl?", Change.SHAPE),
        ("What does it cost?", "What is its cost?", Change.SHAPE),
        ("We left as it rained so hard.", "It was raining so hard that we left.", Change.SHAPE),
        ("I need a card.", "What I need is a card.", Change.FRAME),
        ("i need a taxi to the airport", "what i need is a taxi to the airport", Change.FRAME),
        ("anna left the keys in the car", "it was in the car that anna left the keys", Change.FRAME),
        ("that is what kind of bird", "what kind of bird is that", Change.SHAPE),
        ("The dog bit Tom.", "It was the dog that bit Tom.", Change.FRAME),
        ("We left because it was late.", "Because it was late, we left.", Change.SHAPE),
        ("Give Tom the book.", "Give the book to Tom.", Change.SHAPE),
        ("We left yesterday.", "Yesterday we left.", Change.SHAPE),
        ("Reading is fun.", "It is fun to read.", Change.SHAPE),
        ("How do I fix a tap?", "What is the best way to fix a tap?", Change.SHAPE),
    ],
)
def test_change(source, output, expected):
    assert change(tokenize(source), tokenize(output)) == expected

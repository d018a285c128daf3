import json

import numpy as np
import pytest

from sgcp_jax import InputError
from sgcp_jax.augmentation.annotations import read_annotated, suspected_option

TEXT = "Ana Silva flew to Faro on Monday ."
TOKENS = TEXT.split()
PARAPHRASE = "On Monday, Ana Silva flew to Faro."


def moved(tags, text=TEXT, paraphrase=PARAPHRASE):
    result = read_annotated(text, {}, {"tags": tags}).moved(paraphrase)
    return result and result.columns["tags"]


@pytest.mark.parametrize(
    ("first", "second", "city", "outside"),
    [
        ("B-PER", "I-PER", "B-LOC", "O"),
        ("I-PER", "I-PER", "I-LOC", "O"),
        ("B-PER", "E-PER", "S-LOC", "O"),
        ("B-PER", "L-PER", "U-LOC", "O"),
        ("PER", "PER", "LOC", "O"),
        ("B", "I", "B", "O"),
        (1, 2, 5, 0),
        (1, -100, 5, 0),
        (1, 5, 0, 8),
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        np.array,
        json.dumps,
        repr,
        lambda tags: np.array(tags, dtype=object),
        lambda tags: str(np.array(tags)) if isinstance(tags[0], str) else "[" + " ".join(map(str, tags)) + "]",
        lambda tags: " ".join(map(str, tags)),
        lambda tags: ",".join(map(str, tags)),
        lambda tags: ", ".join(map(str, tags)),
    ],
)
def test_tags_stay_on_their_words_in_the_form_given(first, second, city, outside, form):
    tags = form([first, second, outside, outside, city, outside, outside, outside])
    expected = form([outside, outside, outside, first, second, outside, outside, city, outside])
    assert repr(moved(tags, TOKENS)) == repr(expected)
    assert suspected_option(tags, TOKENS) == suspected_option(tags, TEXT) == "--tags-column"


@pytest.mark.parametrize("form", [list, tuple, np.array, json.dumps, repr, " ".join, lambda words: [" ".join(words)]])
def test_the_text_goes_back_in_the_form_given(form):
    row = read_annotated(form(TOKENS), {}, {"tags": "B-PER I-PER O O B-LOC O O O"})
    assert (row.text, row.keep) == ("Ana Silva flew to Faro on Monday.", ["Ana Silva", "Faro"])
    expected = ["On", "Monday", ",", "Ana", "Silva", "flew", "to", "Faro", "."]
    assert repr(row.moved(PARAPHRASE).text_value) == repr(form(expected))


@pytest.mark.parametrize(
    ("source", "running", "paraphrase", "tokens"),
    [
        ("I do n't know .", "I don't know.", "I can't say, it's odd.", "I ca n't say , it 's odd ."),
        ("I don't know .", "I don't know.", "I can't say, it's odd.", "I can't say , it's odd ."),
        ("I don 't know .", "I don't know.", "I can't say.", "I can 't say ."),
        ("I don ' t know .", "I don't know.", "I can't say.", "I can ' t say ."),
        ("Ana ’s dog don't bite .", "Ana’s dog don't bite.", "Ana’s dog's nice.", "Ana ’s dog 's nice ."),
        ("If so, we go.", "If so, we go.", "We go, if that's so.", "We go, if that's so."),
        ("if so we go", "if so we go", "we go, if so.", "we go if so"),
        ("A well - known man .", "A well-known man.", "A well-liked man.", "A well - liked man ."),
        (
            "An e-mail - at last .",
            "An e-mail - at last.",
            "At last, a well-made e-mail.",
            "At last , a well-made e-mail .",
        ),
        ("He left the U.S. .", "He left the U.S.", "So he left the U.S.", "So he left the U.S. ."),
        ("Dr. Lee paid $ 5.50 .", "Dr. Lee paid $5.50.", "$5.50 was paid by Dr. Lee.", "$ 5.50 was paid by Dr. Lee ."),
        ("Say `` no '' -LRB- now -RRB- .", 'Say "no" (now).', '(Now) say "no".', "-LRB- Now -RRB- say `` no '' ."),
        ('We said " no " .', 'We said "no".', '"No", we said.', '" No " , we said .'),
        (
            "Use C++ at x.org/a?b=1 !",
            "Use C++ at x.org/a?b=1!",
            "At x.org/a?b=1, use C++!",
            "At x.org/a?b=1 , use C++ !",
        ),
    ],
)
def test_a_paraphrase_is_split_as_its_source_was(source, running, paraphrase, tokens):
    row = read_annotated(source.split(), {}, {})
    assert (row.text, row.keep) == (running, [])
    assert row.moved(paraphrase) == (tokens.split(), {})
    assert row.moved(running).text_value == source.split()


def test_a_text_that_is_not_tokens_is_left_alone():
    assert read_annotated("Go , now .", {}, {}).moved("Now, go.").text_value == "Now, go."
    assert read_annotated(["Go now."], {}, {}).moved("Now, go.").text_value == ["Now, go."]


def test_a_tagged_token_stays_exactly_that_token():
    row = read_annotated(["Fly", "to", "New York", "today."], {}, {"tags": ["O", "O", "B-LOC", "O"]})
    assert row.moved("Today, fly to New York.") == (
        ["Today,", "fly", "to", "New York", "."],
        {"tags": ["O", "O", "O", "B-LOC", "O"]},
    )
    assert row.moved("Today, fly to New Yorkshire.") is None


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("O B-PER O B-PER .", "O B-PER B-PER O"),
        ("O S-PER O S-PER .", "O S-PER S-PER O"),
        ("O PER O ORG .", "O ORG PER O"),
        ("0 1 0 3 .", "0 3 1 0"),
        ("O I-PER O I-PER .", None),
        ("O PER O PER .", None),
        ("0 1 0 1 .", None),
    ],
)
def test_entities_become_neighbours_only_if_the_tags_can_part_them(tags, expected):
    assert moved(tags.replace(".", tags[0]), "Show Ana to Bob .", "Show Bob Ana.") == expected


def test_iob1_has_b_only_between_neighbours():
    assert moved("O I-PER B-PER O", "Show Bob Ana .", "Show Ana to Bob.") == "O I-PER O I-PER O"
    assert moved("O I-PER B-PER O", "Show Bob Ana .", "Show Ana Bob.") == "O I-PER B-PER O"


def test_several_columns_move_together():
    tags = {"people": "B I O O O O O O", "places": [0, 0, 0, 0, 1, 0, 0, 0], "none": None}
    row = read_annotated(TEXT, {"days": [[26, 32, "DAY"]]}, tags)
    assert row.moved(PARAPHRASE) == (
        "On Monday , Ana Silva flew to Faro .",
        {"days": [[3, 9, "DAY"]], "people": "O O O B I O O O O", "places": [0, 0, 0, 0, 0, 0, 0, 1, 0], "none": None},
    )


@pytest.mark.parametrize(
    ("tags", "expected"),
    [([0, 1, 2, 2], [0, 0, 1, 2, 2]), (["O", "B-X", "I-X", "I-X"], ["O", "O", "B-X", "I-X", "I-X"])],
)
def test_small_words_in_an_entity_are_not_taken_for_outside(tags, expected):
    assert moved(tags, "play the rolling stones", "put on the rolling stones") == expected


@pytest.mark.parametrize(
    ("column", "text", "tags", "cause"),
    [
        ("tags", TEXT, "O O O", "3 tags for 8 tokens"),
        ("tags", TEXT, [], "0 tags for 8 tokens"),
        ("tags", TEXT, [[0, 3, "PER"]], "no list of tags"),
        ("tags", TEXT, 7, "no list of tags"),
        ("tags", TEXT, "NNP NNP VBD TO NNP IN NNP .", "label every word"),
        ("tags", TEXT, [10, 10, 16, 2, 10, 2, 0, 1], "label every word"),
        ("tags", TEXT, "B-NP I-NP B-VP B-PP B-NP B-PP B-NP O", "label every word"),
        ("tags", "the cat saw the dog", [8, 0, 16, 8, 7], "label every word"),
        ("pos_tags", "book a flight", [16, 8, 0], "label every word"),
        ("tags", "[CLS] Far ##o won [SEP]", [-100, 5, -100, 0, -100], "subwords"),
    ],
)
def test_tags_that_cannot_be_moved_are_refused_with_the_cause(column, text, tags, cause):
    with pytest.raises(InputError, match=f"'{column}'.*{cause}"):
        read_annotated(text, {}, {column: tags})


def test_parts_of_speech_are_noticed():
    assert suspected_option("NNP NNP VBD TO NNP IN NNP .", TEXT) == "--tags-column"

"""For any text and spans, each offset points at its words; and likewise with the shipped model."""

import json
import random
import subprocess
import sys

import pytest

from sgcp_jax import InputError
from sgcp_jax.augmentation.annotations import read_annotated, suspected_option

WORDS = [
    "Faro",
    "faro",
    "New",
    "York",
    "to",
    "from",
    "mill",
    "1820s",
    "5.5",
    "José",
    "cafe\u0301",
    "𝒳y",
    "🎉",
    "東京",
    "C++",
]
WORDS += ["U.S.", "e-mail", "o'clock", "x@y.org", "नमस्ते"]
MARKS = [",", "(", ")", '"', "'s", "n't", "-", "$", "%", ":"]


def rotated(words, rng):
    """Stands in for a paraphraser: it moves a stretch of the words to the front, and adds two."""
    cut = rng.randrange(len(words))
    return ["so", *words[cut:], "then", *words[:cut]]


@pytest.mark.parametrize("seed", range(5))
def test_each_offset_points_at_its_words(seed):
    rng = random.Random(seed)
    followed = 0
    for _ in range(300):
        words = rng.choices(WORDS + MARKS, k=rng.randint(2, 12))
        text = " ".join(["well", *words])
        starts = [start for start in rng.choices(range(5, len(text)), k=rng.randint(1, 3)) if text[start] != " "]
        old = [text[start : start + rng.randint(1, 9)] for start in starts]
        spans = {
            "entities": json.dumps([[start, start + len(part), part] for start, part in zip(starts, old, strict=True)]),
            "answers": {"text": old, "answer_start": starts},
        }
        row = read_annotated(text, spans, {})
        assert all(any(part.strip() in phrase for phrase in row.keep) for part in old)

        result = row.moved(" ".join(rotated(words, rng)))
        if result is not None:
            followed += 1
            entities = json.loads(result.columns["entities"])
            assert [result.text_value[start:end] for start, end, _ in entities] == old
            assert result.columns["answers"] == {"text": old, "answer_start": [start for start, _, _ in entities]}
    assert followed > 150


@pytest.mark.parametrize("seed", range(5))
def test_each_tag_stays_on_its_token(seed):
    rng = random.Random(seed)
    followed = 0
    for _ in range(300):
        groups = []  # Each is an entity or one other token, as pairs of a token and its tag.
        for number in range(rng.randint(2, 8)):
            if rng.random() < 0.3:
                first, *later = rng.choices(WORDS, k=rng.randint(1, 3))
                groups.append([(first, f"B-{number}"), *((word, f"I-{number}") for word in later)])
            else:
                groups.append([(rng.choice(WORDS + MARKS), "O")])
        old = [("well", "O"), *(pair for group in groups for pair in group), (".", "O")]
        cut = rng.randrange(len(groups))
        new = [("so", "O"), *(pair for group in groups[cut:] + groups[:cut] for pair in group), (".", "O")]

        row = read_annotated([word for word, _ in old], {}, {"tags": [tag for _, tag in old]})
        assert all(phrase in row.text for phrase in row.keep)
        result = row.moved(read_annotated([word for word, _ in new], {}, {}).text)
        if result is not None:
            followed += 1
            pairs = zip(result.text_value, result.columns["tags"], strict=True)
            assert sorted(pair for pair in pairs if pair[1] != "O") == sorted(pair for pair in old if pair[1] != "O")
    assert followed > 200


def any_value(rng, depth=0):
    kind = rng.random()
    if depth > 2 or kind < 0.45:
        return rng.choice(
            [None, True, 0, 3, 4, 8, -1, 99, 1.5, float("inf"), "3", "", " ", "O", "B-X", "Ana", "[", "{1}"]
        )
    if kind < 0.75:
        return [any_value(rng, depth + 1) for _ in range(rng.randint(0, 4))]
    keys = rng.sample(["start", "end", "text", "offset", "length", "token_start", "token_end", "span", "value", 1], k=3)
    return {key: any_value(rng, depth + 1) for key in keys}


@pytest.mark.parametrize("seed", range(3))
def test_any_cell_is_read_or_refused_with_a_message(seed):
    rng = random.Random(seed)
    refused = 0
    for _ in range(1500):
        text = rng.choice(["Ana flew off.", ["Ana", "flew", "."], ["", " ", "Ana"], ["", ""], [], "", None, [1, 2]])
        cell = rng.choice([lambda value: value, json.dumps, repr])(any_value(rng))
        assert suspected_option(cell, text) in (None, "--spans-column", "--tags-column")
        try:
            row = read_annotated(text, *rng.sample([{"cell": cell}, {}], k=2))
        except InputError:
            refused += 1
            continue
        result = row.moved(rng.choice(["Then Ana flew off.", "", "."]))
        assert result is None or list(result.columns) == ["cell"]
    assert 100 < refused < 1400


def test_the_shipped_model_rewrites_annotated_rows(shipped):
    rows = [
        read_annotated("The courier delivered the parcel to Ana Silva in Lisbon.", {"a": [[36, 45, "PER"]]}, {}),
        read_annotated("Ana flew to Lisbon on Monday .", {}, {"a": "B-PER O O B-LOC O O O"}),
    ]
    results = shipped.paraphrase_batch([row.text for row in rows], keep=[row.keep for row in rows])
    with_spans, with_tags = [row.moved(result[0].text) for row, result in zip(rows, results, strict=True)]
    [[start, end, _]] = with_spans.columns["a"]
    assert start != 36 and with_spans.text_value[start:end] == "Ana Silva"
    assert with_tags == ("On Monday , Ana flew to Lisbon .", {"a": "O O O B-PER O O B-LOC O"})


def test_annotations_need_no_jax():
    code = "import sys, sgcp_jax.augmentation.annotations; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

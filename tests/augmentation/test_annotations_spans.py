import copy
import json

import numpy as np
import pytest

from sgcp_jax import InputError
from sgcp_jax.augmentation.annotations import read_annotated, suspected_option

TEXT = "Ana flew to Faro today."
PARAPHRASE = "Today, Ana flew to Faro."
TOKENS = ["Ana", "flew", "to", "Faro", "today", "."]


def moved(cell, text=TEXT, paraphrase=PARAPHRASE):
    result = read_annotated(text, {"spans": cell}, {}).moved(paraphrase)
    return result and result.columns["spans"]


def objects(*items):
    return np.fromiter(items, dtype=object)


# Each makes a cell from the start and the end of "Faro".
STYLES = {
    "spacy": lambda s, e: [[s, e, "LOC"]],
    "spacy-training": lambda s, e: {"entities": [(s, e, "LOC")], "cats": {"travel": 1.0}},
    "pair": lambda s, e: [s, e],
    "label-first": lambda s, e: [["LOC", s, e]],
    "label-number": lambda s, e: [[s, e, 3]],
    "scored": lambda s, e: [[s, e, "LOC", 1.0]],
    "squad-columns": lambda s, e: {"text": ["Faro", "Faro"], "answer_start": [s, s]},
    "squad-list": lambda s, e: [{"text": "Faro", "answer_start": s}],
    "squad-object": lambda s, e: {"text": "Faro", "answer_start": s, "answer_end": e},
    "rasa-synonym": lambda s, e: [{"start": s, "end": e, "value": "FAO", "entity": "city"}],
    "sgd": lambda s, e: [{"slot": "city", "start": s, "exclusive_end": e}],
    "doccano": lambda s, e: [{"id": 12, "label": "LOC", "start_offset": s, "end_offset": e}],
    "camel": lambda s, e: [{"startIndex": s, "endIndex": e}],
    "comprehend": lambda s, e: [{"BeginOffset": s, "EndOffset": e, "Text": "Faro", "Score": 0.5}],
    "begin": lambda s, e: [{"begin": s, "end": e, "标签": "LOC", "box": [1, 2], "start_time": 5}],
    "chars": lambda s, e: [{"start_char": s, "end_char": e}],
    "twice": lambda s, e: [{"start": s, "end": e, "start_char": s, "end_char": e}],
    "length": lambda s, e: [{"offset": s, "length": 4}],
    "start-and-value": lambda s, e: [{"start": s, "value": "Faro"}],
    "label-studio": lambda s, e: [{"id": "a", "value": {"start": s, "end": e, "text": "Faro", "labels": ["LOC"]}}],
    "by-slot": lambda s, e: {"city": [s, e], "day": None},
    "slot-called-from": lambda s, e: {"from": [s, e]},
    "by-slot-object": lambda s, e: {"city": {"start": s, "end": e}},
    "columnar": lambda s, e: {"start": [s], "end": [e], "label": [2]},
    "inner-pair": lambda s, e: [{"span": [s, e], "text": "Faro"}],
    "owners": lambda s, e: {"obj_start": s, "obj_end": e, "relation": "visits"},
    "digits": lambda s, e: [{"term": "Faro", "from": str(s), "to": str(e)}],
    "floats": lambda s, e: [{"start": float(s), "end": float(e)}],
    "inclusive": lambda s, e: [{"start": s, "end": e - 1, "text": "Faro"}],
    "inclusive-unrevealed": lambda s, e: [{"startPos": s, "endPos": e - 1, "entity": "city"}],
}


@pytest.mark.parametrize("form", [lambda cell: cell, json.dumps, repr], ids=["value", "json", "python"])
@pytest.mark.parametrize("style", STYLES)
def test_offsets_move_and_all_else_stays(style, form):
    cell = form(STYLES[style](12, 16))
    before = copy.deepcopy(cell)
    assert read_annotated(TEXT, {"spans": cell}, {}).keep == ["Faro"]
    assert repr(moved(cell)) == repr(form(STYLES[style](19, 23)))
    assert cell == before
    assert suspected_option(cell, TEXT) == "--spans-column"


@pytest.mark.parametrize("form", [lambda cell: cell, str], ids=["value", "printed"])
@pytest.mark.parametrize(
    "style",
    [
        lambda s, e: {"text": objects("Faro"), "answer_start": np.array([s], dtype=np.int32)},
        lambda s, e: objects({"start": s, "end": e}),
        lambda s, e: np.array([s, e]),
    ],
)
def test_arrays_stay_arrays_even_as_pandas_prints_them(style, form):
    assert repr(moved(form(style(12, 16)))) == repr(form(style(19, 23)))


def test_numpy_values_keep_their_types_unless_they_would_overflow():
    assert repr(moved([(np.int32(12), np.int32(16))])) == repr([(np.int32(19), np.int32(23))])
    assert moved(np.array([[0, 3, "PER"]]), paraphrase="Just today, Ana flew.").tolist() == [["12", "15", "PER"]]
    assert moved(np.array([[12, 16]], dtype=np.int8), paraphrase="So " * 50 + "Faro").tolist() == [[150, 154]]


@pytest.mark.parametrize(
    "cell",
    [None, float("nan"), "", [], "[]", {"text": [], "answer_start": []}, {"text": [""], "answer_start": [-1]}],
)
def test_an_empty_cell_stays_as_it_is(cell):
    assert read_annotated(TEXT, {"spans": cell}, {}).keep == []
    assert moved(cell) is cell
    assert suspected_option(cell, TEXT) is None


def test_a_start_and_its_text_may_have_a_column_each():
    row = read_annotated(TEXT, {"answer_start": "12", "answer_text": "Faro"}, {})
    assert row.moved(PARAPHRASE).columns == {"answer_start": "19", "answer_text": "Faro"}
    assert suspected_option({"answer_start": "12"}, TEXT) == "--spans-column"


def test_slot_values_without_offsets_are_kept():
    slots = {"city": "faro", "date": "2024-05-01", "seats": 2}
    assert read_annotated(TEXT, {"spans": slots}, {}).keep == ["faro"]
    assert moved(slots) == slots
    assert moved(slots, paraphrase="Today, Ana flew there.") is None


def test_nested_overlapping_and_partial_spans_move_together():
    text = "🎉 We met at New York University in the 1820s."
    paraphrase = "In the 1820s, 🎉 we met at New York University."
    spans = [[12, 31, "ORG"], [12, 20, "LOC"], [16, 31, "X"], [39, 43, "YEAR"], [0, 1, "EMOJI"]]
    assert read_annotated(text, {"spans": spans}, {}).keep == ["🎉", "New York University", "1820s"]
    words = [paraphrase[start:end] for start, end, _ in moved(spans, text, paraphrase)]
    assert words == ["New York University", "New York", "York University", "1820", "🎉"]


def test_an_inclusive_end_keeps_a_last_word_of_one_character():
    for cell in ([[8, 13, "ROOM"]], [{"start": 8, "end": 13, "text": "room 5"}]):
        assert moved(cell, "We took room 5 today.", "Today we took room number 5.") is None
    assert moved([[13, 13, "N"]], "We took room 5 today.", "Today we took room 5.") == [[19, 19, "N"]]


@pytest.mark.parametrize(
    ("text", "words", "paraphrase"),
    [
        (TEXT, "Faro", "Ana flew there today."),
        (TEXT, "today", "Today, Ana flew to Faro."),
        (TEXT, "Faro ", PARAPHRASE),
        ("A flood hit the mill.", "A flood", "The mill was hit by A flood."),
        ("A flood hit the mill.", "the mill", "the mill was hit by a flood."),
        ("A flood hit the mill.", "the mill", "The the mill was hit by a flood."),
        ("If it rains, go to Faro.", "Faro.", "Go to Faro. if it rains"),
        ("In Faro, it rains.", "Faro,", "It rains in Faro,."),
    ],
)
def test_an_output_that_spoils_a_span_is_dropped(text, words, paraphrase):
    assert moved({"text": words, "answer_start": text.index(words)}, text, paraphrase) is None


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ([[12, 99, "LOC"]], "does not fit a text of 23 characters"),
        ([[16, 12, "LOC"]], "does not fit"),
        ([[-4, 3, "LOC"]], "does not fit"),
        ({"text": ["Faro"], "answer_start": [13]}, "has 'Faro' from 13, where the text has 'aro '"),
        ([{"span": [0, 3], "text": "Faro"}], "where the text has 'Ana'"),
        ({"text": ["Faro", "Ana"], "answer_start": [12]}, "differ in length"),
        ([{"start": 12}], "neither an end nor a text"),
        ([{"start": 12, "end": "x"}], "no whole number"),
        ([{"start": 12, "end": 16, "token_start": 3, "token_end": 3}], "count tokens"),
        ([{"start": 3, "end": 4, "start_char": 12, "end_char": 16}], "count tokens"),
        ([{"start": 12, "end": 16, "token_span": [3, 4]}], "count tokens"),
        ([{"start": 12, "end": 16, "token_index": 3}], "'token_index'"),
        ([{"start_byte": 12, "end_byte": 16}], "count bytes"),
        ({"links": {(12, 16): "Q1"}}, "offsets as keys"),
        ([[7, 12, 16, "LOC"]], "which numbers"),
        ([{"left": 12, "right": 16}], "no spans that can be read"),
        ([["Faro", 12]], "no spans that can be read"),
        ('[[12, 16, "LOC"]', "no spans that can be read"),
        ("12:16:LOC", "no spans that can be read"),
        (12, "no spans that can be read"),
        (["B-PER", "O", "O", "B-LOC", "O"], "--tags-column"),
        ("[" * 30 + "]" * 30, "nested"),
    ],
)
def test_spans_that_cannot_be_moved_are_refused_with_the_cause(cell, cause):
    with pytest.raises(InputError, match="'spans'") as error:
        read_annotated(TEXT, {"spans": cell}, {})
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ([[3, 4, "LOC"]], [[5, 6, "LOC"]]),
        ([[12, 16, "LOC"]], [[20, 24, "LOC"]]),
        (
            [{"start": 12, "end": 16, "token_start": 3, "token_end": 3}],
            [{"start": 20, "end": 24, "token_start": 5, "token_end": 5}],
        ),
    ],
)
def test_beside_tokens_offsets_count_those_or_their_characters(cell, expected):
    assert moved(cell, TOKENS, "Oh dear Ana flew to Faro today.") == expected
    assert suspected_option(cell, TOKENS) == "--spans-column"


def test_offsets_that_could_count_tokens_or_characters_are_refused():
    with pytest.raises(InputError, match="could count either"):
        read_annotated(TOKENS, {"spans": [[0, 3, "PER"]]}, {})


@pytest.mark.parametrize(
    "cell",
    [
        "travel",
        12,
        "12",
        "[draft] notes",
        "I O U",
        "a b c d e",
        ["travel", "air"],
        [0.1, 0.2, 0.3, 0.4, 0.5],
        [1, 2],
        [4, 5, 4, 3, 5],
        TEXT.split(),
        {"city": "Faro"},
        {"start": "Faro", "end": "Porto"},
        {"start": 1714000000, "end": 1714000900},
        {"start_time": 0, "end_time": 3},
        {"text": ["1820"], "answer_start": [4]},
    ],
)
def test_other_cells_raise_no_alarm(cell):
    assert suspected_option(cell, TEXT) is None


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ([{"start": 6, "end": 8, "label": "PER"}], "cuts 'ur' out of a word"),
        ([[14, 17, "PER"]], "cuts 'liv' out of a word"),
        ([[4, 6, "PER"]], "cuts 'co' out of a word"),
        ([[1, 3, "PER"]], "cuts 'he' out of a word"),
        ([[36, 37, 38]], "cuts 'A' out of a word"),
        ([36, 37, 38], "which numbers"),
        ({"toxic": [36, 37, 38]}, "which numbers"),
        (list(range(36, 45)), "which numbers"),
    ],
)
def test_numbers_that_are_no_characters_start_and_end_are_refused(cell, cause):
    with pytest.raises(InputError, match=f"'spans'.*{cause}"):
        read_annotated("The courier delivered the parcel to Ana Silva.", {"spans": cell}, {})


def test_a_part_of_a_word_moves_if_its_text_is_stored():
    assert moved([{"start": 13, "end": 15, "text": "ar"}]) == [{"start": 20, "end": 22, "text": "ar"}]

"""A column that describes the old text is never copied into new rows in silence."""

import json

import pytest

from sgcp_jax import augment
from tests.augmentation.test_augment import Reverser

TEXT = "The courier delivered the parcel to Ana Silva."
TOKENS = ["The", "courier", "delivered", "the", "parcel", "to", "Ana", "Silva", "."]
TAGS = [0, 0, 0, 0, 0, 0, 1, 2, 0]


def warned(caplog, rows, column="text", **options):
    caplog.clear()
    augment(rows, column=column, model=Reverser(), **options)
    return [message.split("'")[1] for message in caplog.messages]


@pytest.mark.parametrize("as_csv_has_them", [False, True])
@pytest.mark.parametrize(
    "cells",
    [
        {"from": 36, "to": 45},
        {"start1": 36, "end_of_name": 45},
        {"slots": "36:45:person,4:11:agent"},
        {"brat": "T1 PER 36 45"},
        {"span": "36:45"},
        {"span": "6-8"},
        {"e1_pos": 36, "pos2": 1, "head_idx": 4, "word_index": 6},
        {"spans": list(range(36, 45))},
        {"toxic": [*range(4, 11), 36, 37, 38]},
        {"tokens": TOKENS, "ner_tags": TAGS},
        {"tokenized": " ".join(TOKENS).lower(), "ner_tags": TAGS},
        {"tokens": [{"text": token, "id": place} for place, token in enumerate(TOKENS)]},
        {"annot_utt": "the courier delivered the parcel to [person : ana silva]"},
        {"marked": "The <e1>courier</e1> delivered the parcel to <e2>Ana Silva</e2>."},
        {"raw": TEXT},
    ],
)
def test_each_column_is_named(caplog, cells, as_csv_has_them):
    if as_csv_has_them:
        cells = {name: cell if isinstance(cell, str) else json.dumps(cell) for name, cell in cells.items()}
    assert warned(caplog, [{"text": TEXT, **cells}]) == list(cells)


def test_the_remedy_for_tags_of_other_tokens_names_those_and_leaves_only_the_text(caplog):
    rows = [{"text": TEXT, "tokens": TOKENS, "ner_tags": TAGS}]
    warned(caplog, rows)
    assert caplog.messages[1].endswith("Give 'tokens', which it fits, as --column.")
    assert warned(caplog, rows, column="tokens", tags_column="ner_tags") == ["text"]


def test_other_columns_raise_no_alarm(caplog):
    cells = {"from": "Faro", "to": 351_912_345, "label_idx": 2, "start_ms": 4, "day": "2024-04-11", "original": TEXT}
    cells |= {"context": f"It rained (a lot). {TEXT}", "scores": [1, 2, 4], "pair": "The courier left."}
    times = ["4:11", "10:15", "9:30"]  # The first fits by chance.
    assert warned(caplog, [{"text": TEXT, "idx": place, "at": at, **cells} for place, at in enumerate(times)]) == []

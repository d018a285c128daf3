"""Each structural rule fires on its own fault, and on no right rewrite."""

import pytest

from sgcp_jax.models.judge.comparison import compared, parses_of
from sgcp_jax.parsers import open_parser

STRUCTURAL = {"agreement", "case", "main_tense", "possessive", "attachment", "lost_phrase"}


def fired(source, output):
    parses = parses_of([(source, output)], open_parser())
    return {name for name, warning in compared(parses[source], parses[output]).findings.items() if warning} & STRUCTURAL


@pytest.mark.parametrize(
    ("source", "wrong", "right", "rule"),
    [
        ("She graded the essays.", "The essays was graded by her.", "The essays were graded by her.", "agreement"),
        ("He was bitten by a snake.", "A snake bit he.", "A snake bit him.", "case"),
        ("They are painting it.", "It was painted by them.", "It is being painted by them.", "main_tense"),
        ("Tom found my keys.", "His keys were found by Tom.", "My keys were found by Tom.", "possessive"),
        (
            "Ann wrote the play in 1990.",
            "The play in 1990 was written by Ann.",
            "In 1990, Ann wrote the play.",
            "attachment",
        ),
        ("We met him at the station.", "He was met by us.", "At the station, we met him.", "lost_phrase"),
    ],
)
def test_a_rule_tells_the_wrong_output_from_the_right_one(source, wrong, right, rule):
    assert (fired(source, wrong), fired(source, right)) == ({rule}, set())

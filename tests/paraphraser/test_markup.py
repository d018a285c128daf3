"""Markup through whole models. tests/test_best_tier.py puts `sgcp-bart` to the same check."""

import json

import pytest

from sgcp_jax import Paraphraser, check
from sgcp_jax.text import protect
from sgcp_jax.text.markup.inline import find_pieces
from tests.conftest import FIXTURES

MARKED_UP = [json.loads(line) for line in (FIXTURES / "marked-up.jsonl").read_text(encoding="utf-8").splitlines()]


def check_marked_up(model, n=3):
    results = model.paraphrase_batch([row["text"] for row in MARKED_UP], n=n)
    by_kind = {row["kind"]: result for row, result in zip(MARKED_UP, results, strict=True)}
    for row, result in zip(MARKED_UP, results, strict=True):
        for paraphrase in result:
            for piece in row["must_keep"]:
                assert paraphrase.text.count(piece) == row["text"].count(piece), paraphrase.text
    assert sum(map(bool, results)) > len(results) / 2
    assert by_kind["list-number"] and all(item.text.startswith("1. ") for item in by_kind["list-number"])
    assert all(item.text.startswith("@northrail ") for item in by_kind["leading-mention"])
    assert all({"may", "might", "could"} & set(item.text.split()) for item in by_kind["modal"])
    assert all("gim " not in item.text for item in by_kind["amrpg-colloquial"])
    assert list(by_kind["non-english"]) == []
    assert by_kind["non-english"].warnings == ("the text does not look like English. It is left as it is.",)


def check_reasons_for_awkward_lines(results):
    """In a given template, a line gets nothing only if it is too short, or if every output broke its markup."""
    reasons = {result.source: result.warnings for result in results if not result}
    broken_markup = ("no output kept the markup, quotations and units as they are.",)
    assert all(find_pieces(source) for source, reason in reasons.items() if reason == broken_markup)
    too_short = ("there is nothing to rewrite in fewer than two words.",)
    other_reasons = {source: reason for source, reason in reasons.items() if reason != broken_markup}
    assert other_reasons == {"": too_short, "Thanks": too_short, "???": too_short}


def test_with_the_default_model(shipped):
    check_marked_up(shipped)


@pytest.mark.slow
def test_with_amrpg():
    check_marked_up(Paraphraser.load("amrpg"))


@pytest.mark.parametrize("options", [{"min_score": 0}, {"template": "wh-question"}, {"like": "What is the time?"}])
def test_even_a_rejected_output_has_its_markup(shipped, options):
    result = shipped.paraphrase('How do I move {count} files to <b>my "old" disk</b>?', n=4, **options)
    assert result
    for paraphrase in result:
        assert paraphrase.text.count("{count}") == paraphrase.text.count('<b>my "old" disk</b>') == 1
        assert any("{count}" in span.text for span in paraphrase.spans)


def test_unnumbered_placeholders_keep_their_order(shipped):
    numbered, unnumbered = shipped.paraphrase_batch(["{a} has invited {b}.", "%s has invited %s."], template="passive")
    assert [item.text for item in numbered] == ["{b} has been invited by {a}."]
    assert list(unnumbered) == []
    assert unnumbered.warnings[0].startswith("no output kept the markup")


def test_sentences_stay_in_their_blocks(shipped):
    [best] = shipped.paraphrase(
        "<p>We left because it was late.</p>\n  - Call us if it breaks.", template="clause-first"
    )
    assert best.text == "<p>Because it was late, we left.</p>\n  - If it breaks, call us."


def test_a_step_in_a_list_does_not_become_a_wish(shipped):
    result = shipped.paraphrase("1. Open the lid before you add the water.", n=3)
    assert [item.text for item in result] == ["1. Before you add the water, open the lid."]


def test_markup_alone_is_left_with_the_reason(shipped):
    result = shipped.paraphrase("`make clean all`")
    assert list(result) == [] and "quotations" in result.warnings[0]


def test_a_sentence_is_searched_only_for_the_kept_phrases_that_it_may_hold(shipped, monkeypatch):
    searched = []
    occurrences = protect.occurrences
    monkeypatch.setattr(protect, "occurrences", lambda *pair: searched.append(pair[0]) or occurrences(*pair))
    keep = [*(f"credit item{number}" for number in range(10_000)), "CREDIT card"]
    assert "credit card" in shipped.paraphrase("How do I cancel my credit card?", keep=keep)[0].text
    assert searched == ["CREDIT card"]


def test_a_kept_phrase_with_a_capital_out_of_place_is_warned_of(shipped):
    options = {"template": "passive", "keep": "a flood"}
    assert list(shipped.paraphrase("A flood destroyed the wheel.", **options)) == []
    [shown] = shipped.paraphrase("A flood destroyed the wheel.", min_score=0, **options)
    assert shown.text == "The wheel was destroyed by A flood."
    assert shown.warnings == ("the kept phrase 'A flood' has the wrong case for its new place.",)


def test_check_rejects_another_tools_broken_markup():
    source = "We moved %d files for [Ana](person) because %s was full."
    outputs = [
        "We moved %d files for [Ana](person), since %s was full.",
        "Because %s was full, we moved %d files for [Ana](person).",
        "We moved %d files for [Ana] (person), since %s was full.",
    ]
    whole, reordered, altered = check([source] * 3, outputs, judge="rules")
    assert whole.score > 0 == reordered.score == altered.score
    assert "their order" in reordered.warnings[0] and "'[Ana](person)' is lost" in altered.warnings[0]

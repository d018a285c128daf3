"""The named rewrites, as a user gets them."""

import runpy

import pytest

from sgcp_jax import InputError, Paraphraser
from tests.conftest import FIXTURES

BENCHMARK = runpy.run_path(str(FIXTURES.parents[1] / "benchmarks/rewrites.py"))


def test_precision_and_recall_on_the_development_rows(shipped):
    rows = BENCHMARK["rows_of"]("development")
    precision, recall = BENCHMARK["precision_and_recall"](rows, BENCHMARK["answers"](shipped, rows))
    assert precision >= 0.92 and recall >= 0.85


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Ngozi Adeyemi wrote the 2019 report.", "The 2019 report was written by Ngozi Adeyemi."),
        ("the bank blocked my card", "my card was blocked by the bank"),
        ("THE STORM DAMAGED THE ROOF.", "THE ROOF WAS DAMAGED BY THE STORM."),
        ("The board won’t approve the budget.", "The budget won’t be approved by the board."),
        ("The server sent bob@example.com a reminder!", "bob@example.com was sent a reminder by the server!"),
    ],
)
def test_a_rewrite_is_written_as_its_source_was(shipped, source, expected):
    [best] = shipped.paraphrase(source, template="passive")
    assert (best.text, best.warnings) == (expected, ())
    assert " ".join(span.text for span in best.spans).replace(" ", "") == expected.replace(" ", "")


def test_one_that_does_not_apply_gives_nothing_and_says_why(sgcp):
    status, output, messages = sgcp("paraphrase", "The train arrived late.", "--template", "passive")
    assert (status, output) == (0, "The train arrived late.\n")
    assert "'passive' does not apply to this sentence: the verb 'arrive' has no passive here." in messages


def test_a_split_that_only_adds_a_stop_is_no_copy(shipped):
    [best] = shipped.paraphrase("The court was wet, so we played indoors.", template="split")
    assert (best.text, best.warnings) == ("The court was wet. So we played indoors.", ())


def test_names_and_trees_mix_in_one_batch(shipped):
    sources = ["The dog chased the cat.", "If it rains, we will stay.", "We left when it was late."]
    results = shipped.paraphrase_batch(sources, template=["Passive", "clause_last", "(S (SBAR) (,) (NP) (VP) (.))"])
    expected = ["The cat was chased by the dog.", "We will stay if it rains.", "When it was late, we left."]
    assert [result[0].text for result in results] == expected


def test_a_paragraph_is_rewritten_where_the_rewrite_applies(shipped):
    result = shipped.paraphrase("The chef chopped the onions.  It rained.", template="passive")
    assert result[0].text == "The onions were chopped by the chef.  It rained."
    assert result.warnings[0].startswith("sentence 2: 'passive' does not apply")


def test_the_generators_limit_does_not_bind_the_rules():
    things = ", ".join(["the old red chairs"] * 9)
    [best] = Paraphraser.load("amrpg", judge="rules").paraphrase(
        f"If it rains, we will sell {things} and the table.", template="clause-last"
    )
    assert best.text == f"We will sell {things} and the table if it rains."


def test_a_kept_phrase_that_a_rewrite_would_cut_is_not_lost_in_silence(shipped):
    result = shipped.paraphrase("The dog chased the cat.", template="passive", keep="chased the cat")
    assert len(result) == 0 and "lacks 'chased the cat'" in result.warnings[0]


@pytest.mark.parametrize("option", [{"height": 2}, {"select": "rouge"}, {"loose": True}])
def test_options_of_the_search_are_refused(shipped, option):
    with pytest.raises(InputError, match="rewrite by rule"):
        shipped.paraphrase("The dog chased the cat.", template="passive", **option)


def test_a_misspelt_name_is_an_error_with_the_nearest(sgcp):
    status, _, messages = sgcp("paraphrase", "We left.", "--template", "pasive")
    assert status == 2 and "Did you mean 'passive'?" in messages


def test_under_the_judge_rules_the_generator_works_alone(monkeypatch):
    model = Paraphraser.load(judge="rules")
    monkeypatch.setattr(model._generator, "generate", lambda requests, search: [[] for _ in requests])
    assert len(model.paraphrase("We left because it was late.")) == 0
    assert len(model.paraphrase("We left because it was late.", template="clause-first")) == 0


def test_the_built_in_models_attempt_is_warned_of_where_the_rule_does_not_apply(shipped):
    [attempt] = shipped.paraphrase("The woman who lives upstairs plays the piano.", template="clause-first")
    assert attempt.warnings[-1].startswith("'clause-first' does not apply to this sentence: it has no clause")


def test_an_abbreviation_may_move_to_and_from_the_end(shipped):
    [passive] = shipped.paraphrase("Acme Inc. bought the shop in the U.S.", template="passive")
    assert passive.text == "The shop was bought in the U.S. by Acme Inc."


def test_a_field_in_braces_gets_no_capital(shipped):
    [passive] = shipped.paraphrase("The chef thanked {name}.", template="passive", min_score=0)
    assert passive.text == "{name} was thanked by the chef."


def test_a_clause_is_not_parted_from_its_measure(shipped):
    [result] = shipped.paraphrase_batch(["The technician arrived four hours after his slot had ended."], n=4)
    assert all("hours after" in item.text for item in result)

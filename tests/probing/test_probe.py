"""`probe` in Python."""

import json
import threading

import numpy as np
import pytest
from scipy.stats import binomtest

from sgcp_jax import InputError, Paraphraser, probe
from sgcp_jax.probing.report import wilson_interval
from tests.probing.conftest import TEXTS, by_opening


def test_it_finds_the_rewrite_that_changes_the_label(shipped):
    report = probe(TEXTS, by_opening, model=shipped)
    assert (report.rows, report.tested, report.flipped, report.flip_rate) == (4, 3, 1, 1 / 3)
    assert report.without_rewrite == 1
    [case] = report.cases
    assert (case.row, case.source, case.paraphrase) == (1, TEXTS[0], "Because it was late, we left.")
    assert (case.before, case.after, case.shape) == ("news", "excuse", "clause-first")
    assert (report.by_shape["clause-first"].tested, report.by_shape["clause-first"].flipped) == (2, 1)
    assert report.by_shape["clause-last"].flip_rate == 0
    assert json.loads(json.dumps(report.to_dict()))["interval"] == list(wilson_interval(1, 3))


def test_cases_come_surest_first_and_a_row_flips_once(shipped):
    report = probe(TEXTS, lambda texts: [text in TEXTS for text in texts], model=shipped)
    scores = [case.score for case in report.cases]
    assert scores == sorted(scores, reverse=True) and len(set(scores)) > 1
    assert report.flipped == report.tested == 3 and len(report.cases) == report.rewrites


def test_a_rewrite_with_a_warning_is_never_tried(shipped):
    options = {"template": "wh-question", "n": 4, "min_score": 0}
    warned = {item.text for item in shipped.paraphrase(TEXTS[0], **options) if item.warnings}
    report = probe(TEXTS[:1], lambda texts: texts, model=shipped, **options)
    assert warned and warned.isdisjoint(case.paraphrase for case in report.cases)


def test_a_row_that_is_already_wrong_is_no_flip(shipped):
    report = probe(TEXTS, by_opening, ["excuse", "NEWS", None, "NEWS"], model=shipped)
    assert (report.tested, report.flipped) == (2, 0)
    assert report.to_dict()["already_wrong"] == [{"row": 1, "source": TEXTS[0], "label": "excuse", "predicted": "news"}]


def test_arrays_serve_as_texts_labels_and_answers(shipped):
    def predict(texts):
        return np.array([label == "news" for label in by_opening(texts)], np.int64)

    report = probe(np.array(TEXTS), predict, np.array(["1", "1", "1", "0"]), model=shipped)
    assert json.loads(json.dumps(report.to_dict()))["cases"][0]["after"] == 0
    assert [mistake.row for mistake in report.already_wrong] == [4]


def test_labels_that_never_match_are_refused(shipped):
    with pytest.raises(InputError, match=r"labels \('news'\) never match the given ones \(0, 1\)"):
        probe(TEXTS, by_opening, [0, 1, 1, 0], model=shipped)


def test_each_text_is_asked_for_once_and_in_batches(shipped):
    batches = []
    probe([*TEXTS, "", *TEXTS], lambda texts: batches.append(texts) or by_opening(texts), model=shipped, batch_size=3)
    asked = [text for batch in batches for text in batch]
    assert batches[:2] == [TEXTS[:3], TEXTS[3:]] and len(asked) == len(set(asked)) and "" not in asked


def test_a_second_call_rewrites_nothing_again(shipped, monkeypatch):
    first = probe(TEXTS, by_opening, model=shipped)
    rewritten = []
    monkeypatch.setattr(Paraphraser, "paraphrase_batch", lambda _, texts, **options: rewritten.extend(texts))
    assert probe(TEXTS, by_opening, model=shipped) == first and rewritten == []


def test_with_nothing_tested_the_rate_is_unknown(shipped, caplog):
    report = probe(["Thanks"], by_opening, model=shipped)
    assert (report.tested, report.flip_rate, report.interval) == (0, None, (0, 1))
    assert "no row was tested" in caplog.text


@pytest.mark.parametrize(("label", "warning"), [(len, "every text another label"), (bool, "every text the label True")])
def test_labels_that_make_the_rate_meaningless_are_warned_of(shipped, caplog, label, warning):
    probe(["a" * length for length in range(1, 21)], lambda texts: map(label, texts), model=shipped)
    assert warning in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predict": lambda texts: 1 / 0}, r"crashed: ZeroDivisionError: division by zero \(test_probe.py, line"),
        ({"predict": lambda texts: (1 / 0 for _ in texts)}, "crashed: ZeroDivisionError"),
        ({"predict": lambda texts: ["a"]}, "gave 1 labels for 4 texts"),
        ({"predict": lambda texts: "news"}, "returned 'news', not a list"),
        ({"predict": "app:predict"}, "`predict` is of type str"),
        ({"texts": "One text."}, "`texts` is of type str"),
        ({"labels": ["a"]}, "4 texts but 1 labels"),
        ({"batch_size": 0}, "batch_size is 0"),
        ({"timeout": 0}, "timeout is 0"),
        ({"templte": "passive"}, "does not take templte"),
        ({"template": "pasive"}, "Did you mean 'passive'"),
    ],
)
def test_a_mistake_is_an_input_error(shipped, arguments, message):
    with pytest.raises(InputError, match=message):
        probe(**{"texts": TEXTS, "predict": by_opening, "model": shipped, **arguments})


def test_a_timeout_gives_up_on_a_function_that_hangs(shipped):
    release = threading.Event()
    with pytest.raises(InputError, match=r"no answer within 0\.05 s"):
        probe(TEXTS, lambda texts: release.wait(), model=shipped, timeout=0.05)
    release.set()
    assert probe(TEXTS, by_opening, model=shipped, timeout=600).flipped == 1


@pytest.mark.parametrize(("successes", "trials"), [(0, 1), (6, 36), (40, 40), (3, 10_000)])
def test_the_interval_is_wilsons(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx(tuple(expected), abs=1e-7)

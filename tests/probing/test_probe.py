"""`probe` in Python."""

import itertools
import json
import random
import threading

import numpy as np
import pandas as pd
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


def test_each_text_is_asked_for_once_and_in_batches_and_then_those_of_flips(shipped):
    batches = []
    probe([*TEXTS, "", *TEXTS], lambda texts: batches.append(texts) or by_opening(texts), model=shipped, batch_size=3)
    assert batches.pop() == [TEXTS[0], "Because it was late, we left."]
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


STATES = ["late", "cold", "dark", "hot", "wet", "loud", "dull", "over", "full", "early"]
MANY = [f"{deed} because it was {state}." for deed in ("We left", "She stayed") for state in STATES]


@pytest.mark.parametrize("form", ["spam ({score:.2f})", "a {score:.0%}", "{score:.2f} a", "a\t{text}"])
def test_labels_that_hold_a_score_or_the_text_are_refused_or_warned_of(shipped, caplog, form):
    def predict(texts):
        return [form.format(score=random.Random(text).random(), text=text) for text in texts]

    with pytest.raises(InputError, match="most rewrites got a label that no source has"):
        probe(MANY, predict, model=shipped)
    probe(TEXTS, predict, model=shipped)
    assert "most rewrites got a label that no source has" in caplog.text


def test_scores_that_the_sources_have_too_are_warned_of(shipped, caplog):
    probe(MANY, lambda texts: [f"spam {50 + len(text) % 3}%" for text in texts], model=shipped)
    assert "most flips change only a number" in caplog.text


def test_real_flips_to_a_class_that_no_source_has_get_no_warning(shipped, caplog):
    report = probe(TEXTS, lambda texts: [f"class {int(text in TEXTS)}" for text in texts], model=shipped)
    assert (report.flipped, caplog.text) == (3, "")


def test_a_predictor_that_answers_at_random_is_refused(shipped):
    rng = random.Random(0)
    with pytest.raises(InputError, match="another label when asked again"):
        probe(MANY, lambda texts: rng.choices("ab", k=len(texts)), model=shipped)


@pytest.mark.parametrize("wavering", [TEXTS[1], "We will stay home if it rains."])
def test_a_steady_flip_counts_beside_one_that_wavers(shipped, caplog, wavering):
    answers = itertools.cycle(["excuse", "news"])

    def predict(texts):
        return [next(answers) if text == wavering else by_opening([text])[0] for text in texts]

    assert [case.row for case in probe(TEXTS, predict, model=shipped).cases] == [1]
    assert "flips are not counted" in caplog.text


@pytest.mark.parametrize("tokenized", [False, True])
def test_neither_spacing_nor_case_alone_flips_a_tokenised_text(shipped, tokenized):
    def predict(texts):
        return [f"{text.endswith(' .')} {text.islower()}" for text in texts]

    report = probe(["Ana left because it was late ."], predict, model=shipped, tokenized=tokenized, min_score=0.5)
    assert (report.tested, report.flipped) == (1, 0)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_missing_text_is_a_row_without_a_rewrite(shipped, dtype):
    report = probe(pd.Series([None, TEXTS[0], np.nan], dtype=dtype), by_opening, model=shipped)
    assert (report.rows, report.without_rewrite, report.cases[0].row) == (3, 2, 2)

"""What becomes of an unfinished run's predictions."""

from sgcp_jax.paraphraser.options import Options
from sgcp_jax.probing.predictions import Predictions
from sgcp_jax.probing.study import Row, Study
from sgcp_jax.runtime.cache import cache_folder, key_digest
from tests.probing.conftest import TEXTS, by_opening


def test_a_predictor_that_now_answers_otherwise_is_asked_afresh(tmp_path):
    Predictions(lambda texts: ["old"] * len(texts), 2, job=tmp_path).of("abc")
    assert set(Predictions(lambda texts: ["new"] * len(texts), 2, job=tmp_path).of("abc").values()) == {"new"}


def test_a_note_that_was_cut_short_loses_only_its_own_batch(tmp_path):
    Predictions(list, 2, job=tmp_path).of("abcd")
    notes = cache_folder("probe-predictions") / f"{key_digest(tmp_path)}.jsonl"
    notes.write_bytes(notes.read_bytes()[:-4])
    asked = []
    resumed = Predictions(lambda texts: asked.extend(texts) or texts, 2, job=tmp_path)
    assert list(resumed.of("abcd").values()) == list("abcd") and asked == ["a", "c", "d"]


def test_no_flip_is_made_of_an_old_label_and_a_new_one(shipped, tmp_path):
    Predictions(lambda texts: ["news", "stale", "news", "news"], 4, job=tmp_path).of(TEXTS)
    rows = [Row(number, text, None) for number, text in enumerate(TEXTS, 1)]
    report = Study(rows, Predictions(by_opening, 4, job=tmp_path), shipped, Options(n=4, keep=[])).run()
    assert [case.row for case in report.cases] == [1]

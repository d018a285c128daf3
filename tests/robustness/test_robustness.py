import json
import random

import pytest

from sgcp_jax import InputError, Paraphrase, Result
from sgcp_jax.cli import rewriting
from sgcp_jax.contracts import Verdict
from sgcp_jax.evaluation.checking import Checker
from sgcp_jax.robustness import study
from sgcp_jax.robustness.labelled import Columns, read_labelled
from tests.conftest import FIXTURES

CUES = {"low": "a", "mid": "b", "high": "c"}


class Prefixer:
    """Puts a word in front, so that a classifier which reads only the first word is fooled."""

    def __init__(self, name):
        self.name, self.templates = name, set()

    def paraphrase_batch(self, texts, template, **_):
        self.templates.update(template)
        if self.name == "silent":
            return [Result(text) for text in texts]
        return [
            Result(text, (Paraphrase(f"{self.name} {text}", "", 2, 1.0, (), ("poor",) * ("h" in text)),))
            for text in texts
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass


@pytest.fixture
def robustness(sgcp, tmp_path, monkeypatch):
    models, rng = {}, random.Random(0)
    monkeypatch.setattr(rewriting, "load", lambda _, name, judge=None: models.setdefault(name, Prefixer(name)))
    monkeypatch.setattr(study, "fingerprint", lambda model: model.name)
    for name, count in (("train", 96), ("test", 30)):
        rows = ((label, " ".join(rng.choices("efgh", k=3))) for label in list(CUES) * (count // 3))
        (tmp_path / f"{name}.csv").write_text(
            "label,text\n" + "".join(f"{label},{CUES[label]} {rest}\n" for label, rest in rows)
        )

    def run(*flags):
        files = [tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--workdir", tmp_path / "work"]
        return sgcp("robustness", *files, "--column=text", "--encoder", FIXTURES / "encoders/bert", *flags)

    run.models = models
    return run


def test_training_on_like_paraphrases_defends_and_a_rerun_resumes(robustness, monkeypatch, tmp_path):
    flags = ["--augment-with=A", "--attack-with=a", "--attack-templates=3", "--epochs=80", "--learning-rate=1e-2"]
    status, output, _ = robustness(*flags, "--format=json")
    plain, augmented = json.loads(output)
    assert status == 0 and (plain["classifier"], augmented["classifier"], plain["rows"]) == ("plain", "A", 30)
    assert plain["accuracy"] == augmented["accuracy"] == {"value": 100, "low": 100, "high": 100}
    # The attack puts the cue of "low" first, and so breaks the 20 rows of the other labels. Seven have no h to warn of.
    assert plain["broken"]["value"] == pytest.approx(100 * 20 / 30)
    assert plain["broken_unwarned"]["value"] == pytest.approx(100 * 7 / 30)
    assert 0 < plain["broken"]["low"] < plain["broken"]["value"] < plain["broken"]["high"] < 100
    assert augmented["broken"]["value"] == 0
    assert augmented["broken_change"]["value"] == -plain["broken"]["value"]
    assert robustness.models["a"].templates == {"statement", "command", "noun-phrase"}
    assert robustness.models["A"].templates == {"statement", "command", "noun-phrase", "fragment"}

    _, table, messages = robustness(*flags)
    assert messages.count("nothing left to do") == 2 and "100.0 [100.0, 100.0]" in table
    assert "both augments" not in messages

    # A judge that passes the attacks with an e decides in place of the attacker, and sees each successful one once.
    judged = []

    def verdicts(_, pairs):
        judged.extend(pairs)
        return [Verdict(0.5, () if "e" in paraphrase else ("poor",)) for _, paraphrase in pairs]

    monkeypatch.setattr(Checker, "verdicts", verdicts)
    test = read_labelled(str(tmp_path / "test.csv"), Columns("text", "label"))
    flipped = [row.text for row in test.rows if row.label != "low"]
    for _ in range(2):
        refereed, _ = json.loads(robustness(*flags, "--judge=rules", "--format=json")[1])
        assert refereed["broken"] == plain["broken"]
        assert refereed["broken_unwarned"]["value"] == pytest.approx(100 * sum("e" in text for text in flipped) / 30)
        assert sorted(judged) == sorted({(text, f"a {text}") for text in flipped})


def test_a_model_that_both_augments_and_attacks_is_warned_of(robustness):
    status, _, messages = robustness("--augment-with=a", "--attack-with=a", "--epochs=1")
    assert status == 0 and "warning: a both augments and attacks" in messages


def test_an_original_weighs_as_much_as_its_four_paraphrases(robustness, tmp_path):
    data = read_labelled(str(tmp_path / "train.csv"), Columns("text", "label"), most=5)
    rows = study.Study(tmp_path, None, list(CUES), False)._training_rows(data, Prefixer("z"))
    assert [row.texts[0][0] == "z" for row in rows] == ([False] * 4 + [True] * 4) * 5


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--judge=lrage"], "no judge called"),
        (["--attack-with=silent"], "no paraphrase of any row"),
        (["--label-column=kind"], "no column 'kind'"),
        (["--label-column=text"], "named twice"),
        (["--train-rows=1"], "3 labels in 1 rows"),
        (["--attack-templates=11"], "only 10"),
        (["--frozen-layers=3"], "from 0 to 2"),
    ],
)
def test_mistakes(robustness, flags, message):
    status, _, messages = robustness(*flags)
    assert status == 2 and message in messages


def test_a_label_that_training_lacks_is_refused(robustness, tmp_path):
    (tmp_path / "test.csv").write_text("label,text\nLOW,a e\n")
    assert "the label 'LOW'" in robustness()[2]


def test_pairs_keep_their_order_and_bad_rows_are_reported(tmp_path, caplog):
    path = tmp_path / "pairs.jsonl"
    path.write_text('{"premise": "p q", "hypothesis": "h i", "label": 0}\n{"premise": "p q", "label": 1}\nno\n')
    table = read_labelled(str(path), Columns("hypothesis", "label", "premise"))
    assert [row.with_text("new", table.text_is_second) for row in table.rows] == [("p q", "new")]
    assert "left out 2 rows. The first is line 2" in caplog.text
    path.write_text('{"text": "", "label": 0}')
    with pytest.raises(InputError, match="no row"):
        read_labelled(str(path), Columns("text", "label"))

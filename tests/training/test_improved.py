"""The improved configuration from training to serving, on the demo corpus."""

import json

from sgcp_jax import Paraphraser, train
from tests.conftest import FIXTURES

FLAGS = [
    f"--config={FIXTURES.parents[1] / 'configs/qqp_pos_improved.py'}",
    *("--config.model.hidden_size=48", "--config.model.embedding_size=32", "--config.data.buckets=()"),
    *("--config.train.steps=400", "--config.train.batch_size=32", "--config.train.warmup_steps=20"),
    *("--config.train.learning_rate=1e-2", "--config.data.borrowed=0.1"),
]


def test_the_gate_the_queue_and_the_spans_work(tmp_path, sgcp):
    assert train.main([*FLAGS, f"--workdir={tmp_path}/run"]) == 0
    assert train.main([*FLAGS, f"--workdir={tmp_path}/run", "--config.search.piece_bonus=0.25"]) == 0
    assert sgcp("export", tmp_path / "run", "--out", tmp_path / "model", "--stablehlo")[0] == 0
    assert json.loads((tmp_path / "model/model.json").read_text())["settings"]["steering"]["piece_bonus"] == 0.25

    model = Paraphraser.load(tmp_path / "model")
    [found] = model.paraphrase("The farmer chased the old dog.", template="(S (NP) (VP (VBD) (VP)) (.))")
    spans = [("NP", "The old dog"), ("VBD", "was"), ("VP", "chased by the farmer"), (".", ".")]
    assert [(span.label, span.text) for span in found.spans] == spans

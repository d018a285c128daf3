import json
import re
import subprocess
import sys

import jax
import pytest

from sgcp_jax import Paraphraser
from tests.conftest import FIXTURES
from tests.stand_ins import best_draft

ROOT = FIXTURES.parents[1]
# A failing import of this package or of Flax shows that the artifact needs neither.
WITHOUT_THE_MODELS_CODE = "import sys; sys.modules.update(sgcp_jax=None, flax=None, orbax=None)\n"
PASSIVE = ("ROOT", ("S", ("NP",), ("VP", ("VBD",), ("VP",)), (".",)))
QUESTION = ("ROOT", ("SBARQ", ("WHNP",), ("SQ",), (".",)))


def brackets(tree):
    return f"({' '.join([tree[0], *map(brackets, tree[1:])])})"


def test_the_documented_client_gives_the_packages_output(demo_run, tmp_path, sgcp):
    assert sgcp("export", demo_run, "--out", tmp_path / "model", "--stablehlo", "--dtype=float16")[0] == 0
    artifact = (tmp_path / "model/decoder.stablehlo").read_bytes()
    assert jax.export.deserialize(bytearray(artifact)).platforms == ("cpu", "cuda", "tpu")
    assert str(ROOT).encode() not in artifact

    cases = [("the farmer chased the old dog .", PASSIVE), ("how can i find the žebra in the village ?", QUESTION)]
    [client] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/serving.md").read_text(encoding="utf-8"), re.DOTALL)
    calls = f"print(json.dumps([paraphrase(text.split(), tree) for text, tree in {cases!r}]))"
    command = [sys.executable, "-c", WITHOUT_THE_MODELS_CODE + client + calls]
    found = json.loads(subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)

    model = Paraphraser.load(tmp_path / "model")
    for (text, tree), (output, score) in zip(cases, found, strict=True):
        expected = best_draft(model, text, brackets(tree))
        assert (output.split(), score) == (expected.words, pytest.approx(expected.log_probability, abs=1e-4))

"""What the shipped models write, and what the first steps of training compute.

It uses only the public interface, so it runs on any release. After a deliberate change, record a pin again with
`python -m tests.pins.behaviour NAME`.
"""

import contextlib
import csv
import io
import json
import sys
import tempfile
from pathlib import Path

from sgcp_jax import Paraphraser, cli, train
from tests.conftest import FIXTURES
from tests.training.runs import scalars

PINS = FIXTURES / "pins"
CONFIGS = FIXTURES.parents[1] / "configs"
STEPS = 20

with (PINS / "sentences.tsv").open(encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
SENTENCES = [row["sentence"] for row in ROWS]

_PAIRS = FIXTURES / "format-1/data"
_GRAPHS = FIXTURES / "format-1/sentences"
_TINY_SGCP = "model.hidden_size=8 model.embedding_size=8 train.dropout=0.1"
_TINY_TRANSFORMER = (
    "model.hidden_size=16 model.wide_size=16 model.encoder_layers=1 model.decoder_layers=1 data.shapes=1"
)
# The settings with which the losses were recorded, where a shipped model's config has others.
_IMPROVED = "data.least_height=1 data.both_directions=False data.buckets=(10,13,16,21,28,38) train.decay_share=0.7"
_PARSER = "data.max_length=32 data.buckets=(8,10,12,15,19,25) train.dropout=0.0"
# For each run: its config, its data (a bare name is a file that `_write_data` makes) and its changed settings.
RUNS = {
    "sgcp": ("qqp_pos.py", _PAIRS, f"{_TINY_SGCP} model.encoder_layers=1 model.decoder_layers=1 data.least_height=1"),
    "sgcp-improved": ("shipped.py", _PAIRS, f"{_TINY_SGCP} {_IMPROVED}"),
    "amrpg": ("amrpg_compact.py", _GRAPHS, _TINY_TRANSFORMER),
    "amr-parser": ("amr_parser.py", _GRAPHS, _TINY_TRANSFORMER),
    "parse-generator": ("parse_generator.py", _GRAPHS, _TINY_TRANSFORMER),
    "parser": ("parser.py", "parses.trees", f"model.hidden_size=8 model.embedding_size=8 model.layers=1 {_PARSER}"),
    "classifier": ("pds_qqp.py", "pairs.tsv", "model.frozen_layers=1 data.buckets=()"),
}


def paraphrases(name, sentences=SENTENCES):
    """For each sentence, a model's outputs in shapes of its own choice, or for AMRPG in one given shape."""
    options = {"sgcp": {"n": 2}, "amrpg": {"template": "statement"}}[name]
    results = Paraphraser.load(name).paraphrase_batch(sentences, **options)
    return [[[item.text, round(item.score, 6), list(item.warnings)] for item in result] for result in results]


def parses(*flags, sentences=SENTENCES):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        assert cli.main(["parse", *flags, *sentences]) == 0
    return printed.getvalue().splitlines()


def losses(run, folder):
    """The loss of each of the first steps."""
    config, data, settings = RUNS[run]
    if isinstance(data, str):
        data = _write_data(folder / data)
    common = f"train.steps={STEPS} train.log_every=1 train.batch_size=8 train.warmup_steps=2 train.learning_rate=5e-3"
    flags = [f"--config.{setting}" for setting in f"{common} {settings}".split()]
    if run == "classifier":
        flags.append(f"--config.model.pretrained={FIXTURES / 'encoders/roberta'}")
    assert train.main([f"--config={CONFIGS / config}", *flags, f"--workdir={folder / 'run'}", f"--data={data}"]) == 0
    return list(scalars(folder / "run")["train/loss"].values())


def _write_data(path):
    if path.suffix == ".trees":
        lines = recorded("training-trees")
    else:
        lines = ["source\ttarget\tlabel"]
        for row in ROWS:
            lines.append(f"{row['sentence']}\t{row['paraphrase']}\t1")
            lines.append(f"{row['sentence']}\t{row['near_miss']}\t0")
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def recorded(name):
    return [json.loads(line) for line in (PINS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def _all_losses():
    for run in RUNS:
        with tempfile.TemporaryDirectory() as folder:
            yield [run, losses(run, Path(folder))]


_RECORDERS = {
    "trees": parses,
    "graphs": lambda: parses("--amr"),
    "sgcp": lambda: paraphrases("sgcp"),
    "amrpg": lambda: paraphrases("amrpg"),
    "losses": _all_losses,
}

if __name__ == "__main__":
    for pin in sys.argv[1:]:
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in _RECORDERS[pin]()]
        (PINS / f"{pin}.jsonl").write_text("".join(lines), encoding="utf-8")

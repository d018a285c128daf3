"""The steps behind docs/results.md. Each keeps what it makes under RUNS, and is skipped if that is there."""

import json
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from sgcp_jax.evaluation.names import TITLES
from sgcp_jax.text.files import TextFile

CONFIGS = Path(__file__).parents[1] / "configs"

Scores = dict[str, float]


class Study:
    def __init__(self, data: Path, runs: Path) -> None:
        self.data, self.runs = data, runs

    def prepared(self) -> Path:
        folder = self.runs / "qqp-pos"
        if not (folder / "prepared.json").exists():
            sgcp(
                "prepare", self.data / "qqp-pos", "--out", folder, "--tokenized", "--mine-exemplars", "--parser=corenlp"
            )
        for name in ("val/src.txt", "val/ref.txt", "test/src.txt", "test/ref.txt"):
            if list(TextFile(folder / name)) != list(TextFile(self.data / "qqp-pos" / name)):
                sys.exit(f"{folder / name} has lost or changed rows, so its figures would not be the benchmark's.")
        return folder

    def model(self, name: str, config: str, *flags: str, data: list[Path] | None = None) -> Path:
        folder, workdir = self.runs / "models" / name, self.runs / name
        if not (folder / "model.json").exists():
            arguments = [f"--config={CONFIGS / config}", *flags, "--data", *(data or [self.prepared()])]
            _run(sys.executable, "-m", "sgcp_jax.train", f"--workdir={workdir}", *arguments)
            sgcp("export", workdir, "--out", folder, "--checkpoint", "latest")
        return folder

    def classifier(self) -> Path:
        tables = [self.data / "pairs" / name for name in ("qqp-negative.tsv", "qqp-positive-cased.tsv")]
        return self.model("pds-qqp", "pds_qqp.py", data=tables)

    def outputs(self, name: str, model: Path, sources: Path, templates: Path, *options: str) -> Path:
        arguments = ["--model", model, "--input", sources, "--templates", templates, "--tokenized", *options]
        return self._kept(f"outputs/{name}.txt", lambda: sgcp("paraphrase", "--judge=rules", *arguments))

    def scores(self, systems: dict[str, Path], metrics: str, label: str, **files: Path) -> dict[str, Scores]:
        """As `sgcp evaluate` gives them, but in one pass, which parses and classifies what systems share only once."""
        from sgcp_jax.evaluation.metrics import measure
        from sgcp_jax.evaluation.rows import read_columns, read_rows

        paths = {name: self.runs / "scores" / f"{name}.{label}.json" for name in systems}
        if new := [name for name in systems if not paths[name].exists()]:
            classifier = self.classifier() if "pds" in metrics else None
            columns = read_columns(map(str, [*systems.values(), *files.values()]))
            given = {role: columns[str(path)] for role, path in files.items()}
            rows = read_rows([columns[str(systems[name])] for name in new], [given.pop("references")], **given)
            for name, measures in zip(new, measure(rows, metrics.split(","), classifier), strict=True):
                _write(paths[name], json.dumps({key: found.score for key, found in measures.items()}))
        return {name: json.loads(path.read_text()) for name, path in paths.items()}

    def bleu(self, outputs: Path, split: str) -> Scores:
        """On all rows of a QQP-Pos split, and on those whose reference is in no training pair."""
        from sgcp_jax import evaluate

        folder = self.data / "qqp-pos"
        seen = {line for name in ("src.txt", "tgt.txt") for line in TextFile(folder / "train" / name)}
        rows = list(zip(TextFile(outputs), TextFile(folder / split / "ref.txt"), strict=True))
        parts = {"bleu": rows, "unseen": [row for row in rows if row[1] not in seen]}
        return {key: evaluate(*zip(*part, strict=True), metrics="bleu")["bleu"] for key, part in parts.items()}

    def first_rows(self, name: str, path: Path, count: int) -> Path:
        return self.lines(f"first-{count}/{name}", list(TextFile(path))[:count])

    def lines(self, name: str, lines: Iterable[str]) -> Path:
        return self._kept(name, lambda: "".join(f"{line}\n" for line in lines))

    def _kept(self, name: str, make: Callable[[], str]) -> Path:
        if not (path := self.runs / name).exists():
            _write(path, make())
        return path


def print_rows(rows: dict[str, Scores]) -> None:
    order = ["bleu", "unseen", *TITLES]
    keys = sorted(next(iter(rows.values())), key=lambda key: order.index(key) if key in order else 0)
    print(f"\n| | {' | '.join(TITLES.get(key, key) for key in keys)} |\n{'|---' * (1 + len(keys))}|")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(f'{scores[key]:.1f}' if key in scores else '' for key in keys)} |")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def sgcp(*arguments: object) -> str:
    return _run(sys.executable, "-c", "import sys, sgcp_jax.cli; sys.exit(sgcp_jax.cli.main())", *arguments)


def _run(*command: object) -> str:
    words = list(map(str, command))
    print("+", shlex.join(words[3:]), file=sys.stderr, flush=True)
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

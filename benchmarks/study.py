"""The steps behind docs/results.md. Each keeps what it makes under RUNS, and is skipped if that is there."""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from sgcp_jax.evaluation.names import TITLES
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.text.files import TextFile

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
            arguments = [f"--config={config}", *flags, "--data", *(data or [self.prepared()])]
            _run(sys.executable, "-m", "sgcp_jax.train", f"--workdir={workdir}", *arguments)
            sgcp("export", workdir, "--out", folder, "--checkpoint", "latest")
        return folder

    def outputs(self, name: str, model: Path | str, sources: Path, *options: object) -> Path:
        """Returns a model's first output for each source, whether or not a judge would pass it."""
        flags = ["--model", model, "--input", sources, "--tokenized", "--judge=rules", "--quiet", *options]
        return self.kept(f"outputs/{name}.txt", lambda: sgcp("paraphrase", *flags))

    def scores(
        self, systems: dict[str, Path], metrics: str, label: str, classifier: Path | None = None, **files: Path
    ) -> dict[str, Scores]:
        """As `sgcp evaluate` gives them, but in one pass, which parses and classifies what systems share only once."""
        from sgcp_jax.evaluation.metrics import measure
        from sgcp_jax.evaluation.rows import read_columns, read_rows

        paths = {name: self.runs / "scores" / f"{name}.{label}.json" for name in systems}
        if new := [name for name in systems if not paths[name].exists()]:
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
        return self.kept(name, lambda: "".join(f"{line}\n" for line in lines))

    def kept(self, name: str, make: Callable[[], str]) -> Path:
        """Returns a file under RUNS, after writing what `make` returns to it if it is not there yet."""
        if not (path := self.runs / name).exists():
            _write(path, make())
        return path


def arguments(description: str, parts: Iterable[str] = ()) -> argparse.ArgumentParser:
    """Returns the arguments that these scripts share: the name of a part if there are several, DATA and RUNS."""
    parser = argparse.ArgumentParser(description=description)
    if parts:
        parser.add_argument("part", choices=list(parts))
    parser.add_argument("data", type=Path, help="the corpora, laid out as docs/corpora.md says")
    parser.add_argument("runs", type=Path, help="a folder for models, outputs and scores")
    return parser


def start(args: argparse.Namespace) -> Study:
    """Readies this process, and returns the study of the parsed arguments."""
    if not args.data.is_dir():
        sys.exit(f"{args.data} is not a folder. docs/corpora.md says how to get the corpora.")
    reuse_freed_memory()
    keep_compilations()
    return Study(args.data, args.runs)


def print_rows(rows: dict[str, Scores]) -> None:
    order = ["bleu", "unseen", *TITLES]
    keys = sorted(next(iter(rows.values())), key=lambda key: order.index(key) if key in order else 0)
    print(f"\n| | {' | '.join(TITLES.get(key, key) for key in keys)} |\n{'|---' * (1 + len(keys))}|")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(f'{scores[key]:.1f}' if key in scores else '' for key in keys)} |")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{path.name}.unfinished")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.replace(path)


def sgcp(*arguments: object) -> str:
    return _run(sys.executable, "-c", "import sys, sgcp_jax.cli; sys.exit(sgcp_jax.cli.main())", *arguments)


def _run(*command: object) -> str:
    words = list(map(str, command))
    print("+", shlex.join(words[3:]), file=sys.stderr, flush=True)
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

"""The steps behind docs/results.md. Each keeps what it makes under RUNS, and is skipped if that is there.

A step does not notice that its code, its config or the corpora have changed. Then it needs a new RUNS.
"""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from sgcp_jax.cli.console import run_command
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.names import TITLES
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.text.files import TextFile

Scores = dict[str, float]

_RECIPES = Path(__file__).parents[1] / "recipes"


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
                raise InputError(f"{folder / name} has lost or changed rows, so it is not the benchmark.")
        return folder

    def graphs(self) -> Path:
        """Returns the folder of the sentences, graphs and pairs from which AMRPG's baselines learn."""

        def write() -> str:
            self.runs.mkdir(parents=True, exist_ok=True)
            recipes = (_RECIPES / name for name in ("graphs.py", "general_pairs.py"))
            return "".join(_run(recipe.name, [recipe], [self.data, self.runs]) for recipe in recipes)

        return self.kept("graphs/counts.txt", write).parent

    def model(self, name: str, config: str, *flags: str, data: list[Path] | None = None) -> Path:
        folder, workdir = self.runs / "models" / name, self.runs / name
        if not (folder / "model.json").exists():
            arguments = [f"--config={config}", *flags, "--data", *(data or [self.prepared()])]
            _run("train", ["-m", "sgcp_jax.train"], [f"--workdir={workdir}", *arguments])
            sgcp("export", workdir, "--out", folder, "--checkpoint", "latest")
        return folder

    def outputs(self, name: str, model: Path | str, sources: Path, *options: object) -> Path:
        """Returns a model's first output for each source, whether or not a judge would pass it.

        Where there is none, the source stands in. That may lift a score, so the number of such rows is printed.
        """
        flags = ["--model", model, "--input", sources, "--tokenized", "--judge=rules", "--format=jsonl", "--quiet"]
        path = self.kept(f"outputs/{name}.jsonl", lambda: sgcp("paraphrase", *flags, *options))
        results = [json.loads(line) for line in TextFile(path)]
        if unanswered := [result for result in results if not result["paraphrases"]]:
            print(f"{name}: no output for {len(unanswered)} of {len(results)} rows", file=sys.stderr)
        firsts = (result["paraphrases"][0]["text"] if result["paraphrases"] else result["source"] for result in results)
        return self.lines(f"outputs/{name}.txt", firsts)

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


def run(args: argparse.Namespace, part: Callable[[Study], None]) -> NoReturn:
    """Calls `part` with the study of the parsed arguments, and exits as the package's own commands do."""

    def command() -> None:
        if not args.data.is_dir():
            raise InputError(f"{args.data} is not a folder. docs/corpora.md says how to get the corpora.")
        keep_compilations()
        part(Study(args.data, args.runs))

    sys.exit(run_command(command))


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
    return _run("sgcp", ["-c", "import sys, sgcp_jax.cli; sys.exit(sgcp_jax.cli.main())"], arguments)


def _run(name: str, program: Iterable[object], arguments: Iterable[object]) -> str:
    """Runs Python on a program, and returns what it prints. If it fails, it has already said why."""
    words = list(map(str, arguments))
    print("+", name, shlex.join(words), file=sys.stderr, flush=True)
    process = subprocess.run([sys.executable, *map(str, program), *words], stdout=subprocess.PIPE, encoding="utf-8")
    if process.returncode:
        raise InputError(f"{name} failed with status {process.returncode}. Run this again to go on from there.")
    return process.stdout

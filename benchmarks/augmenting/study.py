"""Measures whether augmenting helps a classifier of intents. docs/augmenting-results.md has the method.

python benchmarks/augmenting/study.py run DATA RUNS    adds the accuracies that accuracies.tsv lacks
python benchmarks/augmenting/study.py table            prints the tables
"""

import argparse
import csv
import itertools
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import baselines
import intents
import numpy as np
from adding import MODELS, N, added_rows
from intents import SEEDS, SIZES, Example
from scipy import stats

from sgcp_jax.runtime.cache import keep_compilations

PLAIN = "nothing"
BASELINES = {PLAIN: lambda *_: [], "duplicates": baselines.duplicated, "random edits": baselines.randomly_edited}
EVENED = "sgcp-bart, evened"
ADDITIONS = [*BASELINES, *MODELS, EVENED]

_ACCURACIES = Path(__file__).with_name("accuracies.tsv")


class Run(NamedTuple):
    """One training of one classifier."""

    name: str
    per_class: int
    classifier: str
    addition: str
    seed: int


def _added(run: Run, rows: list[Example], runs: Path) -> list[Example]:
    if run.addition in BASELINES:
        return BASELINES[run.addition](rows, N, run.seed)
    pairs = added_rows(rows, run.name, "sgcp-bart" if run.addition == EVENED else run.addition, runs)
    added = [source._replace(text=text) for source, text in pairs]
    if run.addition == EVENED:
        counts = Counter(source for source, _text in pairs)
        added += [row for row in rows for _ in range(N - counts[row])]
    return added


def _measure(run: Run, data: Path, runs: Path) -> dict[str, object]:
    from classifiers import CLASSIFIERS

    rows = intents.drawn(data, run.name, run.per_class, run.seed)
    added = _added(run, rows, runs)
    predict = CLASSIFIERS[run.classifier](rows, added, run.seed)

    record: dict[str, object] = {**run._asdict(), "rows": len(rows), "added": len(added)}
    for kind, test in intents.test_sets(data, run.name).items():
        predicted = predict([row.text for row in test])
        right = [label == row.label for label, row in zip(predicted, test, strict=True)]
        record[kind] = f"{100 * np.mean(right):.2f}"
    return record


def _recorded() -> dict[Run, dict[str, str]]:
    if not _ACCURACIES.exists():
        return {}
    with _ACCURACIES.open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file, delimiter="\t"))
    return {
        Run(row["name"], int(row["per_class"]), row["classifier"], row["addition"], int(row["seed"])): row
        for row in records
    }


def _run(args: argparse.Namespace) -> None:
    keep_compilations()
    for seed, name, size, addition, classifier in itertools.product(
        args.seeds, args.sets, args.sizes, args.additions, args.classifiers
    ):
        run = Run(name, size, classifier, addition, seed)
        if run in _recorded():
            continue
        record = _measure(run, args.data, args.runs)
        print(record, flush=True)
        lines = [record.values()] if _ACCURACIES.exists() else [record.keys(), record.values()]
        with _ACCURACIES.open("a", encoding="utf-8") as file:
            file.writelines("\t".join(map(str, cells)) + "\n" for cells in lines)


def _table(_args: argparse.Namespace) -> None:
    recorded = _recorded()
    for kind in ("official", "paraphrased"):
        accuracies: dict[tuple[str, str, int], dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
        for run, record in recorded.items():
            accuracies[run.classifier, run.name, run.per_class][run.addition][run.seed] = float(record[kind])
        headings = ["Classifier", "Set", "Rows", *ADDITIONS]
        print(f"\nThe {kind} test sets\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
        for (classifier, name, per_class), by_addition in sorted(accuracies.items()):
            cells = [_cell(by_addition[addition], by_addition[PLAIN]) for addition in ADDITIONS]
            print(f"| {classifier} | {name.upper()} | {per_class} | {' | '.join(cells)} |")


def _cell(by_seed: dict[int, float], plain: dict[int, float]) -> str:
    """Returns the plain accuracy, or the gain over it, with half its 95% interval. Bold is beyond the interval."""
    if by_seed.keys() != set(SEEDS) or plain.keys() != set(SEEDS):
        return "not run"
    values = [by_seed[seed] - (0 if by_seed is plain else plain[seed]) for seed in SEEDS]
    mean = np.mean(values)
    margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    if by_seed is plain:
        return f"{mean:.1f} ± {margin:.1f}"
    return f"**{mean:+.1f} ± {margin:.1f}**" if abs(mean) > margin else f"{mean:+.1f} ± {margin:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    run = commands.add_parser("run")
    run.add_argument("data", type=Path)
    run.add_argument("runs", type=Path)
    run.add_argument("--sets", nargs="+", choices=intents.TEST_FILES, default=intents.TEST_FILES)
    run.add_argument("--sizes", nargs="+", type=int, choices=SIZES, default=SIZES)
    run.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    run.add_argument("--additions", nargs="+", choices=ADDITIONS, default=ADDITIONS)
    run.add_argument("--classifiers", nargs="+", default=["TF-IDF", "MiniLM"])
    run.set_defaults(command=_run)
    commands.add_parser("table").set_defaults(command=_table)
    args = parser.parse_args()
    args.command(args)


if __name__ == "__main__":
    main()

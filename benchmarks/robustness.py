"""Makes the robustness table of docs/results.md again, training whatever it needs. It resumes where it stopped.

It needs RUNS/graphs, from recipes/graphs.py and recipes/general_pairs.py.
"""

import functools
import json
import shutil
import statistics
from pathlib import Path
from typing import Any

from amrpg import model
from study import Study, arguments, sgcp, start

from sgcp_jax.data.sample import sample
from sgcp_jax.text.files import TextFile

# For each task, its test file and the flags that name its columns. Of a pair, one sentence is rewritten.
TASKS = {
    "mrpc": ["test.tsv", "--column=sentence1", "--pair-column=sentence2"],
    "rte": ["dev.tsv", "--column=sentence2", "--pair-column=sentence1"],
    "sst2": ["dev.tsv", "--column=sentence", "--tokenized"],
}
SST2_ROWS = 5000
SEEDS = (0, 1, 2)
AUGMENTERS = ("synpg", "amrpg", "sgcp-bart")
ATTACKERS = ("scpn", "sgcp-bart")
CLASSIFIER = ["--encoder=cross-encoder/ms-marco-MiniLM-L6-v2", "--epochs=3", "--learning-rate=1e-4"]

Findings = dict[str, list[dict[str, Any]]]  # For each attacker, the plain classifier's and then each augmented one's.


def findings(study: Study, task: str, seed: int) -> Findings:
    """Trains one seed's classifiers and attacks them. They take 4 GB, and so are deleted afterwards."""
    test, *columns = TASKS[task]
    workdir = study.runs / "robustness" / task

    def attack(attacker: str) -> str:
        flags = [*columns, *CLASSIFIER, f"--test={study.data / 'glue' / task / test}", f"--workdir={workdir}"]
        flags += [f"--augment-with={model(study, name)}" for name in AUGMENTERS]
        flags += [f"--attack-with={model(study, attacker)}", "--attack-templates=10", "--judge=large"]
        return sgcp("robustness", _training_table(study, task), *flags, f"--seed={seed}", "--format=json")

    paths = {name: f"scores/robustness-{task}-{name}-{seed}.json" for name in ATTACKERS}
    is_new = not all((study.runs / path).exists() for path in paths.values())
    kept = {name: study.kept(path, functools.partial(attack, name)) for name, path in paths.items()}
    if is_new:
        for folder in workdir.glob("classifier-*"):
            shutil.rmtree(folder)
    return {name: json.loads(path.read_bytes()) for name, path in kept.items()}


def _training_table(study: Study, task: str) -> Path:
    path = study.data / "glue" / task / "train.tsv"
    if task != "sst2":
        return path
    header, *rows = TextFile(path)  # Drawn here, so that every seed has the same rows and paraphrases.
    return study.lines("sst2-train.tsv", [header, *sample(rows, SST2_ROWS, seed=0)])


def print_task(task: str, by_seed: list[Findings]) -> None:
    """Prints a row for each classifier. A cell is the mean over the seeds, and their standard deviation."""
    columns = [(ATTACKERS[0], "accuracy")]
    columns += [(attacker, key) for attacker in ATTACKERS for key in ("broken", "broken_unwarned")]
    for place, name in enumerate(["plain", *AUGMENTERS]):
        cells = []
        for attacker, key in columns:
            values = [of_seed[attacker][place][key]["value"] for of_seed in by_seed]
            cells.append(f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}")
        print(f"| {task} | {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    args = parser.parse_args()
    study = start(args)
    results = {task: [findings(study, task, seed) for seed in SEEDS] for task in args.tasks}

    titles = ["Task", "Training", "Accuracy", *(f"{name}{kind}" for name in ATTACKERS for kind in ("", ", passed"))]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for task, by_seed in results.items():
        print_task(task, by_seed)


if __name__ == "__main__":
    main()

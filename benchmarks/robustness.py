"""Makes the robustness table of docs/results.md again, training whatever it needs. It resumes where it stopped."""

import functools
import json
import shutil
import statistics
from pathlib import Path
from typing import Any, NamedTuple

from amrpg import model
from study import Study, arguments, run, sgcp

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
PAPERS_TEMPLATES = {"mrpc": 3, "rte": 5, "sst2": 5}  # Its appendix C.2 uses only the first of SCPN's ten.
CLASSIFIER = ["--encoder=cross-encoder/ms-marco-MiniLM-L6-v2", "--epochs=3", "--learning-rate=1e-4"]


class Attack(NamedTuple):
    model: str
    templates: int


Findings = dict[Attack, list[dict[str, Any]]]  # The plain classifier's, and then each augmented one's.


def attacks(task: str) -> list[Attack]:
    return [Attack("scpn", PAPERS_TEMPLATES[task]), Attack("scpn", 10), Attack("sgcp-bart", 10)]


def findings(study: Study, task: str, seed: int) -> Findings:
    """Trains one seed's classifiers and attacks them. They take 0.7 GB, and so are deleted afterwards."""
    test, *columns = TASKS[task]
    workdir = study.runs / "robustness" / task

    def measure(attack: Attack) -> str:
        flags = [*columns, *CLASSIFIER, f"--test={study.data / 'glue' / task / test}", f"--workdir={workdir}"]
        flags += [f"--augment-with={model(study, name)}" for name in AUGMENTERS]
        flags += [f"--attack-with={model(study, attack.model)}", f"--attack-templates={attack.templates}"]
        flags += ["--judge=large", f"--seed={seed}", "--format=json"]
        return sgcp("robustness", _training_table(study, task), *flags)

    names = {each: f"scores/robustness-{task}-{each.model}-{each.templates}-{seed}.json" for each in attacks(task)}
    is_new = not all((study.runs / name).exists() for name in names.values())
    paths = {attack: study.kept(name, functools.partial(measure, attack)) for attack, name in names.items()}
    if is_new:
        for folder in workdir.glob("classifier-*"):
            shutil.rmtree(folder)
    return {attack: json.loads(path.read_bytes()) for attack, path in paths.items()}


def _training_table(study: Study, task: str) -> Path:
    path = study.data / "glue" / task / "train.tsv"
    if task != "sst2":
        return path
    header, *rows = TextFile(path)  # Drawn here, so that every seed has the same rows and paraphrases.
    return study.lines("sst2-train.tsv", [header, *sample(rows, SST2_ROWS, seed=0)])


def print_task(task: str, by_seed: list[Findings]) -> None:
    """Prints a row for each classifier. A cell is the mean over the seeds, and their standard deviation."""
    columns = {"Accuracy": (attacks(task)[0], "accuracy")}
    for attack in attacks(task):
        columns[f"{attack.model}, {attack.templates}"] = (attack, "broken")
        columns[f"{attack.model}, {attack.templates}, passed"] = (attack, "broken_unwarned")
    print(f"\n| {task} | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for place, name in enumerate(["plain", *AUGMENTERS]):
        cells = []
        for attack, key in columns.values():
            values = [of_seed[attack][place][key]["value"] for of_seed in by_seed]
            cells.append(f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def table(study: Study, tasks: list[str]) -> None:
    results = {task: [findings(study, task, seed) for seed in SEEDS] for task in tasks}
    for task, by_seed in results.items():
        print_task(task, by_seed)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    args = parser.parse_args()
    run(args, lambda study: table(study, args.tasks))


if __name__ == "__main__":
    main()

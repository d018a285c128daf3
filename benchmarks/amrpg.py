"""Makes one of docs/results.md's AMRPG tables again, training whatever it needs. It resumes where it stopped.

It needs RUNS/graphs, from recipes/graphs.py.
"""

import argparse
import itertools
import random
import re
from collections import Counter
from pathlib import Path

from study import CONFIGS, Study, print_rows, sgcp

from sgcp_jax import Paraphraser
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.syntax.amr import read_graph, write_graph
from sgcp_jax.text.files import TextFile

SETS = ("paranmt", "quora", "pan", "mrpc")
# The numbers of steps give each the same training time as the shipped AMRPG.
MODELS = {
    "amrpg": [],
    "synpg": ["model.semantics=bag", "train.steps=2100"],
    "t5": ["model.semantics=sentence", "model.pretrained=google-t5/t5-small", "train.steps=1900"],
}
ROBUSTNESS = {
    "sst2": "dev.tsv adversarial.csv --column=sentence --tokenized --train-rows=5000",
    "mrpc": "test.tsv --column=sentence1 --pair-column=sentence2 --attack-templates=3 --train-rows=2000",
    "rte": "dev.tsv --column=sentence2 --pair-column=sentence1",
}

ROLES = 400
NOUNS = """dog cat teacher student doctor nurse farmer pilot lawyer judge boy girl soldier driver king queen writer
    singer horse tiger manager artist officer stranger""".split()  # noqa: SIM905
VERBS = "chased followed helped called attacked visited watched pushed warned thanked saw bit chose found".split()  # noqa: SIM905
PLACES = ["", "on the street", "in the park", "near the river", "at the station"]


def table(study: Study, args: argparse.Namespace) -> None:
    rows = {name: dict[str, float]() for name in ["source", *args.models, *["fine-tuned"] * ("amrpg" in args.models)]}
    for corpus in SETS:
        lines = [line.split("\t") for line in TextFile(study.data / f"amrpg-test/{corpus}.tsv")][1:]
        sources, references, _, templates = (
            study.lines(f"amrpg-test/{corpus}.{number}", column)
            for number, column in enumerate(zip(*lines, strict=True))
        )
        models = {name: _model(study, name) for name in args.models}
        if "amrpg" in models and corpus != "paranmt":
            data = [_prepared(study, corpus, f"{corpus}.txt")]
            models["fine-tuned"] = study.model(f"amrpg-{corpus}", "amrpg_tune.py", "--init-from=amrpg", data=data)
        systems = {
            f"{name}-{corpus}": study.outputs(f"{name}-{corpus}", model, sources, templates)
            for name, model in models.items()
        }
        systems[f"source-{corpus}"] = sources
        found = study.scores(systems, "tma,sentence_bleu", "amrpg", references=references, templates=templates)
        for name, scores in found.items():
            rows[name.removesuffix(f"-{corpus}")] |= {f"{corpus} {key}": score for key, score in scores.items()}
    print_rows(rows)


def roles(study: Study, args: argparse.Namespace) -> None:
    """Makes "the A verbed the B" passive, and sees which noun is the subject and which follows "by".

    The search is greedy, since ranking a beam would put swapped roles last for any model.
    """
    choices = list(itertools.product(itertools.permutations(NOUNS, 2), VERBS, PLACES))
    cases = random.Random(0).sample(choices, ROLES)
    sources = [
        f"the {agent} {verb} the {patient} {place} .".replace("  ", " ") for (agent, patient), verb, place in cases
    ]
    noun = "(NP (DT) (NN))"
    passive = f"(S {noun} (VP (VBD) (VP (VBN) (PP (IN) {noun}){{}})) (.))"
    templates = [passive.format(f" (PP (IN) {noun})" * bool(place)) for *_, place in cases]
    rows = {}
    for name in [*args.models, "sgcp"]:
        model, counts = Paraphraser.load(name if name == "sgcp" else _model(study, name), judge="rules"), Counter[str]()
        results = model.paraphrase_batch(sources, template=templates, tokenized=True, beam=1)
        for ((agent, patient), *_), result in zip(cases, results, strict=True):
            match = re.match(r"\w+ (\w+) was .* by \w+ (\w+)", result[0].text if result else "")
            found = match and match.groups()
            counts[{(patient, agent): "right", (agent, patient): "swapped"}.get(found, "neither")] += 1
        rows[name] = {key: 100 * counts[key] / ROLES for key in ("right", "swapped", "neither")}
    print_rows(rows)


def parser(study: Study, args: argparse.Namespace) -> None:
    """Smatch on held-out graphs, in lower case and without links to Wikipedia, by the kind of their labeller."""
    import smatch

    blocks = (study.runs / f"graphs/{args.split}.amr").read_text(encoding="utf-8").strip().split("\n\n")
    sentences = study.lines(
        f"amr-{args.split}.txt", [block.split("\n")[1].removeprefix("# ::snt ") for block in blocks]
    )
    ours = sgcp("parse", "--amr", "--tokenized", "--input", sentences).splitlines()
    gold = {
        line.split()[2]
        for path in study.data.glob("amr/gold-*")
        for line in TextFile(path)
        if line.startswith("# ::id ")
    }
    totals = {kind: [0, 0, 0, 0] for kind in ("all", "people", "parsers")}
    random.seed(0)
    for block, graph in zip(blocks, ours, strict=True):
        smatch.match_triple_dict.clear()
        counts = (*smatch.get_amr_match(graph.lower(), write_graph(read_graph(block)).lower()), 1)
        for kind in ("all", "people" if block.split()[2] in gold else "parsers"):
            totals[kind] = [total + count for total, count in zip(totals[kind], counts, strict=True)]
    print_rows(
        {kind: {"graphs": own[3], "Smatch": 100 * smatch.compute_f(*own[:3])[2]} for kind, own in totals.items()}
    )


def robustness(study: Study, args: argparse.Namespace) -> None:
    for task in args.tasks:
        folder = study.data / "glue" / task
        flags = [flag if flag[0] == "-" else f"--test={folder / flag}" for flag in ROBUSTNESS[task].split()]
        flags += [f"--augment-with={_model(study, 'synpg')}", "--augment-with=amrpg", "--epochs=2", "--frozen-layers=3"]
        print(sgcp("robustness", folder / "train.tsv", *flags, f"--workdir={study.runs / 'robustness' / task}"))


def _model(study: Study, name: str) -> Path:
    if name == "amrpg":
        return CONFIGS.parent / "sgcp_jax/pretrained/amrpg"
    data = [_prepared(study, "amr", "train.amr", study.runs / "graphs/val.amr"), _prepared(study, "more", "more.txt")]
    return study.model(name, "amrpg_compact.py", *(f"--config.{flag}" for flag in MODELS[name]), data=data)


def _prepared(study: Study, name: str, file: str, val: Path | int = 200) -> Path:
    folder = study.runs / f"{name}-data"
    if not (folder / "prepared.json").exists():
        flags = [f"--val={val}", "--test=0", "--tokenized", "--parser=corenlp"]
        sgcp("prepare", study.runs / "graphs" / file, "--out", folder, *flags)
    return folder


def main() -> None:
    parts = {part.__name__: part for part in (table, roles, parser, robustness)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("part", choices=parts)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/results.md says")
    arguments.add_argument("runs", type=Path, help="a folder for models, outputs and scores")
    arguments.add_argument("--models", nargs="*", choices=MODELS, default=list(MODELS))
    arguments.add_argument("--tasks", nargs="*", choices=ROBUSTNESS, default=list(ROBUSTNESS), help="for robustness")
    arguments.add_argument("--split", choices=["val", "test"], default="test", help="for parser")
    args = arguments.parse_args()
    reuse_freed_memory()
    keep_compilations()
    parts[args.part](Study(args.data, args.runs), args)


if __name__ == "__main__":
    main()

"""Makes one of docs/results.md's AMRPG tables again, training whatever it needs. It resumes where it stopped."""

import argparse
import itertools
import random
import re
from collections import Counter
from pathlib import Path

from study import Study, arguments, print_rows, run, sgcp

from sgcp_jax import Paraphraser
from sgcp_jax.syntax.amr import read_graph, write_graph
from sgcp_jax.text.files import TextFile

SETS = ("paranmt", "quora", "pan", "mrpc")
# The flags of each baseline. The steps give SynPG and T5 about the shipped AMRPG's training time.
TRANSFORMERS = {
    "synpg": ["model.semantics=bag", "train.steps=2100"],
    "t5": ["model.semantics=sentence", "model.pretrained=google-t5/t5-small", "train.steps=1900"],
}
MODELS = ("sivae", *TRANSFORMERS, "amrpg", "scpn")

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
        models = {name: model(study, name) for name in args.models}
        if "amrpg" in models and corpus != "paranmt":
            data = [_prepared(study, corpus, f"{corpus}.txt")]
            models["fine-tuned"] = study.model(f"amrpg-{corpus}", "amrpg_tune", "--init-from=amrpg", data=data)
        systems = {
            f"{name}-{corpus}": study.outputs(f"{name}-{corpus}", folder, sources, "--templates", templates)
            for name, folder in models.items()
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
        counts = Counter[str]()
        paraphraser = Paraphraser.load(model(study, name), judge="rules")
        results = paraphraser.paraphrase_batch(sources, template=templates, tokenized=True, beam=1)
        for ((agent, patient), *_), result in zip(cases, results, strict=True):
            match = re.match(r"\w+ (\w+) was .* by \w+ (\w+)", result[0].text if result else "")
            found = match and match.groups()
            counts[{(patient, agent): "right", (agent, patient): "swapped"}.get(found, "neither")] += 1
        rows[name] = {key: 100 * counts[key] / ROLES for key in ("right", "swapped", "neither")}
    print_rows(rows)


def parser(study: Study, args: argparse.Namespace) -> None:
    """Smatch on held-out graphs, in lower case and without links to Wikipedia, by the kind of their labeller."""
    import smatch

    blocks = (study.graphs() / f"{args.split}.amr").read_text(encoding="utf-8").strip().split("\n\n")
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


def model(study: Study, name: str) -> Path | str:
    """Returns the folder of one of the baselines, which is trained if need be. Any other name is a shipped model's."""
    if name == "scpn":
        pairs = _prepared(study, "pairs", "pairs.tsv", study.graphs() / "val.tsv")
        return study.model("scpn-general", "scpn_compact", data=[pairs])
    if name not in ("sivae", *TRANSFORMERS):
        return name
    data = [_prepared(study, "amr", "train.amr", study.graphs() / "val.amr"), _prepared(study, "more", "more.txt")]
    if name == "sivae":
        return study.model(name, "sivae_compact", data=data)
    flags = [f"--config.{setting}" for setting in TRANSFORMERS[name]]
    return study.model(name, "amrpg_compact", *flags, data=data)


def _prepared(study: Study, name: str, file: str, val: Path | int = 200) -> Path:
    folder = study.runs / f"{name}-data"
    if not (folder / "prepared.json").exists():
        flags = [f"--val={val}", "--test=0", "--tokenized", "--parser=corenlp"]
        sgcp("prepare", study.graphs() / file, "--out", folder, *flags)
    return folder


def main() -> None:
    parts = {part.__name__: part for part in (table, roles, parser)}
    options = arguments(__doc__, parts)
    options.add_argument("--models", nargs="*", choices=MODELS, default=MODELS)
    options.add_argument("--split", choices=["val", "test"], default="test", help="for parser")
    args = options.parse_args()
    run(args, lambda study: parts[args.part](study, args))


if __name__ == "__main__":
    main()

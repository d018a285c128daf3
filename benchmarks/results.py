"""Makes one table or the plot of docs/results.md again, training whatever it needs. It resumes where it stopped."""

import argparse
import itertools
from pathlib import Path

from study import Scores, Study, print_rows

from sgcp_jax.evaluation.names import TITLES
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory

MODELS = ["compact", "improved"]
PEERS = {"si-scp": "SI-SCP", "aesop": "AESOP"}
SELECTIONS = {"F": "full", "R": "rouge", "X": "exact"}
ALL_BUT_PDS = ",".join(key for key in TITLES if key != "pds")

SMALL = [
    *("model.hidden_size=128", "model.embedding_size=64", "data.buckets=(12,18)", "train.steps=800"),
    *("train.warmup_steps=50", "train.learning_rate=4e-3", "train.save_every=800"),
]
# Each rung adds its settings to those above it.
LADDER = {
    "paper": [],
    "layers": ["model.look_ahead=True", "model.context_layer=True", "model.joint_gate=True"],
    "muon": ["train.optimizer=muon"],
    "borrowed": ["data.borrowed=0.5"],
}

PDS_ROWS = 1000  # On a CPU, RoBERTa takes longer than all the other metrics together.
PLOT_ROWS = 500
HEIGHTS = ["2", "3", "4", "5", "6", "8", "all"]


def qqp(study: Study, args: argparse.Namespace) -> None:
    test, mined = study.data / "qqp-pos/test", study.prepared() / "test"
    files = {"sources": test / "src.txt", "references": test / "ref.txt"}

    def ours(block: str, templates: Path, letters: str) -> dict[str, Path]:
        found = {}
        for name, letter in itertools.product(args.models, letters):
            if (name, letter) == ("compact", "X"):  # The paper's model is decoded only as in the paper.
                continue
            model, row = study.model(name, f"qqp_pos_{name}.py"), f"{name}-{letter}-{block}"
            found[row] = study.outputs(row, model, files["sources"], templates, "--select", SELECTIONS[letter])
        return found

    copied = {"source": files["sources"]}
    first = copied | {"exemplar": mined / "tgt.txt"} | ours("mined", mined / "exemplar.trees", "FRX")
    second = copied | ours("official", test / "exemplar-h4.trees", "F") | _peers(study, "qqp-pos")
    heads = {name: study.first_rows(name, path, PDS_ROWS) for name, path in (first | second | files).items()}
    detected = study.scores(
        {name: heads[name] for name in first | second}, "pds", "pds", **{r: heads[r] for r in files}
    )
    for label, block, shape in [
        ("mined", first, {"exemplars": mined / "tgt.txt"}),
        ("official", second, {"templates": test / "exemplar-h4.trees"}),
    ]:
        scores = study.scores(block, ALL_BUT_PDS, label, **files, **shape)
        print_rows({name: study.bleu(path, "test") | scores[name] | detected[name] for name, path in block.items()})


def paranmt(study: Study, _: argparse.Namespace) -> None:
    test = study.data / "paranmt-small/test"
    files = {"sources": test / "src.txt", "references": test / "ref.txt", "templates": test / "exemplar-h4.trees"}
    systems = {"source": files["sources"]} | _peers(study, "paranmt-small")
    print_rows(study.scores(systems, ALL_BUT_PDS, "paranmt", **files))


def ablation(study: Study, _: argparse.Namespace) -> None:
    val, rows = study.prepared() / "val", {}
    for name, settings in zip(LADDER, itertools.accumulate(LADDER.values()), strict=True):
        model = study.model(f"ablation-{name}", "qqp_pos_compact.py", *(f"--config.{s}" for s in SMALL + settings))
        rows[name] = {}
        for height, options in {"4": ["--height", "4"], "all": []}.items():
            outputs = study.outputs(
                f"ablation-{name}-{height}", model, val / "src.txt", val / "exemplar.trees", *options
            )
            rows[name] |= {f"{key}, height {height}": score for key, score in study.bleu(outputs, "val").items()}
    print_rows(rows)


def heights(study: Study, _: argparse.Namespace) -> None:
    test, model = study.prepared() / "test", study.model("improved", "qqp_pos_improved.py")
    sources, references, exemplars, trees = (
        study.first_rows(name, test / name, PLOT_ROWS) for name in ("src.txt", "ref.txt", "tgt.txt", "exemplar.trees")
    )
    systems = {
        height: study.outputs(f"height-{height}", model, sources, trees, *["--height", height] * (height != "all"))
        for height in HEIGHTS
    }
    rows = study.scores(
        systems, "bleu,ted_e,pds", "heights", sources=sources, references=references, exemplars=exemplars
    )
    print_rows(rows)
    _plot(rows, study.runs / "heights.png")


def _plot(rows: dict[str, Scores], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, key, title in zip(figure.subplots(1, 2), ("pds", "bleu"), ("PDS (meaning kept)", "BLEU"), strict=True):
        axes.plot([row["ted_e"] for row in rows.values()], [row[key] for row in rows.values()], marker="o")
        for height, row in rows.items():
            axes.annotate(height, (row["ted_e"], row[key]), (-3, 7), textcoords="offset points", ha="center")
        axes.set(xlabel="TED-E (lower is closer to the exemplar)", ylabel=title)
        axes.margins(0.15)
        axes.grid(alpha=0.3)
    figure.savefig(path, dpi=110)


def _peers(study: Study, corpus: str) -> dict[str, Path]:
    return {name: study.data / "peer-outputs" / f"{corpus}.{key}.txt" for key, name in PEERS.items()}


def main() -> None:
    parts = {part.__name__: part for part in (qqp, paranmt, ablation, heights)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="the corpora, laid out as docs/results.md says")
    parser.add_argument("runs", type=Path, help="a folder for models, outputs and scores")
    parser.add_argument("--models", nargs="*", choices=MODELS, default=MODELS, help="those in the QQP-Pos table")
    args = parser.parse_args()
    reuse_freed_memory()
    keep_compilations()
    parts[args.part](Study(args.data, args.runs), args)


if __name__ == "__main__":
    main()

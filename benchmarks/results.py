"""Makes one table or the plot of docs/results.md again, training whatever it needs. It resumes where it stopped."""

import itertools
from pathlib import Path

from study import Scores, Study, arguments, print_rows, run

from sgcp_jax.text.files import TextFile

PEERS = {"si-scp": "SI-SCP", "aesop": "AESOP"}
SELECTIONS = {"F": "full", "R": "rouge", "X": "exact"}
METRICS = "bleu,meteor,rouge1,rouge2,rougeL_published,ted_r,ted_e,ibleu"  # The paper's but for PDS, and iBLEU.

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

MISMATCHED_PAIRS = 2500
PLOT_ROWS = 500
HEIGHTS = ["2", "3", "4", "5", "6", "8", "all"]


def qqp(study: Study) -> None:
    """Prints one block for the official exemplars, of which only trees are at hand, and one for mined exemplars."""
    test = study.data / "qqp-pos/test"
    mined = study.prepared() / "test"
    sources = test / "src.txt"

    def from_trees(block: str, trees: Path, sgcp_rows: list[str]) -> dict[str, Path]:
        expander = study.model("scpn-parses", "scpn_parse_generator")
        choices: dict[str, list[object]] = {
            "scpn": [study.model("scpn", "scpn_compact"), "--parse-generator", expander]
        }
        for row in sgcp_rows:
            name, letter = row.split("-")
            choices[row] = [study.model(name, f"qqp_pos_{name}"), "--select", SELECTIONS[letter]]
        choices["sgcp-bart"] = ["sgcp-bart", "--loose"]
        return {
            row: study.outputs(f"{row}-{block}", str(model), sources, "--templates", trees, *options)
            for row, (model, *options) in choices.items()
        }

    def print_block(block: str, systems: dict[str, Path], **shapes: Path) -> None:
        systems = {"source": sources} | systems
        files = {"sources": sources, "references": test / "ref.txt"}
        scores = study.scores(systems, METRICS, block, **files, **shapes)
        detected = study.scores(systems, "pds", f"{block}-pds", _quora_classifier(study), **files)
        print_rows({name: study.bleu(path, "test") | scores[name] | detected[name] for name, path in systems.items()})

    trees = test / "exemplar-h4.trees"
    systems = from_trees("official", trees, ["compact-F", "improved-F", "improved-X"]) | _peers(study, "qqp-pos")
    print_block("official", systems, templates=trees)

    exemplars = mined / "tgt.txt"
    systems = {"exemplar": exemplars}
    systems["cgen"] = study.outputs(
        "cgen-mined", study.model("cgen", "cgen_compact"), sources, "--exemplars", exemplars
    )
    sgcp_rows = ["compact-F", "compact-R", "improved-F", "improved-R", "improved-X"]
    print_block("mined", systems | from_trees("mined", mined / "exemplar.trees", sgcp_rows), exemplars=exemplars)


def paranmt(study: Study) -> None:
    """The row of other rows' references shows what PDS says of sentences that are no paraphrases."""
    test = study.data / "paranmt-small/test"
    sources = test / "src.txt"
    trees = test / "exemplar-h4.trees"
    first_reference, *references = TextFile(test / "ref.txt")
    systems = {
        "source": sources,
        "unrelated": study.lines("outputs/unrelated-paranmt.txt", [*references, first_reference]),
        "sgcp-bart": study.outputs("sgcp-bart-paranmt", "sgcp-bart", sources, "--templates", trees, "--loose"),
        **_peers(study, "paranmt-small"),
    }
    files = {"sources": sources, "references": test / "ref.txt", "templates": trees}
    print_rows(study.scores(systems, f"{METRICS},pds", "paranmt", _paranmt_classifier(study), **files))


def unaided(study: Study) -> None:
    """QQP-Pos with no template."""
    test = study.data / "qqp-pos/test"
    outputs = study.outputs("sgcp-bart-unaided", "sgcp-bart", test / "src.txt", "--loose", "--min-score=0")
    files = {"sources": test / "src.txt", "references": test / "ref.txt"}
    print_rows(study.scores({"sgcp-bart": outputs}, "bleu,self_bleu,ibleu", "unaided", **files))


def ablation(study: Study) -> None:
    val = study.prepared() / "val"
    rows = {}
    for name, settings in zip(LADDER, itertools.accumulate(LADDER.values()), strict=True):
        flags = [f"--config.{setting}" for setting in SMALL + settings]
        model = study.model(f"ablation-{name}", "qqp_pos_compact", *flags)
        rows[name] = {}
        for height in ("4", "all"):
            shapes = _cut(val / "exemplar.trees", height)
            outputs = study.outputs(f"ablation-{name}-{height}", model, val / "src.txt", *shapes)
            rows[name] |= {f"{key}, height {height}": score for key, score in study.bleu(outputs, "val").items()}
    print_rows(rows)


def heights(study: Study) -> None:
    test = study.prepared() / "test"
    model = study.model("improved", "qqp_pos_improved")
    sources, references, exemplars, trees = (
        study.first_rows(name, test / name, PLOT_ROWS) for name in ("src.txt", "ref.txt", "tgt.txt", "exemplar.trees")
    )
    systems = {height: study.outputs(f"height-{height}", model, sources, *_cut(trees, height)) for height in HEIGHTS}
    files = {"sources": sources, "references": references, "exemplars": exemplars}
    rows = study.scores(systems, "bleu,ted_e,pds", "heights", _quora_classifier(study), **files)
    print_rows(rows)
    _plot(rows, study.runs / "heights.png")


def _cut(trees: Path, height: str) -> list[object]:
    """Returns the flags that give a file's trees as templates, down to a height or "all" the way."""
    return ["--templates", trees] if height == "all" else ["--templates", trees, "--height", height]


def _quora_classifier(study: Study) -> Path:
    tables = [study.data / "pairs" / name for name in ("qqp-negative.tsv", "qqp-positive-cased.tsv")]
    return study.model("pds-qqp", "pds_qqp", "--config.train.products=bfloat16", data=tables)


def _paranmt_classifier(study: Study) -> Path:
    """PAWS's negatives are all near copies from Wikipedia, so mismatched ParaNMT pairs join them.

    Otherwise every pair of ParaNMT's kind that the classifier saw would be a paraphrase.
    """
    header, *lines = TextFile(study.data / "pairs/paranmt-sample.tsv")
    held_out = {line for path in study.data.glob("paranmt-small/*/*.txt") for line in TextFile(path)}
    pairs = [pair for line in lines if held_out.isdisjoint(pair := line.split("\t"))]
    rows = [f"{first}\t{second}\t1" for first, second in pairs[MISMATCHED_PAIRS:]]
    rows += [f"{first}\t{second}\t0" for (first, _), (_, second) in itertools.pairwise(pairs[:MISMATCHED_PAIRS])]
    table = study.lines("paranmt-labelled.tsv", [f"{header}\tlabel", *rows])
    return study.model("pds-paranmt", "pds_paranmt", data=[table, study.data / "pairs/paws-dev.tsv"])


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
    parts = {part.__name__: part for part in (qqp, paranmt, unaided, ablation, heights)}
    args = arguments(__doc__, parts).parse_args()
    run(args, parts[args.part])


if __name__ == "__main__":
    main()

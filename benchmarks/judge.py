"""Measures a judge: on the panel's labelled outputs, on near misses, on DEMETR and on PAWS."""

import argparse
import itertools
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from labels import Labelled
from panel import members, panel_labels

from sgcp_jax import check
from sgcp_jax.cli.console import print_table, run_command
from sgcp_jax.contracts import Verdict
from sgcp_jax.models.judge.examiner import PretrainedExaminer
from sgcp_jax.models.judge.inputs import ordinary
from sgcp_jax.models.judge.spec import Spec
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.runtime.model_folder import read_model

sys.path.append(str(Path(__file__).parents[1] / "recipes"))
from judge_examples import is_for_testing, table

_BIN_EDGES = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
_DEMETR_ROWS = 60  # Of each kind of damage.
_PAWS_ROWS = 1000
_UNTUNED = "cross-encoder/nli-MiniLM2-L6-H768@b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"


def outputs(args: argparse.Namespace) -> None:
    """The panel's labelled outputs, good against bad by generator, and the calibration over all, doubtful or not."""
    rows = _pool(args)
    verdicts = _verdicts(args, [(row.source, row.output) for row in rows])
    judged = list(zip(rows, verdicts, strict=True))
    groups = {"all": judged}
    for system in sorted({row.system for row in rows}):
        groups[system] = [(row, verdict) for row, verdict in judged if row.system == system]
    if args.untuned:
        passes = _passed_untuned(rows)
        groups["fluent, passed untuned"] = [
            (row, verdict)
            for (row, verdict), passed in zip(judged, passes, strict=True)
            if passed and row.grammar == "y"
        ]

    lines = []
    for name, group in groups.items():
        good = [verdict for row, verdict in group if row.is_good]
        bad = [verdict for row, verdict in group if row.is_bad]
        lines.append([name, *_separation(good, bad)])
    print_table(["Outputs", *_SEPARATION], lines)
    _print_calibration(np.array([verdict.score for verdict in verdicts]), np.array([row.is_right for row in rows]))


def near_misses(args: argparse.Namespace) -> None:
    """The paraphrases of `written/dev.tsv` against its near misses."""
    rows = table(args.data / "written/dev.tsv")
    good = _verdicts(args, [(row["sentence"], row[f"paraphrase{number}"]) for row in rows for number in (1, 2, 3)])
    bad = _verdicts(args, [(row["sentence"], row["near_miss"]) for row in rows])
    print_table(_SEPARATION, [_separation(good, bad)])


def demetr(args: argparse.Namespace) -> None:
    """The share of each kind of damage that is warned of, in the half of the sources that no judge trains on."""
    by_kind = defaultdict(list)
    for row in table(args.data / "judge/demetr.tsv"):
        if is_for_testing(row["source"]):
            by_kind[row["severity"], row["kind"]].append((row["source"], row["target"]))
    lines = []
    for (severity, kind), pairs in sorted(by_kind.items()):
        verdicts = _verdicts(args, _spread(pairs, _DEMETR_ROWS))
        lines.append([severity, kind, str(len(verdicts)), _share_warned(verdicts)])
    # A judge that warned of every long sentence would look perfect without this row.
    passives = [(row["source"], row["target"]) for row in table(args.data / "pairs/minimal.tsv")]
    verdicts = _verdicts(args, _spread(passives, 2 * _DEMETR_ROWS))
    lines.append(["none", "reshaped news of pairs/minimal.tsv", str(len(verdicts)), _share_warned(verdicts)])
    print_table(["Severity", "Damage", "Rows", "Warned"], lines)


def paws(args: argparse.Namespace) -> None:
    """PAWS's paraphrases against its other pairs. No judge trains on PAWS."""
    rows = _spread(table(args.data / "pairs/paws-dev.tsv"), _PAWS_ROWS)
    good = _verdicts(args, [(row["sentence1"], row["sentence2"]) for row in rows if row["label"] == "1"])
    bad = _verdicts(args, [(row["sentence1"], row["sentence2"]) for row in rows if row["label"] == "0"])
    print_table(_SEPARATION, [_separation(good, bad)])


_SEPARATION = ["Good", "Bad", "AUC", "Bad warned", "Good warned"]


def _separation(good: Sequence[Verdict], bad: Sequence[Verdict]) -> list[str]:
    good_scores = np.array([verdict.score for verdict in good])
    bad_scores = np.array([verdict.score for verdict in bad])
    area = (1 + np.sign(good_scores[:, None] - bad_scores).mean()) / 2
    return [str(len(good)), str(len(bad)), f"{area:.3f}", _share_warned(bad), _share_warned(good)]


def _share_warned(verdicts: Sequence[Verdict]) -> str:
    return f"{np.mean([bool(verdict.warnings) for verdict in verdicts]):.1%}"


def _print_calibration(scores: np.ndarray, is_right: np.ndarray) -> None:
    bins = np.digitize(scores, _BIN_EDGES[1:-1])
    lines = []
    error = 0.0
    for number, (low, high) in enumerate(itertools.pairwise(_BIN_EDGES)):
        inside = bins == number
        if inside.any():
            error += abs(scores[inside].sum() - is_right[inside].sum()) / len(scores)
            lines.append(
                [
                    f"{low} to {high}",
                    str(inside.sum()),
                    f"{scores[inside].mean():.2f}",
                    f"{is_right[inside].mean():.2f}",
                ]
            )
    print_table(["Score", "Outputs", "Mean score", "Share right"], lines)
    print(f"expected calibration error {error:.3f}")


def _pool(args: argparse.Namespace) -> list[Labelled]:
    panel = members(args.data)
    sources = {member.text for member in panel if member.split == args.split}
    rows = panel_labels(panel).rows.values()
    return [row for row in rows if row.system and row.source in sources]


def _passed_untuned(rows: Sequence[Labelled]) -> list[bool]:
    """Returns whether a small entailment model, as it was published, finds entailment likelier than not both ways."""
    export = read_model("large")
    spec = Spec(_UNTUNED, Spec.of(export).language_model)
    examiner = PretrainedExaminer(spec, {**export.params, "adapters": {}}, open_parser())
    beliefs = examiner.beliefs([(ordinary(row.source), ordinary(row.output)) for row in rows])
    return [min(logits["forward"], logits["backward"]) > 0 for logits in beliefs]


def _verdicts(args: argparse.Namespace, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
    return check([source for source, _ in pairs], [output for _, output in pairs], args.judge)


def _spread(rows: list, count: int) -> list:
    """Returns up to `count` rows, evenly spaced."""
    return [rows[index] for index in np.linspace(0, len(rows) - 1, min(count, len(rows)), dtype=int)]


def main() -> int:
    parts = {part.__name__: part for part in (outputs, near_misses, demetr, paws)}
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/corpora.md says")
    arguments.add_argument("parts", nargs="+", choices=parts)
    arguments.add_argument("--judge", default="large")
    arguments.add_argument("--split", choices=["test", "tuning"], default="test", help="of the panel")
    arguments.add_argument("--untuned", action="store_true", help="add the outputs that an untuned MiniLM passes")
    args = arguments.parse_args()

    def run() -> None:
        reuse_freed_memory()
        keep_compilations()
        for part in args.parts:
            parts[part](args)

    return run_command(run)


if __name__ == "__main__":
    sys.exit(main())

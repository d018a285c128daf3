"""Measures a model on the panel, and gathers labelled outputs for measuring and training judges.

Each step that meets outputs without labels writes them to a sheet. `answers` takes a reader's labels back.
"""

import argparse
import hashlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from labels import LabelFile, Labelled

from sgcp_jax import InputError, Paraphraser
from sgcp_jax.cli.console import print_table, run_command
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.files import TextFile

FOLDER = Path(__file__).with_suffix("")
_RECIPES = Path(__file__).parents[1] / "recipes"
_KINDS = ("question", "statement", "command")
_DIGEST_LENGTH = 8


class Member(NamedTuple):
    """A sentence of the panel."""

    split: str  # test or tuning.
    kind: str
    key: str  # Its file and line.
    text: str


def members(data: Path) -> list[Member]:
    """Reads the panel's sentences from the corpora, and refuses corpora that differ from those it was drawn from."""
    _header, *rows = (line.split("\t") for line in TextFile(FOLDER / "sentences.tsv"))
    lines = {file: list(TextFile(data / file)) for file in {file for _, _, file, _, _ in rows}}
    panel = []
    for split, kind, file, number, digest in rows:
        text = _sentence(file, lines[file][int(number) - 1])
        if hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH] != digest:
            raise InputError(f"{data / file}, line {number}, is not the panel's sentence. Restore the file.")
        panel.append(Member(split, kind, f"{file}:{number}", text))
    return panel


def panel_labels(panel: Sequence[Member]) -> LabelFile:
    """Opens the labels of outputs for the panel's sentences."""
    return LabelFile(FOLDER / "labels.tsv", {member.key: member.text for member in panel})


def _sentence(file: str, line: str) -> str:
    if file.endswith(".trees"):
        return re.sub(r" (?=[,.?!]|n't|'\w)", "", " ".join(read_tree(line).tokens()))
    return line.split("\t")[1 if file.startswith("written/") else 0].strip()


def measure(args: argparse.Namespace) -> None:
    """Prints how often a model answers, and how good the first output without a warning is."""
    panel = members(args.data)
    chosen = [member for member in panel if member.split == args.split]
    results = _load(args).paraphrase_batch([member.text for member in chosen], n=args.n)
    firsts = {}
    for member, result in zip(chosen, results, strict=True):
        if unwarned := [paraphrase.text for paraphrase in result if not paraphrase.warnings]:
            firsts[member] = (member.text, unwarned[0])
    labels = panel_labels(panel)
    labels.add(Labelled(*pair) for pair in firsts.values())
    if _ask_for_labels(labels, args.sheet):
        return

    table = []
    for kind in (*_KINDS, "all"):
        asked = [member for member in chosen if kind in (member.kind, "all")]
        rows = [labels.rows[firsts[member]] for member in asked if member in firsts]
        table.append([kind, f"{len(rows)} of {len(asked)}", *_shares(rows)])
    print_table(["Sentences", "Answered", "Good", "Doubtful", "Bad", "Clefts or prefixes"], table)


def _shares(rows: Sequence[Labelled]) -> Iterator[str]:
    tests: list[Callable[[Labelled], bool]] = [
        lambda row: row.is_good,
        lambda row: not (row.is_good or row.is_bad),
        lambda row: row.is_bad,
        lambda row: row.shape == "f",
    ]
    for test in tests:
        yield f"{len(list(filter(test, rows))) / max(1, len(rows)):.1%}"


def pool(args: argparse.Namespace) -> None:
    """Adds a model's first outputs for the panel, warned or not, to those on which judges are measured."""
    panel = members(args.data)
    labels = panel_labels(panel)
    labels.add(_outputs(args, [member.text for member in panel if member.split == args.split]))
    _ask_for_labels(labels, args.sheet)


def examples(args: argparse.Namespace) -> None:
    """Adds a model's first outputs for some model-written sentences, rejected ones too, to the training data."""
    labels = _training_labels()
    labels.add(_outputs(args, list(TextFile(_RECIPES / "written/sources.txt"))[args.first :: args.stride]))
    _ask_for_labels(labels, args.sheet)


def ruled(args: argparse.Namespace) -> None:
    """Adds the outputs that recipes/ruled.py wrote to the training data."""
    labels = _training_labels()
    labels.add(Labelled(*line.split("\t")) for line in TextFile(args.table))
    _ask_for_labels(labels, args.sheet)


def answers(args: argparse.Namespace) -> None:
    """Takes a reader's answers to a sheet."""
    labels = _training_labels() if args.for_examples else panel_labels(members(args.data))
    labels.take_answers(args.sheet, args.answers)
    labels.save()


def _training_labels() -> LabelFile:
    return LabelFile(_RECIPES / "labelled/outputs.tsv")


def _outputs(args: argparse.Namespace, sentences: Sequence[str]) -> Iterator[Labelled]:
    for result in _load(args).paraphrase_batch(
        sentences, n=args.n, beam=args.beam, min_score=None if args.passed else 0
    ):
        for paraphrase in result:
            yield Labelled(result.source, paraphrase.text, args.system or args.model)


def _load(args: argparse.Namespace) -> Paraphraser:
    reuse_freed_memory()
    keep_compilations()
    return Paraphraser.load(args.model, judge=args.judge)


def _ask_for_labels(labels: LabelFile, sheet: Path) -> bool:
    """Saves the rows, writes a sheet if some have no labels yet, and returns whether it did."""
    labels.save()
    if all(row.grammar for row in labels.rows.values()):
        return False
    print(f"{labels.write_sheet(sheet)} outputs need labels. Have {sheet} read, and give the result to `answers`.")
    return True


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    steps = arguments.add_subparsers(required=True)
    for step in (measure, pool, examples, ruled, answers):
        parser = steps.add_parser(step.__name__, help=step.__doc__)
        parser.set_defaults(step=step)
        parser.add_argument("data", type=Path, help="the corpora, laid out as docs/corpora.md says")
        parser.add_argument("--sheet", type=Path, default=Path("sheet.txt"))
        if step is ruled:
            parser.add_argument("table", type=Path)
            continue
        if step is answers:
            parser.add_argument("answers", type=Path)
            parser.add_argument("--for-examples", action="store_true", help="the sheet came from `examples` or `ruled`")
            continue
        parser.add_argument("--model", default="sgcp")
        parser.add_argument("--judge", default=None if step is measure else "rules")
        parser.add_argument("-n", type=int, default=1, help="outputs to ask for")
        if step is examples:
            parser.add_argument("--first", type=int, default=0, help="of the sentences, from 0")
            parser.add_argument("--stride", type=int, default=1)
        else:
            parser.add_argument("--split", choices=["test", "tuning"], default="test")
        if step is not measure:
            parser.add_argument("--system", help="the name to record (default: the model's)")
            parser.add_argument("--beam", type=int)
            parser.add_argument("--passed", action="store_true", help="only outputs that the judge passes")
    args = arguments.parse_args()
    return run_command(lambda: args.step(args))


if __name__ == "__main__":
    sys.exit(main())

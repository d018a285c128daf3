"""Say of each output of any tool whether it is grammatical and means what its source does."""

import argparse
import logging

from sgcp_jax.cli import options
from sgcp_jax.cli.controls import json_line
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.checking import PAIRS_AT_ONCE, Verdict, open_checker
from sgcp_jax.evaluation.roles import as_outputs, as_sources
from sgcp_jax.evaluation.rows import read_columns
from sgcp_jax.models import registry
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.files import STDIN, align_lines, chunks

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp check`."""
    parser.add_argument("candidates", metavar="CANDIDATES", help="a file with one output a line; - is standard input")
    parser.add_argument("--sources", required=True, metavar="FILE", help="the source of each line")
    parser.add_argument(
        "--judge",
        default=registry.BEST_JUDGE,
        metavar="J",
        help="large (the default, which downloads 1.1 GB), small, rules, or the folder of an exported judge",
    )
    parser.add_argument("--format", choices=list(_FORMATS), default="text", help="(default: text)")


def run(args: argparse.Namespace) -> None:
    """Prints one line for each candidate, and then says how many passed."""
    if args.candidates == args.sources == STDIN:
        raise InputError("standard input can hold only one of the files. Name a file for the other.")
    columns = read_columns([args.sources, args.candidates])
    sources = as_sources(columns[args.sources])
    candidates = as_outputs(columns[args.candidates], has_tabbed_sentences=False)
    rows = align_lines({sources.name: sources.lines, candidates.name: candidates.lines})
    pairs = ((row[0], row[-1]) for row in rows)  # One file may be both.

    line_count = min(len(sources.lines), len(candidates.lines))
    options.start_alone(line_count)
    checker = open_checker(args.judge)
    passed_count = 0
    with progress_bar(total=line_count, unit=" lines") as bar:
        for chunk in chunks(pairs, PAIRS_AT_ONCE):
            verdicts = checker.verdicts(chunk)
            for (source, candidate), verdict in zip(chunk, verdicts, strict=True):
                print(_FORMATS[args.format](source, candidate, verdict))
            passed_count += len([verdict for verdict in verdicts if not verdict.warnings])
            bar.update(len(chunk))
    _log.info("%d of %d passed", passed_count, line_count)


def _text_line(source: str, candidate: str, verdict: Verdict) -> str:
    words = " ".join(verdict.warnings).split()  # A warning may quote a tab or a line break.
    return f"{verdict.score:.2f}\t{' '.join(words) or 'ok'}"


def _json_line(source: str, candidate: str, verdict: Verdict) -> str:
    return json_line({"source": source, "candidate": candidate, **verdict.to_dict()})


_FORMATS = {"text": _text_line, "jsonl": _json_line}

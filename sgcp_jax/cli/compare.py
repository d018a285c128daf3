"""Test whether two systems' scores differ by more than chance."""

import argparse
import json
from typing import TYPE_CHECKING

from sgcp_jax.cli import options, scoring
from sgcp_jax.cli.console import print_table
from sgcp_jax.evaluation.names import TITLES

if TYPE_CHECKING:
    from sgcp_jax.evaluation.significance import Comparison

_HEADER = ["Metric", "A [95%]", "B [95%]", "A - B [95%]", "p", "Variant"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp compare`."""
    parser.add_argument("a", metavar="OUTPUTS_A", help="a file with one output a line")
    parser.add_argument("b", metavar="OUTPUTS_B", help="another system's outputs for the same rows")
    scoring.add_arguments(parser)
    options.add_report_format(parser)


def run(args: argparse.Namespace) -> None:
    """Prints both systems' scores and their difference, with intervals and a p-value, for each metric."""
    from sgcp_jax.evaluation.significance import compare

    measures_a, measures_b = scoring.measure_systems(args, scoring.read_systems(args, [args.a, args.b]))
    comparisons = {key: compare(measures_a[key], measures_b[key], args.samples, args.seed) for key in measures_a}

    if args.format == "json":
        scoring.log_variants(measures_a)
        print(json.dumps({key: _as_json(comparison) for key, comparison in comparisons.items()}))
    else:
        rows = [[TITLES[key], *_cells(comparison), measures_a[key].variant] for key, comparison in comparisons.items()]
        print_table(_HEADER, rows)


def _as_json(comparison: "Comparison") -> dict[str, object]:
    return {
        "a": comparison.a._asdict(),
        "b": comparison.b._asdict(),
        "difference": comparison.difference._asdict(),
        "p_value": comparison.p_value,
    }


def _cells(comparison: "Comparison") -> list[str]:
    return [
        comparison.a.formatted(decimals=2),
        comparison.b.formatted(decimals=2),
        comparison.difference.formatted(decimals=2),
        f"{comparison.p_value:.2g}",
    ]

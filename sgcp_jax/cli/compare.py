"""Test whether two systems' scores differ by more than chance."""

import argparse
import json

from sgcp_jax.cli import options, scoring
from sgcp_jax.cli.console import print_table
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.names import TITLES

_MOST_SAMPLES = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="OUTPUTS_A", help="a file with one output a line")
    parser.add_argument("b", metavar="OUTPUTS_B", help="another system's outputs for the same rows")
    scoring.add_arguments(parser)
    parser.add_argument(
        "--samples", type=options.count, default=10_000, metavar="N", help="of each resampling (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for those samples (default: 0)")


def run(args: argparse.Namespace) -> None:
    from sgcp_jax.evaluation.significance import compare

    if args.samples > _MOST_SAMPLES:
        raise InputError(f"--samples is {args.samples}. It can be at most {_MOST_SAMPLES}.")
    first, second = scoring.measure_files(args, [args.a, args.b])
    results = {key: compare(first[key], second[key], args.samples, args.seed % 2**64) for key in first}
    if args.format == "json":
        report = {
            key: {"a": a._asdict(), "b": b._asdict(), "difference": difference._asdict(), "p_value": p_value}
            for key, (a, b, difference, p_value) in results.items()
        }
        print(json.dumps(report))
        return
    rows = [
        [
            TITLES[key],
            *("{:.2f} [{:.2f}, {:.2f}]".format(*part) for part in found[:3]),
            f"{found.p_value:.2g}",
            first[key].variant,
        ]
        for key, found in results.items()
    ]
    print_table(["Metric", "A [95%]", "B [95%]", "A - B [95%]", "p", "Variant"], rows)

"""Score a system's outputs as the published tables do."""

import argparse
import json

from sgcp_jax.cli import scoring
from sgcp_jax.cli.console import print_table
from sgcp_jax.evaluation.names import TITLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp evaluate`."""
    parser.add_argument(
        "outputs",
        metavar="OUTPUTS",
        help="a file with one output a line, or JSON Lines from `sgcp paraphrase`; - is standard input",
    )
    scoring.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    """Prints each metric's score."""
    [measures] = scoring.measure_files(args, [args.outputs])
    if args.format == "json":
        print(json.dumps({key: measure.score for key, measure in measures.items()}))
    else:
        rows = [[TITLES[key], f"{measure.score:.2f}", measure.variant] for key, measure in measures.items()]
        print_table(["Metric", "Score", "Variant"], rows)

"""Read filled rating sheets into each system's mean and the judges' agreement."""

import argparse
import json

from sgcp_jax.cli import options
from sgcp_jax.cli.console import print_table
from sgcp_jax.text.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp ratings`."""
    parser.add_argument("study", type=user_path, metavar="DIR", help="the folder from `sgcp rating-sheet`")
    parser.add_argument("sheets", nargs="+", metavar="SHEET", help="each judge's filled copy, as CSV or TSV")
    options.add_report_format(parser)


def run(args: argparse.Namespace) -> None:
    """Prints each system's mean rating, and how well the judges agree."""
    from sgcp_jax.evaluation.ratings import summarize

    summary = summarize(args.study, args.sheets)
    if args.format == "json":
        print(json.dumps(summary._asdict()))
        return
    rows = [[system, _formatted(mean), str(summary.ratings[system])] for system, mean in summary.means.items()]
    print_table(["System", "Mean", "Ratings"], rows)
    print(f"\nKrippendorff's alpha (interval): {_formatted(summary.alpha)}")
    print(f"Share of pairs of ratings that are equal: {_formatted(summary.exact_agreement)}")


def _formatted(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"

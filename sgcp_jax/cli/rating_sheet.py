"""Write a blind, shuffled sheet on which people rate how well outputs keep their sources' meaning."""

import argparse
import logging

from sgcp_jax.cli import options
from sgcp_jax.text.files import user_path

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp rating-sheet`."""
    parser.add_argument("outputs", nargs="+", metavar="OUTPUTS", help="a file for each system")
    parser.add_argument("--sources", required=True, metavar="FILE", help="line-aligned with the outputs")
    parser.add_argument(
        "--out", required=True, type=user_path, metavar="DIR", help="a new folder for the sheet and its key"
    )
    parser.add_argument("--items", type=options.count, default=100, metavar="N", help="sources to draw (default: 100)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for the draw and the order (default: 0)")


def run(args: argparse.Namespace) -> None:
    """Writes the sheet and its key."""
    from sgcp_jax.evaluation.ratings import FORMAT, SHEET, write_sheet
    from sgcp_jax.evaluation.roles import as_outputs, as_sources
    from sgcp_jax.evaluation.rows import read_columns

    columns = read_columns([args.sources, *args.outputs])
    systems = [as_outputs(columns[path], has_tabbed_sentences=False) for path in dict.fromkeys(args.outputs)]
    sources = as_sources(columns[args.sources])
    output_count = write_sheet(args.out, systems, sources, args.items, args.seed)
    message = "wrote %s, with %d outputs to rate. Give each judge a copy, and keep %s from them."
    _log.info(message, args.out / SHEET, output_count, FORMAT.manifest)

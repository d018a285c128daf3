"""Score one or more systems' outputs as the published tables do."""

import argparse
import json

from sgcp_jax.cli import scoring
from sgcp_jax.cli.console import print_table
from sgcp_jax.cli.score_tables import PRINTERS
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.names import TITLES

_FORMATS_BY_METRIC = ("table", "json")  # In these, a single system is listed metric by metric.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp evaluate`."""
    parser.add_argument(
        "outputs",
        nargs="+",
        metavar="OUTPUTS",
        help="for each system, a file with one output a line, or JSON Lines from `sgcp paraphrase`; - is standard "
        "input. The others are tested against the first",
    )
    parser.add_argument(
        "--name",
        action="append",
        metavar="NAME",
        help="of a system in the table; after all the files, give it once for each, in order",
    )
    scoring.add_arguments(parser)
    parser.add_argument("--format", choices=list(PRINTERS), default="table", help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    """Prints each system's score by each metric."""
    if len(args.outputs) == 1 and args.format in _FORMATS_BY_METRIC and args.name is None:
        _print_by_metric(args)
    else:
        _print_by_system(args)


def _print_by_metric(args: argparse.Namespace) -> None:
    [measures] = scoring.measure_systems(args, scoring.read_systems(args, args.outputs))
    if args.format == "json":
        scoring.log_variants(measures)
        print(json.dumps({key: measure.score for key, measure in measures.items()}))
    else:
        rows = [[TITLES[key], f"{measure.score:.2f}", measure.variant] for key, measure in measures.items()]
        print_table(["Metric", "Score", "Variant"], rows)


def _print_by_system(args: argparse.Namespace) -> None:
    from sgcp_jax.evaluation.table import LEAST_SAMPLES, SOURCE_COPIED, make_table, names_of

    names = [name.strip() for name in args.name] if args.name else names_of(args.outputs)
    if not all(names):
        raise InputError("a --name is blank. Give each file a name.")
    if len(names) != len(args.outputs):
        raise InputError(f"{len(args.outputs)} files of outputs but {len(names)} of --name. Give one for each file.")
    if len({*names, SOURCE_COPIED}) <= len(names):
        raise InputError(
            f"two rows would have the same name. Give each file its own --name, and not {SOURCE_COPIED!r}."
        )
    if args.samples < LEAST_SAMPLES:
        raise InputError(f"--samples is {args.samples}. No difference is significant with fewer than {LEAST_SAMPLES}.")

    baseline = names[0]
    systems = dict(zip(names, scoring.read_systems(args, args.outputs), strict=True))
    rows = systems[baseline]
    if args.sources:
        systems = {SOURCE_COPIED: [row._replace(output=row.source) for row in rows], **systems}
    measures = dict(zip(systems, scoring.measure_systems(args, list(systems.values())), strict=True))
    PRINTERS[args.format](make_table(measures, baseline, rows, args.samples, args.seed))

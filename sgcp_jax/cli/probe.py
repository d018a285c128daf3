"""Test your own classifier: find rewrites that mean the same, and yet change its label."""

import argparse
import json
import logging
import math
import sys
from collections.abc import Iterator

from sgcp_jax.cli import controls, options, rewriting
from sgcp_jax.cli.console import print_table
from sgcp_jax.errors import InputError
from sgcp_jax.probing import defaults
from sgcp_jax.probing.report import Report, why_untested
from sgcp_jax.text.files import user_path

_log = logging.getLogger(__name__)
_DEFAULT_TIMEOUT = 120.0
_MOST_CASES_SHOWN = 10
_TOO_MANY_FLIPS = 1  # An exit status.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp probe`."""
    parser.add_argument("table", metavar="TABLE")
    parser.add_argument(
        "--column", metavar="C", help="the text to rewrite: a name or a number from 1; Rasa's YAML needs none"
    )
    predictor = parser.add_mutually_exclusive_group(required=True)
    predictor.add_argument(
        "--predict",
        type=_function_name,
        metavar="MODULE:FUNCTION",
        help="a function from a list of texts to a list of labels; MODULE may be in this folder, or a file.py",
    )
    predictor.add_argument(
        "--command",
        dest="shell_command",  # `command` holds the name of the subcommand.
        metavar="CMD",
        help="a shell command that reads one text a line and prints one label a line; it is run once for each batch",
    )
    parser.add_argument(
        "--label-column", metavar="C", help="the right labels; rows that are already wrong are set apart"
    )
    options.add_header(parser)
    parser.add_argument(
        "--fail-above", type=_rate, metavar="RATE", help="exit with 1 if the flip rate is higher, such as 0.05 or 5%%"
    )
    parser.add_argument(
        "--out", metavar="FILE", help="a new .html page, or the flips as .csv, .tsv, .jsonl, .json, .parquet or .xlsx"
    )
    options.add_report_format(parser)
    parser.add_argument(
        "--batch-size",
        type=options.count,
        default=defaults.BATCH_SIZE,
        metavar="N",
        help="the most texts in one call of the predictor (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=_DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="for importing the predictor, and for each call (default: %(default)g)",
    )
    count_flag = {"default": defaults.REWRITES, "help": "the most rewrites of each text (default: %(default)s)"}
    rewriting.add_arguments(parser, n=count_flag)


def run(args: argparse.Namespace) -> int | None:
    """Probes the predictor, reports, and returns the status for too many flips if there are."""
    from sgcp_jax.probing.api import checked_options, numbered_rows
    from sgcp_jax.probing.child import ChildPredictor
    from sgcp_jax.probing.output import check_writable, write_report
    from sgcp_jax.probing.predictions import Predictions
    from sgcp_jax.probing.study import Study
    from sgcp_jax.probing.table import read_columns

    rewriting_options = checked_options(rewriting.settings(args))
    out = None if args.out is None else user_path(args.out)
    if out:
        check_writable(out)
    texts, labels = read_columns(args.table, args.column, args.label_column, args.header)
    rows = numbered_rows(texts, labels, origin=args.table)

    if args.predict is None:
        predictor = ChildPredictor("command", args.shell_command, args.timeout)
    else:
        predictor = ChildPredictor("function", args.predict, args.timeout)
    with predictor:
        options.start_alone(len(rows))
        with rewriting.load(args, args.model, args.judge) as model:
            predictions = Predictions(predictor, args.batch_size, job=(predictor.identity(), texts))
            report = Study(rows, predictions, model, rewriting_options).run()
    if out:
        write_report(report, out)
        _log.info("wrote %s", out)
    predictions.forget()

    if args.format == "json":
        print(json.dumps(report.to_dict()))
    else:
        _print_report(report, has_labels=labels is not None)
    sys.stdout.flush()  # In a CI's log, the verdict should follow the report.
    return _status(report, args.fail_above)


def _print_report(report: Report, has_labels: bool) -> None:
    wrong = f", {len(report.already_wrong)} already wrong" if has_labels else ""
    print(f"{report.rows} rows: {report.tested} tested, {report.without_rewrite} without a sure rewrite{wrong}")
    if report.tested == 0:
        return
    print()
    figures = [("all", report), *report.by_shape.items()]
    cells = [[shape, str(flips.tested), str(flips.flipped), flips.formatted()] for shape, flips in figures]
    print_table(["Shape", "Tested", "Flipped", "Flip rate [95% interval]"], cells)
    for line in _case_lines(report):
        print(controls.on_one_line(line))


def _case_lines(report: Report) -> Iterator[str]:
    for case in report.cases[:_MOST_CASES_SHOWN]:
        width = max(len(str(case.before)), len(str(case.after)))
        yield ""
        yield f"Row {case.row}, {case.shape}, score {case.score:.2f}"
        yield f"  {case.before!s:{width}}  {case.source}"
        yield f"  {case.after!s:{width}}  {case.paraphrase}"
    if len(report.cases) > _MOST_CASES_SHOWN:
        yield ""
        yield f"These are the surest {_MOST_CASES_SHOWN} of {len(report.cases)} flips. --out FILE writes them all."


def _status(report: Report, most_rate: float | None) -> int | None:
    if report.flip_rate is None:
        if most_rate is not None:
            raise InputError(why_untested(report))
        _log.warning("%s", why_untested(report))
    elif most_rate is not None and report.flip_rate > most_rate:
        _log.error("%d of %d tested rows flipped, which is above %g%%.", report.flipped, report.tested, 100 * most_rate)
        return _TOO_MANY_FLIPS
    return None


def _function_name(text: str) -> str:
    place, _, attributes = text.rpartition(":")
    if not (place and all(attribute.isidentifier() for attribute in attributes.split("."))):
        raise argparse.ArgumentTypeError(f"{text!r} is not MODULE:FUNCTION, such as app:predict or src/app.py:predict")
    return text


def _rate(text: str) -> float:
    rate = _number(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if not 0 <= rate <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share from 0 to 1, such as 0.05, or one such as 5%")
    return rate


def _seconds(text: str) -> float:
    if not _number(text) > 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")
    return float(text)


def _number(text: str) -> float:
    """Returns NaN, which lies in no range, for a text that is no number."""
    try:
        return float(text)
    except ValueError:
        return math.nan

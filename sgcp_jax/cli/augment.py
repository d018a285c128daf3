"""Add paraphrases to a CSV, TSV or JSON Lines file. The same command goes on after an interruption."""

import argparse
import logging

from sgcp_jax.cli import options, rewriting

_log = logging.getLogger(__name__)
# The message for each of the counts that `augment` returns, shown if that count is not zero.
_COUNT_MESSAGES = {
    "warned": "left out %d paraphrases that carry a warning",
    "other_class": "left out %d paraphrases that equal a row of another class",
    "unchanged": "left out %d outputs that equal their source",
    "without_paraphrase": "%d rows got no paraphrase",
    "unreadable": "%d rows could not be read, and are copied as they were",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp augment`."""
    parser.add_argument("table", metavar="TABLE")
    parser.add_argument("--column", required=True, metavar="C", help="the text to rewrite: a name or a number from 1")
    parser.add_argument("--out", required=True, metavar="FILE", help="a new file, of the same kind as TABLE")
    parser.add_argument(
        "--keep-column", action="append", default=[], metavar="C", help="phrases to keep in its row; may be repeated"
    )
    parser.add_argument("--label-column", metavar="C", help="drop an output that equals a row of another class")
    rewriting.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    """Writes the augmented table, and reports what was added and what was left out."""
    settings = rewriting.settings(args)

    from sgcp_jax import augment

    options.start_alone(options.LEAST_BULK)
    with rewriting.load(args, args.model, args.judge) as model:
        counts = augment(
            args.table,
            out=args.out,
            column=args.column,
            keep_column=args.keep_column,
            label_column=args.label_column,
            model=model,
            **settings,
        )
    _log.info("wrote %s: %d rows, and %d paraphrases of them", args.out, counts["rows"], counts["added"])
    for key, message in _COUNT_MESSAGES.items():
        if counts[key] > 0:
            _log.info(message, counts[key])

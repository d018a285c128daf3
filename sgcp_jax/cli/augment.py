"""Add paraphrases to a table or to Rasa's training data. The same command goes on after an interruption."""

import argparse
import functools
import logging

from sgcp_jax.cli import console, options, rewriting
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser.pool import Workers
from sgcp_jax.runtime import memory

_log = logging.getLogger(__name__)
# The message for each of the counts that `augment` returns, shown if that count is not zero.
_COUNT_MESSAGES = {
    "warned": "left out %d paraphrases that carry a warning",
    "other_class": "left out %d paraphrases that equal a row of another class",
    "unchanged": "left out %d outputs that differ too little from their source or from another row",
    "lost_span": "left out %d paraphrases that lose a span or a tagged word",
    "without_paraphrase": "%d rows got no paraphrase",
    "unreadable": "%d rows could not be read, and are copied as they were",
}
_REPEATED_COLUMNS = {
    "--keep-column": "phrases to keep in its row",
    "--spans-column": "offsets into the text, which follow their words",
    "--tags-column": "tags, one for each token of the text, which follow their words",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp augment`."""
    parser.add_argument(
        "table",
        metavar="TABLE",
        help="CSV, TSV, JSON Lines, a JSON array or Rasa's YAML, any of those under gzip, Parquet or xlsx",
    )
    parser.add_argument(
        "--column", metavar="C", help="the text to rewrite: a name or a number from 1; Rasa's YAML needs none"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="a new file, in the format that its suffix names")
    options.add_header(parser)
    for flag, about in _REPEATED_COLUMNS.items():
        parser.add_argument(flag, action="append", default=[], metavar="C", help=f"{about}; may be repeated")
    parser.add_argument("--label-column", metavar="C", help="drop an output that equals a row of another class")
    parser.add_argument("--score-column", metavar="NAME", help="add a column with each new row's score")
    parser.add_argument("--shape-column", metavar="NAME", help="add a column with each new row's template")
    parser.add_argument(
        "--workers",
        type=options.count,
        default=1,
        metavar="N",
        help="share a long table among N processes, at most one a core, each with a copy of the model (default: 1)",
    )
    rewriting.add_arguments(parser, varied=None)  # Its rows always are.


def run(args: argparse.Namespace) -> None:
    """Writes the augmented table, and reports what was added and what was left out."""
    settings = rewriting.settings(args)

    from sgcp_jax.augmentation.api import Request, augment_file
    from sgcp_jax.augmentation.rows import ColumnNames

    options.start_alone(options.LEAST_BULK)
    columns = ColumnNames(
        text=args.column,
        keep=args.keep_column,
        label=args.label_column,
        spans=args.spans_column,
        tags=args.tags_column,
        score=args.score_column,
        shape=args.shape_column,
    )
    keep = settings.pop("keep")
    open_model = functools.partial(rewriting.load, args, args.model, args.judge)
    request = Request(columns, args.header, keep, settings, open_model, _workers(args.workers))
    counts = augment_file(args.table, args.out, request)
    _log.info("wrote %s: %d rows, and %d paraphrases of them", args.out, counts["rows"], counts["added"])
    for key, message in _COUNT_MESSAGES.items():
        if counts.get(key, 0) > 0:
            _log.info(message, counts[key])


def _workers(wanted: int) -> Workers | None:
    """Returns the workers to start, or None if this process is to do the work."""
    import jax

    from sgcp_jax.runtime import devices

    if wanted > 1 and jax.default_backend() == "tpu":
        raise InputError("only one process can hold a TPU. Leave --workers out.")
    processes = min(wanted, devices.core_count())
    return Workers(processes, _set_up_worker) if processes > 1 else None


def _set_up_worker() -> None:
    """Readies a worker's process as the command's own is readied. That one gives any warnings about the set-up."""
    logging.disable(logging.WARNING)
    memory.spare_the_collector()
    console.tune_process()
    options.start_alone(options.LEAST_BULK)

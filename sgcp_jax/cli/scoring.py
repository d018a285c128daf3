"""What `evaluate` and `compare` share."""

import argparse
import logging
from typing import TYPE_CHECKING

from sgcp_jax.cli import options
from sgcp_jax.evaluation.names import TED_VARIANTS, TITLES
from sgcp_jax.evaluation.rows import read_columns, read_rows

if TYPE_CHECKING:
    from sgcp_jax.evaluation.metrics import Measure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--references", required=True, nargs="+", action="extend", metavar="FILE", help="line-aligned")
    parser.add_argument("--sources", metavar="FILE", help="for self-BLEU, iBLEU and PDS")
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--exemplars", metavar="FILE", help="sentences, for TED-E and TMA")
    shape.add_argument("--templates", metavar="FILE", help="trees in their place, compared as far down as they go")
    parser.add_argument("--height", type=options.count, metavar="H", help="compare only this many of their levels")
    parser.add_argument(
        "--metrics",
        type=lambda text: text.split(","),
        metavar="A,B,...",
        help=f"of {', '.join(TITLES)}, or the groups rouge and ted (default: all that can be computed)",
    )
    parser.add_argument("--ted", choices=TED_VARIANTS, default="published", help="its variant (default: %(default)s)")
    parser.add_argument("--classifier", metavar="DIR", help="an exported paraphrase classifier, for PDS")
    options.add_report_format(parser)


def measure_files(args: argparse.Namespace, outputs: list[str]) -> list[dict[str, "Measure"]]:
    from sgcp_jax.evaluation.metrics import measure

    optional = {name: path for name in ("sources", "exemplars", "templates") if (path := vars(args)[name]) is not None}
    columns = read_columns([*outputs, *args.references, *optional.values()])
    systems, references = ([columns[path] for path in paths] for paths in (outputs, args.references))
    rows = read_rows(systems, references, **{name: columns[path] for name, path in optional.items()}, exact=False)
    if args.classifier:
        from sgcp_jax.runtime.cache import keep_compilations

        keep_compilations()
    measures = measure(rows, args.metrics, args.classifier, args.ted, args.height)
    if args.format == "json":  # Its keys are the metrics alone.
        for key, found in measures[0].items():
            logging.getLogger(__name__).info("%s: %s", key, found.variant)
    return measures

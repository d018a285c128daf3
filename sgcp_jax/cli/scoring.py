"""What `evaluate` and `compare` share."""

import argparse
import logging
from typing import TYPE_CHECKING

from sgcp_jax.cli import options
from sgcp_jax.errors import InputError
from sgcp_jax.evaluation.names import TED_VARIANTS, TITLES
from sgcp_jax.evaluation.roles import as_outputs, as_sources, as_templates
from sgcp_jax.evaluation.rows import Row, read_columns, read_rows
from sgcp_jax.syntax.brackets import MAX_DEPTH
from sgcp_jax.text.arguments import check_count

if TYPE_CHECKING:
    from sgcp_jax.evaluation.metrics import Measure

_log = logging.getLogger(__name__)
_MOST_SAMPLES = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say what outputs are scored against, by which metrics, and how chance is tested."""
    parser.add_argument(
        "--references",
        required=True,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="line-aligned; tabs part several references on one line",
    )
    parser.add_argument("--sources", metavar="FILE", help="for self-BLEU, iBLEU, PDS and the pass rate")
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--exemplars", metavar="FILE", help="sentences, for TED-E and TMA")
    shape.add_argument(
        "--templates",
        metavar="FILE",
        help="trees or their names in place of exemplars, compared as far down as they go",
    )
    parser.add_argument("--height", type=options.count, metavar="H", help="compare only this many of their levels")
    parser.add_argument(
        "--metrics",
        type=lambda text: text.split(","),
        metavar="A,B,...",
        help=f"of {', '.join(TITLES)}, or the groups rouge and ted (default: all that can be computed)",
    )
    parser.add_argument("--ted", choices=TED_VARIANTS, default="published", help="its variant (default: %(default)s)")
    parser.add_argument(
        "--zss", action="store_true", help="compute TED with the zss library, to check the faster default"
    )
    parser.add_argument("--classifier", metavar="DIR", help="an exported paraphrase classifier, for PDS")
    parser.add_argument("--judge", metavar="J", help="small, large, rules or an exported judge, for the pass rate")
    parser.add_argument(
        "--samples", type=options.count, default=10_000, metavar="N", help="of each resampling (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="for those samples (default: 0)")


def read_systems(args: argparse.Namespace, outputs: list[str]) -> list[list[Row]]:
    """Checks the options, and returns the rows of each file in `outputs`."""
    if args.height is not None:
        check_count("height", args.height, MAX_DEPTH)
    if args.samples > _MOST_SAMPLES:
        raise InputError(f"--samples is {args.samples}. It can be at most {_MOST_SAMPLES}.")
    paths = [*outputs, *args.references, args.sources, args.exemplars, args.templates]
    columns = read_columns(path for path in paths if path is not None)
    systems = [as_outputs(columns[path]) for path in outputs]
    return read_rows(
        systems=systems,
        references=[as_outputs(columns[path]) for path in args.references],
        sources=as_sources(columns[args.sources]) if args.sources else None,
        exemplars=as_outputs(columns[args.exemplars], has_tabbed_sentences=False) if args.exemplars else None,
        templates=as_templates(columns[args.templates], len(systems[0].lines)) if args.templates else None,
    )


def measure_systems(args: argparse.Namespace, systems: list[list[Row]]) -> list[dict[str, "Measure"]]:
    """Returns the measures of each system, as the options ask for them."""
    from sgcp_jax.evaluation.metrics import measure

    if args.classifier or args.judge:
        from sgcp_jax.runtime.cache import keep_compilations

        keep_compilations()
    return measure(systems, args.metrics, args.classifier, args.ted, args.height, args.judge, args.zss)


def log_variants(measures: dict[str, "Measure"]) -> None:
    """Puts the variants among the messages, for JSON whose keys are the metrics alone."""
    for key, measure in measures.items():
        _log.info("%s: %s", key, measure.variant)

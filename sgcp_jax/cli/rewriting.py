"""The options of the commands that load a paraphraser."""

import argparse
import importlib
import sys
from typing import TYPE_CHECKING, Any

from sgcp_jax.cli import options
from sgcp_jax.errors import InputError
from sgcp_jax.parsers import DEFAULT_PARSE_GENERATOR
from sgcp_jax.syntax.named import read_template

if TYPE_CHECKING:
    from sgcp_jax import Paraphraser

_SETTINGS = ("like", "template", "height", "select", "n", "beam", "keep", "min_score", "seed", "tokenized")


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="M",
        help="sgcp (the default) or amrpg, which are built in; a folder from `sgcp export`; or a Hugging Face id",
    )
    add_parsers(parser)


def add_parsers(parser: argparse.ArgumentParser) -> None:
    options.add_parser_name(parser)
    options.add_amr_parser_name(parser)
    parser.add_argument(
        "--parse-generator",
        default=DEFAULT_PARSE_GENERATOR,
        metavar="DIR",
        help="an exported one, which expands templates for an AMRPG model (default: the built-in one)",
    )


def load(args: argparse.Namespace, model: str | None) -> "Paraphraser":
    from sgcp_jax import Paraphraser

    return Paraphraser.load(model, parser=args.parser, amr_parser=args.amr_parser, parse_generator=args.parse_generator)


def add_arguments(parser: argparse.ArgumentParser) -> Any:
    """Returns the group of options that give the shape, of which at most one may be used."""
    add_model(parser)
    parser.add_argument("--height", type=options.count, metavar="H", help="levels below ROOT to follow (default: all)")
    parser.add_argument(
        "--select",
        choices=["full", "rouge", "exact"],
        help="full is SGCP-F (the default; left unset, looser cuts of --like are tried too); rouge is SGCP-R, the "
        "closest to the source of five heights; exact keeps closest to a whole parse",
    )
    parser.add_argument("-n", type=options.count, default=1, help="the most paraphrases for each text (default: 1)")
    parser.add_argument("--beam", type=options.count, metavar="K", help="beam width; 1 is greedy")
    parser.add_argument("--keep", action="append", default=[], metavar="PHRASE", help="copy it whole; may be repeated")
    parser.add_argument("--min-score", type=float, default=0.0, metavar="X", help="reject lower scores; from 0 to 1")
    parser.add_argument(
        "--seed", type=int, metavar="S", help="draw the templates to try, and AMRPG's words (default: the likeliest)"
    )
    shape = parser.add_mutually_exclusive_group()
    shape.add_argument("--like", metavar="SENTENCE", help="a sentence of the shape wanted")
    shape.add_argument(
        "--template", metavar="TREE", help="such as '(S (NP) (VP) (.))', or a name from `sgcp templates`"
    )
    return shape


def settings(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `Paraphraser.paraphrase_batch`."""
    if args.template is not None:
        try:
            read_template(args.template)  # A slip here should not wait for the model to load.
        except InputError as error:
            raise InputError(f"--template: {error}") from None
    return {name: getattr(args, name) for name in _SETTINGS}


def import_nltk_lightly() -> None:
    """Most of NLTK's import goes on packages that it can do without, as can these commands."""
    hidden = [name for name in ("scipy.stats", "scipy.sparse", "sklearn") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        importlib.import_module("nltk")
    finally:
        for name in hidden:
            del sys.modules[name]

"""Options that several subcommands share."""

import argparse
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.parsers import DEFAULT_PARSER
from sgcp_jax.text.files import STDIN, Lines, TextFile


class Sentences(NamedTuple):
    origin: str  # Where they came from, for messages.
    texts: Lines


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def add_tokenized(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tokenized", action="store_true", help="the text is already split on spaces")


def add_parser_name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--parser",
        default=DEFAULT_PARSER,
        metavar="NAME",
        help="the constituency parser (default: %(default)s)",
    )


def add_sentences(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="*", metavar="TEXT", help="a sentence, in quotes")
    parser.add_argument("--input", metavar="FILE", help="a file with one sentence a line; - is standard input")
    add_tokenized(parser)


def read_sentences(args: argparse.Namespace) -> Sentences:
    if bool(args.text) == (args.input is not None):
        raise InputError("give either sentences as arguments or --input FILE (- for standard input).")
    if args.text:
        return Sentences("the arguments", args.text)
    return Sentences("standard input" if args.input == STDIN else args.input, TextFile(args.input))

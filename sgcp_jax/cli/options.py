"""Options that several subcommands share."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.parsers import DEFAULT_PARSER
from sgcp_jax.text.files import STDIN, read_lines


class Lines(NamedTuple):
    origin: str  # Where they came from, for messages.
    texts: list[str]


def whole_number(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return convert


def user_path(text: str) -> Path:
    """A shell leaves the `~` of `--out=~/data` as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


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


def read_sentences(args: argparse.Namespace) -> Lines:
    if bool(args.text) == (args.input is not None):
        raise InputError("give either sentences as arguments or --input FILE (- for standard input).")
    if args.text:
        return Lines("the arguments", args.text)
    return Lines("standard input" if args.input == STDIN else args.input, read_lines(args.input))

"""The `sgcp` command. A subcommand imports its work inside `run`, so that `--help` is quick."""

import argparse
from collections.abc import Sequence

from sgcp_jax import __version__
from sgcp_jax.cli import (
    augment,
    check,
    compare,
    evaluate,
    export,
    install_corenlp,
    paraphrase,
    parse,
    playground,
    prepare,
    probe,
    rating_sheet,
    ratings,
    robustness,
    templates,
)
from sgcp_jax.cli.console import ArgumentParser, run_command

# Each module has `add_arguments` and `run`, and its docstring is its help.
_SUBCOMMANDS = {
    "paraphrase": paraphrase,
    "augment": augment,
    "probe": probe,
    "check": check,
    "templates": templates,
    "playground": playground,
    "prepare": prepare,
    "export": export,
    "evaluate": evaluate,
    "compare": compare,
    "rating-sheet": rating_sheet,
    "ratings": ratings,
    "robustness": robustness,
    "parse": parse,
    "install-corenlp": install_corenlp,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the subcommand that `argv` names, and returns its exit status."""
    args = _argument_parser().parse_args(argv)
    subcommand = _SUBCOMMANDS[args.command]
    return run_command(lambda: subcommand.run(args), is_quiet=args.quiet)


def _argument_parser() -> argparse.ArgumentParser:
    parser = ArgumentParser(
        prog="sgcp",
        description="Syntactically controlled paraphrasing.",
        epilog="Training is `python -m sgcp_jax.train`.",
    )
    parser.add_argument("--version", action="version", version=f"sgcp-jax {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(subparser)
        subparser.add_argument("--quiet", action="store_true", help="show no progress, notes or warnings; only errors")
    return parser

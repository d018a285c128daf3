"""The `sgcp` command. A subcommand imports its work inside `run`, so that `--help` is quick."""

import argparse
from collections.abc import Sequence

from sgcp_jax.cli import (
    augment,
    compare,
    evaluate,
    export,
    install_corenlp,
    paraphrase,
    parse,
    playground,
    prepare,
    rating_sheet,
    ratings,
    robustness,
    templates,
)
from sgcp_jax.cli.console import run_command

_SUBCOMMANDS = {
    "paraphrase": paraphrase,
    "augment": augment,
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
    parser = argparse.ArgumentParser(
        prog="sgcp",
        description="Syntactically controlled paraphrasing.",
        epilog="Training is `python -m sgcp_jax.train`.",
    )
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _SUBCOMMANDS.items():
        module.add_arguments(
            subparsers.add_parser(name, help=module.__doc__, description=module.__doc__, allow_abbrev=False)
        )
    args = parser.parse_args(argv)
    return run_command(lambda: _SUBCOMMANDS[args.command].run(args))

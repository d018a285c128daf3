"""The command line that the recipes share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from sgcp_jax.cli.console import run_command


def run(recipe: Callable[..., None], description: str, *, has_strict: bool) -> None:
    """Calls `recipe` with the arguments `data` and `runs`, and `strict` if it has that, and exits with its status."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the corpora, laid out as docs/corpora.md says")
    arguments.add_argument("runs", type=Path)
    if has_strict:
        arguments.add_argument(
            "--strict",
            action="store_true",
            help="leave out every held-out sentence, as a new model needs (default: the shipped models' data)",
        )
    args = arguments.parse_args()
    sys.exit(run_command(lambda: recipe(**vars(args))))

"""List the templates and rewrites that have names."""

import argparse

from sgcp_jax.cli.console import print_table
from sgcp_jax.syntax.named import NAMED, REWRITES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds a hint to the help of `sgcp templates`, which takes no arguments."""
    parser.epilog = "Use one as in `sgcp paraphrase TEXT --template clause-first`."


def run(args: argparse.Namespace) -> None:
    """Prints each name with its template and an example."""
    rows = [[name, template.brackets, template.example] for name, template in NAMED.items()]
    rows += [[name, "by rule", example] for name, example in REWRITES.items()]
    print_table(["Name", "Template", "Example"], rows)

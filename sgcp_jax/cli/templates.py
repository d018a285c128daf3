"""List the templates that have names."""

import argparse

from sgcp_jax.cli.console import print_table
from sgcp_jax.syntax.named import NAMED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Use one as in `sgcp paraphrase TEXT --template clause-first`."


def run(args: argparse.Namespace) -> None:
    print_table(["Name", "Template", "Example"], [[name, *named] for name, named in NAMED.items()])

"""Fetch the Stanford CoreNLP parser with Maven into the user's cache, and print its folder."""

import argparse

from sgcp_jax.parsers.corenlp.install import install


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds nothing, since `sgcp install-corenlp` takes no arguments."""


def run(args: argparse.Namespace) -> None:
    """Installs CoreNLP unless it is there already, and prints its folder."""
    print(install())

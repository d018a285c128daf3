"""Fetch the Stanford CoreNLP parser with Maven into the user's cache, and print its folder."""

import argparse

from sgcp_jax.parsers.corenlp.install import install


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    print(install())

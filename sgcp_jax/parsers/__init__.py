"""Constituency parsers, behind one protocol."""

import os

from sgcp_jax.errors import InputError
from sgcp_jax.parsers.corenlp.process import CoreNLPProcess
from sgcp_jax.parsers.corenlp.server import CoreNLPServer
from sgcp_jax.parsers.protocol import Parser

DEFAULT_PARSER = "corenlp"


def open_parser(name: str = DEFAULT_PARSER) -> Parser:
    """The named parser. Nothing is looked for or started until it is given a sentence."""
    if name != "corenlp":
        raise InputError(f"there is no parser called {name!r}. Use corenlp.")
    url = os.environ.get("CORENLP_URL")
    return CoreNLPServer(url) if url else CoreNLPProcess()

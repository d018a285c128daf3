"""Constituency parsers, AMR parsers and the parse generator."""

import os

from sgcp_jax.contracts import Parser
from sgcp_jax.errors import InputError
from sgcp_jax.parsers.corenlp.process import CoreNLPProcess
from sgcp_jax.parsers.corenlp.server import CoreNLPServer
from sgcp_jax.text.files import user_path

DEFAULT_PARSER, DEFAULT_PARSE_GENERATOR = "chart", "parse-generator"


def open_parser(name: str | os.PathLike[str] = DEFAULT_PARSER) -> Parser:
    """The parser of that name, or in that exported folder. Nothing is read or started until it is needed."""
    if isinstance(name, os.PathLike):
        name = str(user_path(os.fspath(name)).absolute())
    if name == "corenlp":
        url = os.environ.get("CORENLP_URL")
        return CoreNLPServer(url) if url else CoreNLPProcess()
    if name != DEFAULT_PARSER and "/" not in name and not user_path(name).is_dir():
        raise InputError(f"there is no parser called {name!r}. Use chart, corenlp or the folder of an exported one.")
    from sgcp_jax.models.chart_parser.inference import ChartParser  # `sgcp --help` imports this package, but not JAX.

    return ChartParser(name)

"""AMR parsers, behind one protocol."""

import os

from sgcp_jax.contracts import GraphParser
from sgcp_jax.parsers.amrlib_parser import AmrlibParser, is_amrlib_model

DEFAULT_AMR_PARSER = "amr"


def open_amr_parser(name: str | os.PathLike[str] = DEFAULT_AMR_PARSER) -> GraphParser:
    """The shipped parser, an exported one or a model folder of amrlib's. Nothing is read until it is needed."""
    if name != DEFAULT_AMR_PARSER and is_amrlib_model(name):
        return AmrlibParser(name)
    from sgcp_jax.models.amr_parser.inference import (
        TransformerParser,  # `sgcp --help` imports this package, but not JAX.
    )

    return TransformerParser(name)

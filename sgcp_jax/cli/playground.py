"""Try the paraphraser in a browser, on this machine only."""

import argparse
import contextlib
import importlib.util

from sgcp_jax.cli import options, rewriting
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.paraphraser import Paraphraser

_PORT_LIMIT = 2**16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp playground`."""
    rewriting.add_model(parser)
    parser.add_argument("--port", type=options.count, default=7860, help="on 127.0.0.1 (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    """Loads the model, and serves the page until it is interrupted."""
    if importlib.util.find_spec("gradio") is None:
        raise InputError(
            "the playground needs Gradio. Install this package with its extra: pip install '.[playground]'"
        )
    if args.port >= _PORT_LIMIT:
        raise InputError(f"--port is {args.port}. It must be below {_PORT_LIMIT}.")

    from sgcp_jax.playground.page import serve

    options.start_alone(1)
    with contextlib.ExitStack() as stack:

        def load(model: str) -> Paraphraser:
            return stack.enter_context(rewriting.load(args, model, args.judge))

        serve(load, args.model or registry.DEFAULT_GENERATOR, args.port)

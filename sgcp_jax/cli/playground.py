"""Try the paraphraser in a browser, on this machine only."""

import argparse
import importlib.util

from sgcp_jax.cli import options, rewriting
from sgcp_jax.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    rewriting.add_model(parser)
    parser.add_argument("--port", type=options.count, default=7860, help="on 127.0.0.1 (default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    if importlib.util.find_spec("gradio") is None:
        raise InputError(
            "the playground needs Gradio. Install this package with its extra: pip install '.[playground]'"
        )
    if args.port >= 2**16:
        raise InputError(f"--port is {args.port}. It must be below {2**16}.")

    from sgcp_jax.playground import serve

    options.start_alone(1)
    with rewriting.load(args, args.model) as model:
        serve(model, args.port)

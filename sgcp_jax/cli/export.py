"""Write a training run's model as one folder that holds all that inference needs."""

import argparse

from sgcp_jax.runtime import interrupts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp export`."""
    parser.add_argument("workdir", metavar="WORKDIR", help="the --workdir of a training run")
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder; it may be gs://...")
    parser.add_argument(
        "--checkpoint",
        choices=["best", "latest"],
        default="best",
        help="best (the default) has the lowest validation loss",
    )
    parser.add_argument("--dtype", choices=["float32", "float16"], default="float32", help="of the stored weights")
    parser.add_argument("--stablehlo", action="store_true", help="add a decoder that runs without this package")


def run(args: argparse.Namespace) -> None:
    """Writes the folder of the model."""
    try:
        with interrupts.postponed():
            from sgcp_jax.training.export import export

        export(args.workdir, args.out, args.checkpoint, args.dtype, args.stablehlo)
    finally:
        interrupts.ignore_at_exit()

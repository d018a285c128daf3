"""Write a training run's model as one folder that holds all that inference needs."""

import argparse

from sgcp_jax.text.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workdir", type=user_path, metavar="WORKDIR", help="the --workdir of a training run")
    parser.add_argument("--out", required=True, type=user_path, metavar="DIR", help="a new folder")
    parser.add_argument(
        "--checkpoint",
        choices=["best", "latest"],
        default="best",
        help="best (the default) has the lowest validation loss",
    )
    parser.add_argument("--dtype", choices=["float32", "float16"], default="float32", help="of the stored weights")


def run(args: argparse.Namespace) -> None:
    from sgcp_jax.training.export import export

    export(args.workdir, args.out, args.checkpoint, args.dtype)

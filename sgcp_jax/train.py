"""Train a model. The same command goes on from the latest checkpoint of an interrupted run."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence

from sgcp_jax.cli import options
from sgcp_jax.cli.console import ArgumentParser, run_command
from sgcp_jax.models import registry
from sgcp_jax.text.files import user_path

_log = logging.getLogger("sgcp_jax")  # Run as a program, this module is called __main__.
_OVERRIDES = ("--config.", "--noconfig.")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command with the given arguments, or those of the process, and returns its exit status."""
    parser = ArgumentParser(
        prog="python -m sgcp_jax.train",
        description=__doc__,
        epilog="--config.KEY=VALUE changes one setting, as in --config.train.steps=2000.",
        allow_abbrev=False,
    )
    parser.add_argument("--workdir", required=True, metavar="DIR", help="for checkpoints and logs; it may be gs://...")
    parser.add_argument(
        "--data",
        nargs="+",
        metavar="DIR",
        help="from `sgcp prepare` (default: a demo corpus); for a classifier, tables; for a chart parser, parses",
    )
    parser.add_argument(
        "--config",
        type=user_path,
        metavar="NAME|FILE",
        help="a bundled config, such as qqp_pos, or a file like it (default: the demo's)",
    )
    parser.add_argument("--init-from", metavar="MODEL", help="an export, or a shipped model's name, to fine-tune")
    options.add_hosts(parser)
    args, overrides = parser.parse_known_args(argv)
    # argparse takes an unknown flag for a value if it holds a space, as --config.data.buckets="(12, 24)" does.
    while args.data and args.data[1:] and args.data[-1].startswith(_OVERRIDES):
        overrides.append(args.data.pop())
    for override in overrides:
        if override.startswith("--") and not override.startswith(_OVERRIDES):
            parser.error(f"unrecognized argument: {override}")
    return run_command(lambda: _run(args, overrides))


def _run(args: argparse.Namespace, overrides: list[str]) -> int:
    options.check_can_train("training")
    # These import JAX, which `--help` should not wait for.
    from sgcp_jax.runtime import devices, hosts
    from sgcp_jax.runtime.model_folder import read_model
    from sgcp_jax.training.loop import train
    from sgcp_jax.training.settings import inherit, read_config
    from sgcp_jax.training.work_folder import WorkFolder

    config = read_config(args.config, overrides)
    if "hidden_size" in config.model:  # Otherwise a pretrained encoder sets the width, and those are wide.
        devices.split_cpu_into_devices(config.model.hidden_size)
    options.start_job(args, preemptible=True)
    if args.data and args.config is None:
        _log.warning("no --config given: the default settings suit only the demo (see docs/training.md)")

    with WorkFolder(args.workdir) as work:
        with hosts.together():
            start = None
            if args.init_from is not None:
                start = read_model(args.init_from)
                inherit(config, start, overrides)
            task = registry.KINDS[config.kind].make_task(config, args.data or [], start)
        finished = train(task, config, work)
    return 0 if finished else 128 + signal.SIGTERM


if __name__ == "__main__":
    sys.exit(main())

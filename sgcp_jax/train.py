"""Train SGCP. The same command goes on from the latest checkpoint of an interrupted run."""

import argparse
import logging
import sys
from collections.abc import Sequence

from sgcp_jax.cli.console import run_command
from sgcp_jax.text.files import user_path


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m sgcp_jax.train",
        description=__doc__,
        epilog="--config.KEY=VALUE changes one setting, as in --config.train.steps=2000.",
        allow_abbrev=False,
    )
    parser.add_argument("--workdir", required=True, type=user_path, metavar="DIR", help="for checkpoints and logs")
    parser.add_argument("--data", type=user_path, metavar="DIR", help="from `sgcp prepare` (default: a demo corpus)")
    parser.add_argument(
        "--config", type=user_path, metavar="FILE", help="a file like those in configs/ (default: the demo's)"
    )
    parser.add_argument("--init-from", metavar="MODEL", help="an exported model to fine-tune")
    args, overrides = parser.parse_known_args(argv)
    for override in overrides:
        if override.startswith("--") and not override.startswith(("--config.", "--noconfig.")):
            parser.error(f"unrecognized argument: {override}")
    return run_command(lambda: _run(args, overrides))


def _run(args: argparse.Namespace, overrides: list[str]) -> None:
    from sgcp_jax.data.demo import DemoCorpus
    from sgcp_jax.data.prepared import PreparedData
    from sgcp_jax.runtime.devices import split_cpu_into_devices
    from sgcp_jax.training import checkpoints
    from sgcp_jax.training.loop import train
    from sgcp_jax.training.settings import read_config
    from sgcp_jax.training.sgcp import sgcp_task

    split_cpu_into_devices()
    config = read_config(args.config, overrides)
    if not checkpoints.FORMAT.holds(args.workdir):
        checkpoints.FORMAT.check_vacant(args.workdir)  # Before the data is read, which takes a while.
    log = logging.getLogger("sgcp_jax")
    if args.data is None:
        log.info("no --data given: training on the generated demo corpus")
    elif args.config is None:
        log.warning("no --config given: the default settings suit only the demo (see docs/training.md)")
    corpus = DemoCorpus() if args.data is None else PreparedData(args.data)
    train(sgcp_task(config, corpus, args.init_from), config, args.workdir)


if __name__ == "__main__":
    sys.exit(main())

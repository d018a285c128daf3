"""Train SGCP. The same command goes on from the latest checkpoint of an interrupted run."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence

from sgcp_jax.cli import options
from sgcp_jax.cli.console import run_command
from sgcp_jax.text.files import user_path


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m sgcp_jax.train",
        description=__doc__,
        epilog="--config.KEY=VALUE changes one setting, as in --config.train.steps=2000.",
        allow_abbrev=False,
    )
    parser.add_argument("--workdir", required=True, metavar="DIR", help="for checkpoints and logs; it may be gs://...")
    parser.add_argument("--data", metavar="DIR", help="from `sgcp prepare` (default: a demo corpus)")
    parser.add_argument(
        "--config", type=user_path, metavar="FILE", help="a file like those in configs/ (default: the demo's)"
    )
    parser.add_argument("--init-from", metavar="MODEL", help="an exported model to fine-tune")
    options.add_hosts(parser)
    args, overrides = parser.parse_known_args(argv)
    for override in overrides:
        if override.startswith("--") and not override.startswith(("--config.", "--noconfig.")):
            parser.error(f"unrecognized argument: {override}")
    return run_command(lambda: _run(args, overrides))


def _run(args: argparse.Namespace, overrides: list[str]) -> int:
    from sgcp_jax.data import prepared
    from sgcp_jax.data.demo import DemoCorpus
    from sgcp_jax.runtime import buckets, devices, hosts
    from sgcp_jax.training.loop import train
    from sgcp_jax.training.settings import read_config
    from sgcp_jax.training.sgcp import sgcp_task
    from sgcp_jax.training.work_folder import WorkFolder

    config = read_config(args.config, overrides)
    devices.split_cpu_into_devices(config.model.hidden_size)
    options.start_job(args, preemptible=True)
    log = logging.getLogger("sgcp_jax")
    with WorkFolder(args.workdir) as work:
        with hosts.together():
            if args.data is None:
                log.info("no --data given: training on the generated demo corpus")
                task = sgcp_task(config, DemoCorpus(), args.init_from)
            else:
                if args.config is None:
                    log.warning("no --config given: the default settings suit only the demo (see docs/training.md)")
                with buckets.reading(args.data, prepared.FORMAT) as folder:
                    task = sgcp_task(config, prepared.PreparedData(folder), args.init_from)
        finished = train(task, config, work)
    return 0 if finished else 128 + signal.SIGTERM


if __name__ == "__main__":
    sys.exit(main())

"""Train a model. The same command goes on from the latest checkpoint of an interrupted run."""

import argparse
import contextlib
import logging
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sgcp_jax.cli import options
from sgcp_jax.cli.console import run_command
from sgcp_jax.errors import InputError
from sgcp_jax.text.files import user_path

if TYPE_CHECKING:
    from sgcp_jax.training.task import Task

_OVERRIDES = ("--config.", "--noconfig.")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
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
        "--config", type=user_path, metavar="FILE", help="a file like those in configs/ (default: the demo's)"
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
    from sgcp_jax.runtime import devices, hosts
    from sgcp_jax.training.loop import train
    from sgcp_jax.training.settings import read_config
    from sgcp_jax.training.work_folder import WorkFolder

    config = read_config(args.config, overrides)
    if config.kind != "classifier":
        devices.split_cpu_into_devices(config.model.hidden_size)
    options.start_job(args, preemptible=True)
    with WorkFolder(args.workdir) as work:
        with hosts.together():
            task = {"sgcp": _sgcp, "classifier": _classifier, "parser": _parser}.get(config.kind, _seq2seq)(
                args, config
            )
        finished = train(task, config, work)
    return 0 if finished else 128 + signal.SIGTERM


def _sgcp(args: argparse.Namespace, config: Any) -> "Task":
    from sgcp_jax.data import prepared
    from sgcp_jax.data.demo import DemoCorpus
    from sgcp_jax.models.sgcp.task import sgcp_task
    from sgcp_jax.runtime import buckets

    log = logging.getLogger("sgcp_jax")
    if args.data is None:
        log.info("no --data given: training on the generated demo corpus")
        return sgcp_task(config, DemoCorpus(), args.init_from)
    if len(args.data) > 1:
        raise InputError(f"unexpected argument {args.data[1]!r}. SGCP trains on one folder from `sgcp prepare`.")
    if args.config is None:
        log.warning("no --config given: the default settings suit only the demo (see docs/training.md)")
    with buckets.reading(args.data[0], prepared.FORMAT) as folder:
        if (corpus := prepared.PreparedData(folder)).has_graphs:
            raise InputError(f"{args.data[0]} has single sentences, and SGCP needs pairs. Give an AMRPG --config.")
        return sgcp_task(config, corpus, args.init_from)


def _seq2seq(args: argparse.Namespace, config: Any) -> "Task":
    from sgcp_jax.data import prepared
    from sgcp_jax.nn.seq2seq.task import seq2seq_task
    from sgcp_jax.runtime import buckets

    if args.data is None:
        raise InputError("this model needs --data: one or more folders from `sgcp prepare`.")
    with contextlib.ExitStack() as stack:
        folders = [stack.enter_context(buckets.reading(location, prepared.FORMAT)) for location in args.data]
        return seq2seq_task(config, list(map(prepared.PreparedData, folders)), args.init_from)


def _classifier(args: argparse.Namespace, config: Any) -> "Task":
    from sgcp_jax.models.classifier.task import classifier_task

    if args.data is None:
        raise InputError("a classifier needs --data: one or more tables of pairs, labelled 1 and 0.")
    return classifier_task(config, args.data, args.init_from)


def _parser(args: argparse.Namespace, config: Any) -> "Task":
    from sgcp_jax.models.chart_parser.task import parser_task

    if args.data is None:
        raise InputError("a parser needs --data: one or more files of parses, one a line.")
    return parser_task(config, args.data, args.init_from)


if __name__ == "__main__":
    sys.exit(main())

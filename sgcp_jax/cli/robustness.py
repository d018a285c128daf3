"""Measure whether training on paraphrases makes a classifier harder to fool with another model's paraphrases."""

import argparse
import contextlib
import json
from typing import TYPE_CHECKING

from sgcp_jax.cli import options, rewriting
from sgcp_jax.cli.console import print_table
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.syntax.named import NAMED
from sgcp_jax.text.files import user_path

if TYPE_CHECKING:
    from sgcp_jax.robustness.study import Finding

_HEADER = ["Test", "Classifier", "Rows", "Accuracy", "Broken", "Broken, unwarned", "Accuracy - plain", "Broken - plain"]

# With it the models work alone, as in the paper, and an earlier study finds the classifiers that it has trained.
_JUDGE = "rules"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the arguments of `sgcp robustness`."""
    _add_data(parser)
    _add_paraphrasers(parser)
    _add_classifier(parser)
    rewriting.add_parsers(parser)
    options.add_tokenized(parser)
    options.add_report_format(parser)


def _add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help="labelled rows to train on, in any format of table")
    parser.add_argument(
        "--test", required=True, action="append", metavar="TABLE", help="rows to score and attack; may be repeated"
    )
    parser.add_argument("--column", required=True, metavar="C", help="the text to rewrite: a name or a number from 1")
    parser.add_argument("--pair-column", metavar="C", help="a second text, which stays as it is")
    parser.add_argument("--label-column", default="label", metavar="C", help="(default: %(default)s)")
    options.add_header(parser)
    parser.add_argument(
        "--workdir", required=True, type=user_path, metavar="DIR", help="for the classifiers; the same command resumes"
    )


def _add_paraphrasers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--augment-with",
        action="append",
        metavar="M",
        help=f"a paraphraser; may be repeated (default: {registry.DEFAULT_AUGMENTER})",
    )
    parser.add_argument(
        "--attack-with",
        default=registry.DEFAULT_GENERATOR,
        metavar="M",
        help="another paraphraser (default: %(default)s)",
    )
    parser.add_argument(
        "--attack-templates",
        type=options.count,
        default=5,
        metavar="N",
        help="the first of `sgcp templates` (default: %(default)s)",
    )
    parser.add_argument(
        "--judge",
        metavar="J",
        help="large, small or an exported judge, whose warnings decide the unwarned rate (default: the rules')",
    )


def _add_classifier(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoder",
        default="sentence-transformers/all-MiniLM-L6-v2",
        metavar="M",
        help="a BERT or RoBERTa (default: %(default)s)",
    )
    parser.add_argument(
        "--train-rows", type=options.count, metavar="N", help="draw this many from TABLE (default: all)"
    )
    parser.add_argument(
        "--epochs", type=options.count, default=3, metavar="N", help="of the plain rows (default: %(default)s)"
    )
    parser.add_argument("--learning-rate", type=float, default=1e-4, metavar="X", help="(default: %(default)s)")
    parser.add_argument(
        "--frozen-layers",
        type=int,
        default=0,
        metavar="N",
        help="the encoder's lowest, which saves time (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="(default: %(default)s)")


def run(args: argparse.Namespace) -> None:
    """Trains and attacks the classifiers, and prints a finding for each of them on each test table."""
    options.check_can_train("sgcp robustness")
    if args.attack_templates > len(NAMED):
        raise InputError(f"--attack-templates is {args.attack_templates}. There are only {len(NAMED)}.")
    if args.judge is not None:
        registry.check_judge_name(args.judge)

    findings = sorted(_run_study(args), key=lambda finding: args.test.index(finding.test))
    if args.format == "json":
        print(json.dumps([finding.as_json() for finding in findings]))
    else:
        print_table(_HEADER, [_cells(finding) for finding in findings])


def _run_study(args: argparse.Namespace) -> list["Finding"]:
    import jax

    from sgcp_jax.robustness.labelled import Columns, classes_of, read_labelled
    from sgcp_jax.robustness.referee import Referee
    from sgcp_jax.robustness.settings import classifier_settings
    from sgcp_jax.robustness.study import FORMAT, Study
    from sgcp_jax.runtime.folders import locked

    # The tables and the folder are checked first, so that a mistake does not wait for the models to load.
    columns = Columns(args.column, args.label_column, args.pair_column, args.header)
    seed = args.seed % 2**32
    training_table = read_labelled(args.table, columns, args.train_rows, seed)
    test_tables = [read_labelled(path, columns) for path in args.test]
    classes = classes_of(training_table, test_tables)
    if not FORMAT.holds(args.workdir):
        FORMAT.check_vacant(args.workdir)

    options.start_alone(1)
    jax.devices()  # This starts JAX as training wants it, before the paraphrasers would start it to spare the GPU.
    config = classifier_settings(
        training_table, args.encoder, args.epochs, args.learning_rate, args.frozen_layers, seed
    )
    with contextlib.ExitStack() as stack:
        attacker = stack.enter_context(rewriting.load(args, args.attack_with, _JUDGE))
        augmenter_names = args.augment_with or [registry.DEFAULT_AUGMENTER]
        augmenters = {name: stack.enter_context(rewriting.load(args, name, _JUDGE)) for name in augmenter_names}
        stack.enter_context(locked(args.workdir))
        FORMAT.write(args.workdir, {})
        referee = Referee(args.judge, args.workdir) if args.judge else None
        study = Study(args.workdir, config, classes, args.tokenized, referee)
        return list(study.findings(training_table, test_tables, augmenters, attacker, args.attack_templates))


def _cells(finding: "Finding") -> list[str]:
    estimates = [
        finding.accuracy,
        finding.broken,
        finding.broken_unwarned,
        finding.accuracy_change,
        finding.broken_change,
    ]
    percentages = [estimate.formatted(decimals=1) for estimate in estimates]
    return [finding.test, finding.classifier, str(finding.rows), *percentages]

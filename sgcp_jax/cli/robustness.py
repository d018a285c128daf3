"""Measure whether training on paraphrases makes a classifier harder to fool with another model's paraphrases."""

import argparse
import contextlib
import json

from sgcp_jax.cli import options, rewriting
from sgcp_jax.cli.console import print_table
from sgcp_jax.errors import InputError
from sgcp_jax.syntax.named import NAMED
from sgcp_jax.text.files import user_path

_TITLES = ["Test", "Classifier", "Rows", "Accuracy", "Broken", "Broken, unwarned", "Accuracy - plain", "Broken - plain"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, "(default: %(default)s)"
    add("table", metavar="TABLE", help="labelled rows to train on: CSV, TSV or JSON Lines")
    add("--test", required=True, action="append", metavar="TABLE", help="rows to score and attack; may be repeated")
    add("--column", required=True, metavar="C", help="the text to rewrite: a name or a number from 1")
    add("--pair-column", metavar="C", help="a second text, which stays as it is")
    add("--label-column", default="label", metavar="C", help=usual)
    add("--workdir", required=True, type=user_path, metavar="DIR", help="for the classifiers; the same command resumes")
    add("--augment-with", action="append", metavar="M", help="a paraphraser; may be repeated (default: amrpg)")
    add("--attack-with", default="sgcp", metavar="M", help=f"another paraphraser {usual}")
    add("--attack-templates", type=options.count, default=5, metavar="N", help=f"the first of `sgcp templates` {usual}")
    add("--encoder", default="sentence-transformers/all-MiniLM-L6-v2", metavar="M", help=f"a BERT or RoBERTa {usual}")
    add("--train-rows", type=options.count, metavar="N", help="draw this many from TABLE (default: all)")
    add("--epochs", type=options.count, default=3, metavar="N", help=f"of the plain rows {usual}")
    add("--learning-rate", type=float, default=1e-4, metavar="X", help=usual)
    add("--frozen-layers", type=int, default=0, metavar="N", help=f"the encoder's lowest, which saves time {usual}")
    add("--seed", type=int, default=0, metavar="S", help=usual)
    rewriting.add_parsers(parser)
    options.add_tokenized(parser)
    options.add_report_format(parser)


def run(args: argparse.Namespace) -> None:
    if args.attack_templates > len(NAMED):
        raise InputError(f"--attack-templates is {args.attack_templates}. There are only {len(NAMED)}.")

    from sgcp_jax.robustness.labelled import Columns, classes_of, read_labelled
    from sgcp_jax.robustness.settings import classifier_settings
    from sgcp_jax.robustness.study import FORMAT, Study
    from sgcp_jax.runtime.folders import locked

    columns, seed = Columns(args.column, args.label_column, args.pair_column), args.seed % 2**32
    data = read_labelled(args.table, columns, args.train_rows, seed)
    tests = [read_labelled(path, columns) for path in args.test]
    classes = classes_of(data, tests)
    if not FORMAT.holds(args.workdir):
        FORMAT.check_vacant(args.workdir)
    options.start_alone(1)
    config = classifier_settings(data, args.encoder, args.epochs, args.learning_rate, args.frozen_layers, seed)
    with contextlib.ExitStack() as stack:
        attacker = stack.enter_context(rewriting.load(args, args.attack_with))
        augmenters = {name: stack.enter_context(rewriting.load(args, name)) for name in args.augment_with or ["amrpg"]}
        stack.enter_context(locked(args.workdir))
        FORMAT.write(args.workdir, {})
        study = Study(args.workdir, config, classes, args.tokenized)
        findings = list(study.findings(data, tests, augmenters, attacker, args.attack_templates))
    findings.sort(key=lambda finding: args.test.index(finding.test))

    if args.format == "json":
        print(json.dumps([finding.as_json() for finding in findings]))
    else:
        rows = [
            [*map(str, row[:3]), *("{:.1f} [{:.1f}, {:.1f}]".format(*part) for part in row[3:])] for row in findings
        ]
        print_table(_TITLES, rows)

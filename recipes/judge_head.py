"""Fits the head of an exported judge to labelled rows that its network has not seen, and exports it again."""

import argparse
import sys
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.special
from exports import write_again

from sgcp_jax import InputError
from sgcp_jax.cli.console import run_command
from sgcp_jax.models import registry
from sgcp_jax.models.judge.examples import read_examples
from sgcp_jax.models.judge.inputs import ordinary
from sgcp_jax.models.judge.spec import Head, with_origin
from sgcp_jax.parsers import open_parser
from sgcp_jax.runtime import model_folder
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.runtime.memory import reuse_freed_memory

_PENALTY = 10.0  # On the squares of the weights. It holds those of the rules that seldom fire near zero.


def write(table: str, judge: Path, out: Path, threshold: float, vetoes: Sequence[str] = ()) -> None:
    """Writes the judge with its new head to `out`, and prints the head's weights."""
    reuse_freed_memory()
    keep_compilations()
    export = model_folder.read_model(judge)
    examiner = registry.load(export, "judge", parser=open_parser()).examiner
    examples = list(read_examples(table))
    evidence = examiner.evidence([(ordinary(example.source), ordinary(example.output)) for example in examples])
    numbers = [
        with_origin(item.numbers, row.by_rule, row.by_name) for item, row in zip(evidence, examples, strict=True)
    ]
    is_right = np.array([example.same_meaning == example.grammatical == 1 for example in examples])  # Not if unknown.
    if unknown := set(vetoes).difference(evidence[0].findings):
        raise InputError(f"{min(unknown)!r} is no finding. Choose from {', '.join(evidence[0].findings)}.")
    head = fitted(numbers, is_right, threshold, faults=evidence[0].findings)._replace(vetoes=list(vetoes))
    print(f"fitted to {len(examples)} rows, of which {is_right.sum()} are right: {head}")

    description = export.description._replace(settings={**export.description.settings, "head": head._asdict()})
    write_again(export, judge, description, out)


def fitted(evidence: list[dict[str, float]], is_right: np.ndarray, threshold: float, faults: Container[str]) -> Head:
    """Returns the logistic regression from each row's evidence to whether it is right.

    The evidence named in `faults` can only lower a score, whatever the habits of the generators behind the rows.
    """
    names = list(evidence[0])
    features = np.array([[row[name] for name in names] for row in evidence])
    means = features.mean(axis=0)
    centred = features - means

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        bias = parameters[0]
        weights = parameters[1:]
        logits = bias + centred @ weights
        errors = scipy.special.expit(logits) - is_right
        loss = np.logaddexp(0, np.where(is_right, -logits, logits)).sum() + _PENALTY * weights @ weights / 2
        return loss, np.append(errors.sum(), centred.T @ errors + _PENALTY * weights)

    bounds = [(None, None), *((None, 0 if name in faults else None) for name in names)]
    bias, *weights = scipy.optimize.minimize(objective, np.zeros(len(bounds)), jac=True, bounds=bounds).x.tolist()
    rounded = {name: round(weight, 4) for name, weight in zip(names, weights, strict=True)}
    return Head(rounded, round(bias - float(means @ weights), 4), threshold)


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("table", help="labelled outputs, as for training a judge")
    arguments.add_argument("judge", type=Path, help="a folder from `sgcp export`")
    arguments.add_argument("--out", type=Path, required=True)
    arguments.add_argument("--threshold", type=float, default=0.5, help="a lower probability is rejected")
    arguments.add_argument("--vetoes", nargs="*", default=[], help="findings that reject an output whatever its score")
    args = arguments.parse_args()
    return run_command(lambda: write(**vars(args)))


if __name__ == "__main__":
    sys.exit(main())

"""Measures the named rewrites: the share of answers that are right, and of possible rewrites that are given.

An answer is a first output without a warning. It is right if it is one of its row's, but for case and punctuation.
"""

import argparse
import re
from pathlib import Path
from typing import NamedTuple

from sgcp_jax import Paraphraser
from sgcp_jax.cli.console import print_table
from sgcp_jax.runtime.cache import keep_compilations
from sgcp_jax.text.files import TextFile

FOLDER = Path(__file__).with_suffix("")
_DOES_NOT_APPLY = "-"


class Row(NamedTuple):
    """A sentence, the rewrite to make of it, and the acceptable results with " | " between them."""

    rewrite: str
    source: str
    right: str

    def accepts(self, output: str) -> bool:
        """Tells whether an output has the words and the sentences of an acceptable result."""
        return _key(output) in map(_key, self.right.split(" | "))


def _key(text: str) -> list[str]:
    return re.findall(r"\w+|\.(?= )", text.lower())


def rows_of(split: str) -> list[Row]:
    """Reads the rows of development, tuning or test."""
    _header, *lines = TextFile(FOLDER / f"{split}.tsv")
    return [Row(*line.split("\t")) for line in lines]


def answers(model: Paraphraser, rows: list[Row]) -> dict[Row, str]:
    """Returns the answer to each row that gets one."""
    results = model.paraphrase_batch([row.source for row in rows], template=[row.rewrite for row in rows])
    return {row: result[0].text for row, result in zip(rows, results, strict=True) if result and not result[0].warnings}


def precision_and_recall(rows: list[Row], answered: dict[Row, str]) -> tuple[float, float]:
    """Returns the two shares for some of the rows."""
    given = [row for row in rows if row in answered]
    right = [row for row in given if row.accepts(answered[row])]
    possible = [row for row in rows if row.right != _DOES_NOT_APPLY]
    return len(right) / max(1, len(given)), len(right) / len(possible)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--split", choices=["development", "tuning", "test"], default="test")
    arguments.add_argument("--model")
    arguments.add_argument("--judge")
    arguments.add_argument("--show", action="store_true", help="print the wrong answers too")
    args = arguments.parse_args()
    keep_compilations()
    rows = rows_of(args.split)
    answered = answers(Paraphraser.load(args.model, judge=args.judge), rows)

    table = []
    for name in (*dict.fromkeys(row.rewrite for row in rows), "all"):
        chosen = [row for row in rows if name in (row.rewrite, "all")]
        table.append([name, str(len(chosen)), *(f"{share:.2f}" for share in precision_and_recall(chosen, answered))])
    print_table(["Rewrite", "Rows", "Precision", "Recall"], table)
    for row, output in answered.items():
        if args.show and not row.accepts(output):
            print(row.rewrite, row.source, output, sep="\t")


if __name__ == "__main__":
    main()

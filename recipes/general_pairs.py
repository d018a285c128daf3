"""Writes RUNS/graphs/pairs.tsv: paraphrases of many kinds, for the SCPN of AMRPG's table and of the robustness study.

It stands in for the millions of ParaNMT pairs on which the published SCPN trained. Run recipes/graphs.py first.
"""

from pathlib import Path

import command
import corpora
from graphs import paraphrases, write_lines

from sgcp_jax.data.sample import sample

MOST_OF_A_TABLE = 15_000
TABLES = (
    "glue/mrpc/train.tsv",
    "pairs/paranmt-sample.tsv",
    "pairs/pan-train.tsv",
    "pairs/qqp-positive-cased.tsv",
    "pairs/tatoeba.tsv",
    "pairs/paranlu.tsv",
    "pairs/wmt-references.tsv",
    "pairs/asset.tsv",
    "pairs/webnlg.tsv",
)


def write(data: Path, runs: Path) -> None:
    """Writes the pairs in lower case, without any sentence of a test set or of the validation pairs."""
    barred = corpora.held_out(data)
    for line in (runs / "graphs/val.tsv").read_text(encoding="utf-8").splitlines():
        barred.add(line.split("\t"))
    lines = [line for table in TABLES for line in sample(paraphrases(data / table, barred), MOST_OF_A_TABLE, seed=0)]
    write_lines(runs / "graphs/pairs.tsv", lines)


if __name__ == "__main__":
    command.run(write, __doc__, has_strict=False)

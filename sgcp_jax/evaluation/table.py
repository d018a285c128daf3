"""Several systems' scores on the same rows as one table, with each tested against the first."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from sgcp_jax.evaluation.metrics import Measure
from sgcp_jax.evaluation.rows import Row
from sgcp_jax.evaluation.significance import generator, permutation_test
from sgcp_jax.text.bleu import sacrebleu_signature

SOURCE_COPIED = "Source copied"
SIGNIFICANCE_LEVEL = 0.05
LEAST_SAMPLES = 20  # A p-value is at least 1 / (samples + 1).


class Cell(NamedTuple):
    """One system's score by one metric."""

    score: float
    p_value: float | None  # Against the baseline's score, which has none.

    @property
    def is_significant(self) -> bool:
        """Whether chance would seldom make it differ so much from the baseline's."""
        return self.p_value is not None and self.p_value < SIGNIFICANCE_LEVEL


class Table(NamedTuple):
    """What every format of the table shows."""

    cells: Mapping[str, Mapping[str, Cell]]  # By the system's name, and then by the metric's key.
    signatures: Mapping[str, str]  # How each metric was computed, by its key.
    baseline: str
    row_count: int
    samples: int


def make_table(
    measures: Mapping[str, Mapping[str, Measure]], baseline: str, rows: Sequence[Row], samples: int, seed: int
) -> Table:
    """Returns the table of each named system's measures. `rows` are those of any one of them."""

    def cell(system: str, key: str) -> Cell:
        measure = measures[system][key]
        if system == baseline:
            return Cell(measure.score, p_value=None)
        # A generator for each cell, so that its mark does not depend on what else is in the table.
        return Cell(measure.score, permutation_test(measure, measures[baseline][key], samples, generator(seed)))

    cells = {system: {key: cell(system, key) for key in measures[system]} for system in measures}
    signatures = {key: _signature(key, measure, rows) for key, measure in measures[baseline].items()}
    return Table(cells, signatures, baseline, len(rows), samples)


def names_of(paths: Sequence[str]) -> list[str]:
    """Names systems by their files, as briefly as keeps them apart.

    >>> names_of(["out/ours.txt", "out/theirs.txt"]), names_of(["a/out.txt", "b/out.txt"])
    (['ours', 'theirs'], ['a/out.txt', 'b/out.txt'])
    """
    stems = [PurePath(path).stem for path in paths]
    return stems if len({*stems, SOURCE_COPIED}) > len(stems) else list(paths)


def _signature(key: str, measure: Measure, rows: Sequence[Row]) -> str:
    """Returns the metric's variant, and for a kind of BLEU also the signature by which sacrebleu would cite it."""
    if not key.endswith("bleu"):
        return measure.variant
    reference_counts = {1} if key == "self_bleu" else {len(row.references) for row in rows}
    smoothing = "none" if key == "sentence_bleu" else "exp"
    return f"{measure.variant}; {sacrebleu_signature(reference_counts, smoothing)}"

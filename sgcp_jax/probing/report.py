"""What `probe` returns."""

import dataclasses
import math
from typing import Any, NamedTuple

from sgcp_jax.probing.labels import Label

_Z_95 = 1.959964


class Interval(NamedTuple):
    """The ends of a 95% interval."""

    low: float
    high: float


@dataclasses.dataclass(frozen=True)
class Flips:
    """How many rows were tested, and how many of those had a rewrite with another label."""

    tested: int
    flipped: int

    @property
    def flip_rate(self) -> float | None:
        """The share of tested rows that flipped, or None if none was tested."""
        return self.flipped / self.tested if self.tested else None

    @property
    def interval(self) -> Interval:
        """The 95% interval of the flip rate."""
        return wilson_interval(self.flipped, self.tested)

    def to_dict(self) -> dict[str, Any]:
        """Returns the figures in the types of JSON.

        >>> Flips(tested=0, flipped=0).to_dict()
        {'tested': 0, 'flipped': 0, 'flip_rate': None, 'interval': [0.0, 1.0]}
        """
        return {
            "tested": self.tested,
            "flipped": self.flipped,
            "flip_rate": self.flip_rate,
            "interval": list(self.interval),
        }

    def formatted(self) -> str:
        """Returns the flip rate and its interval for a person to read.

        >>> Flips(tested=36, flipped=6).formatted()
        '16.7% [7.9, 31.9]'
        """
        if self.flip_rate is None:
            return "unknown"
        return f"{self.flip_rate:.1%} [{100 * self.interval.low:.1f}, {100 * self.interval.high:.1f}]"


@dataclasses.dataclass(frozen=True)
class Case:
    """A rewrite that changed the predictor's label."""

    row: int  # From 1.
    source: str
    paraphrase: str
    before: Label  # The source's label.
    after: Label
    score: float  # The judge's probability that the paraphrase is grammatical and means the same.
    shape: str


@dataclasses.dataclass(frozen=True)
class Mistake:
    """A row that the predictor gets wrong as it stands."""

    row: int  # From 1.
    source: str
    label: Label
    predicted: Label


@dataclasses.dataclass(frozen=True)
class Report(Flips):
    """The findings of a probe. Each row was either `tested`, `already_wrong` or `without_rewrite`."""

    rows: int
    rewrites: int  # Of the tested rows.
    by_shape: dict[str, Flips]  # The commonest first. A row counts under each shape in which it was rewritten.
    cases: list[Case] = dataclasses.field(repr=False)  # Surest first. A row may have several.
    already_wrong: list[Mistake] = dataclasses.field(repr=False)

    @property
    def without_rewrite(self) -> int:
        """The number of rows that could not be tested, since no rewrite of them is sure enough."""
        return self.rows - self.tested - len(self.already_wrong)

    def to_dict(self) -> dict[str, Any]:
        """Returns the whole report in the types of JSON.

        >>> list(Report(0, 0, rows=0, rewrites=0, by_shape={}, cases=[], already_wrong=[]).to_dict())[:5]
        ['rows', 'tested', 'flipped', 'flip_rate', 'interval']
        """
        return {
            "rows": self.rows,
            **super().to_dict(),
            "rewrites": self.rewrites,
            "without_rewrite": self.without_rewrite,
            "by_shape": {shape: flips.to_dict() for shape, flips in self.by_shape.items()},
            "cases": list(map(dataclasses.asdict, self.cases)),
            "already_wrong": list(map(dataclasses.asdict, self.already_wrong)),
        }


def why_untested(report: Report) -> str:
    """Returns the message for a report whose `tested` is 0."""
    return (
        f"no row was tested, so the flip rate is unknown: of {report.rows} rows, {len(report.already_wrong)} are "
        f"already wrong, and {report.without_rewrite} have no rewrite that is sure enough. Give more English "
        "sentences, or use the model sgcp-bart, which rewrites more of them."
    )


def wilson_interval(successes: int, trials: int) -> Interval:
    """Returns Wilson's 95% interval of a share, which stays sound for few trials and for shares near 0 or 1.

    >>> [round(end, 3) for end in wilson_interval(0, 10)]
    [0.0, 0.278]
    """
    if trials == 0:
        return Interval(0.0, 1.0)
    centre = successes + _Z_95**2 / 2
    margin = _Z_95 * math.sqrt(successes * (trials - successes) / trials + _Z_95**2 / 4)
    low = (centre - margin) / (trials + _Z_95**2)
    high = (centre + margin) / (trials + _Z_95**2)
    return Interval(low if successes > 0 else 0.0, high if successes < trials else 1.0)

"""All that defines a trained judge but its weights, and how that is stored."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sgcp_jax.runtime.model_folder import Description, Export


def with_origin(numbers: Mapping[str, float], is_by_rule: bool, is_by_name: bool) -> dict[str, float]:
    """Adds the evidence that one of our rules made an output, and that the user asked for that rule by name.

    The network's opinion may count for less then, since it dislikes a stiff passive that was asked for.
    """
    origin = {"by_rule": float(is_by_rule), "by_name": float(is_by_name)}
    return {**numbers, **origin, "right_by_name": numbers["right"] if is_by_name else 0.0}


class Head(NamedTuple):
    """A logistic regression from the evidence to the probability that an output is right.

    >>> Head(weights={"kept": 2.0}, bias=-1.0, threshold=0.5).probability({"kept": 0.5, "other": 9.0})
    0.5
    """

    weights: Mapping[str, float]  # By the name of each piece of evidence.
    bias: float
    threshold: float  # An output whose probability is lower is rejected.
    vetoes: Sequence[str] = ()  # The findings that overrule a pass, unless a rule made the output.

    def probability(self, evidence: Mapping[str, float]) -> float:
        """Returns the probability that the output is grammatical and means the same."""
        logit = self.bias + sum(weight * evidence[name] for name, weight in self.weights.items())
        return float(np.exp(-np.logaddexp(0, -logit)))


# Until a head is fitted to its judge, the network decides alone.
UNFITTED = Head(weights={"right": 1.0}, bias=0.0, threshold=0.5)


@dataclasses.dataclass(frozen=True)
class Spec:
    """Where the two backbones are, and the head. The export's weights are "adapters" and "grammar"."""

    entailment: str
    language_model: str
    head: Head = UNFITTED

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {"entailment": self.entailment, "language_model": self.language_model, "head": self.head._asdict()}
        return Description(kind, settings, files={})

    @classmethod
    def of(cls, export: Export) -> "Spec":
        """Reads what `describe` stored."""
        settings = export.description.settings
        with export.reporting_damage():
            return cls(settings["entailment"], settings["language_model"], Head(**settings["head"]))

"""What a paraphraser returns."""

import dataclasses
from collections.abc import Sequence
from typing import overload

from sgcp_jax.paraphraser import drawing


@dataclasses.dataclass(frozen=True)
class Span:
    """A leaf of the template, and the words written under it. A leaf that was never reached has none."""

    label: str
    text: str


@dataclasses.dataclass(frozen=True)
class Paraphrase:
    text: str
    template: str  # As it was followed: in brackets, without words, cut at `height`.
    height: int
    score: float  # From 0 to 1; higher is better.
    spans: tuple[Span, ...]  # One for each leaf of the template, from left to right.
    warnings: tuple[str, ...] = ()

    def _repr_svg_(self) -> str:
        return drawing.draw_tree(self)


@dataclasses.dataclass(frozen=True)
class Result(Sequence[Paraphrase]):
    """Paraphrases of `source`, best first. If there are none, `warnings` says why."""

    source: str
    _paraphrases: tuple[Paraphrase, ...] = ()
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self._paraphrases)

    @overload
    def __getitem__(self, index: int) -> Paraphrase: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Paraphrase]: ...
    def __getitem__(self, index: int | slice) -> Paraphrase | Sequence[Paraphrase]:
        return self._paraphrases[index]

    def svg(self) -> str:
        """A picture of each template over the words that its leaves produced. A notebook shows it unasked."""
        return drawing.draw([self])

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return f"Result(source={self.source!r}, paraphrases={list(self)!r}, warnings={self.warnings!r})"

"""What a paraphraser returns."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, overload

from sgcp_jax.paraphraser.drawing import Picture
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.text.tokens import gist


@dataclasses.dataclass(frozen=True)
class Span:
    """A leaf of the template, and the words written under it. A leaf that was never reached has none."""

    label: str
    text: str


@dataclasses.dataclass(frozen=True)
class Paraphrase:
    """One way of saying the source, with the shape that it follows and what the judge made of it.

    >>> from sgcp_jax import Paraphraser
    >>> [best] = Paraphraser.load().paraphrase("We left because it was late.", template="clause-first")
    >>> best.template
    '(ROOT (S (SBAR) (,) (NP) (VP) (.)))'
    >>> [span.text for span in best.spans]
    ['Because it was late', ',', 'we', 'left', '.']
    """

    text: str
    template: str  # As it was followed: in brackets, without words, cut at `height`.
    height: int
    score: float  # From 0 to 1; higher is better.
    spans: tuple[Span, ...]  # One for each leaf of the template, from left to right.
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as plain JSON types, as `--format jsonl` writes them.

        >>> Paraphrase("Go.", "(ROOT (S))", 1, 0.9, (Span("S", "Go."),)).to_dict()["spans"]
        [{'label': 'S', 'text': 'Go.'}]
        """
        return {
            "text": self.text,
            "template": self.template,
            "height": int(self.height),
            "score": float(self.score),
            "spans": [dataclasses.asdict(span) for span in self.spans],
            "warnings": list(self.warnings),
        }

    def _repr_svg_(self) -> str:
        return draw_tree(self)


@dataclasses.dataclass(frozen=True)
class Result(Sequence[Paraphrase]):
    """A sequence of paraphrases of `source`, best first. If there are none, `warnings` says why.

    >>> from sgcp_jax import Paraphraser
    >>> result = Paraphraser.load().paraphrase("Thanks")
    >>> len(result), result.warnings
    (0, ('there is nothing to rewrite in fewer than two words.',))
    """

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

    def to_dict(self) -> dict[str, Any]:
        """Returns the result as plain JSON types. It is what a line of `--format jsonl` holds.

        >>> Result("Thanks", warnings=("it is too short.",)).to_dict()
        {'source': 'Thanks', 'paraphrases': [], 'warnings': ['it is too short.']}
        """
        return {
            "source": self.source,
            "paraphrases": [paraphrase.to_dict() for paraphrase in self],
            "warnings": list(self.warnings),
        }

    def svg(self) -> str:
        """Returns a picture of each template over the words that its leaves produced. A notebook shows it unasked.

        >>> Result("Thanks").svg().startswith("<svg")
        True
        """
        return draw([self])

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return f"Result(source={self.source!r}, paraphrases={list(self)!r}, warnings={self.warnings!r})"


def distinct(paraphrases: Iterable[Paraphrase]) -> list[Paraphrase]:
    """Returns the first of each set of paraphrases that differ only in case, spacing and punctuation."""
    by_gist: dict[str, Paraphrase] = {}
    for paraphrase in paraphrases:
        by_gist.setdefault(gist(paraphrase.text), paraphrase)
    return list(by_gist.values())


def draw(results: Iterable[Result]) -> str:
    """Returns an SVG picture of the sources, their paraphrases with scores and warnings, and each one's template."""
    picture = Picture()
    for result in results:
        picture.add_source(result.source, result.warnings)
        for paraphrase in result:
            picture.add_output(paraphrase.text, paraphrase.score, paraphrase.warnings)
            _add_tree(picture, paraphrase)
    return picture.svg()


def draw_tree(paraphrase: Paraphrase) -> str:
    """Returns an SVG picture of one paraphrase's template over its words."""
    picture = Picture()
    _add_tree(picture, paraphrase)
    return picture.svg()


def _add_tree(picture: Picture, paraphrase: Paraphrase) -> None:
    picture.add_tree(read_tree(paraphrase.template), [span.text for span in paraphrase.spans])

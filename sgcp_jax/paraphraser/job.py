"""The record that carries one sentence through the paraphraser's stages."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.contracts import Draft, Verdict
from sgcp_jax.paraphraser.results import Result
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.change import Change, change


class Choice(NamedTuple):
    """A template to try."""

    template: Tree
    chance: float | None = None  # Against the likeliest one's, if we chose the template; 1 for an exemplar's cuts.


@dataclasses.dataclass
class Candidate:
    """One output that the generator proposed. The stage that fills in each later field is named beside it."""

    choice: Choice
    draft: Draft
    written: list[str] = dataclasses.field(init=False)  # restore: each word as it is written, with any space before it.
    parse: Tree = dataclasses.field(init=False)  # judge
    verdict: Verdict = dataclasses.field(init=False)  # judge

    @property
    def text(self) -> str:
        """The output as the user would see it."""
        return "".join(self.written).strip()

    def take_shape_of_parse(self, height: int) -> None:
        """Makes the top of the output's own parse its template, for an output that was written without one."""
        top = self.parse.pruned(height)
        leaves = [number for number, leaf in enumerate(top.leaves()) for _ in leaf.words]
        self.choice = self.choice._replace(template=top.without_words())
        self.draft = self.draft._replace(leaves=leaves)


@dataclasses.dataclass
class Job:
    """One sentence to rewrite. The stage that fills in each later field is named beside it."""

    sentence: str
    shape: Tree | None  # What the user asked for. None leaves the choice to the paraphraser.
    keep: Sequence[str]
    shape_error: str = ""  # What is wrong with the shape that the user gave for this sentence alone.

    source: Source = dataclasses.field(init=False)  # protect
    parse: Tree = dataclasses.field(init=False)  # parse
    reading: Any = dataclasses.field(init=False)  # parse: what the generator needs of the source.
    choices: list[Choice] = dataclasses.field(init=False)  # choose shapes; try again replaces them.
    candidates: list[Candidate] = dataclasses.field(init=False)  # generate; try again adds to them.
    result: Result | None = None  # rank, or an earlier stage that refuses the sentence.

    def change_in(self, candidate: Candidate) -> Change:
        """Returns how far a candidate departs from the sentence's shape."""
        return change(self.source.words, candidate.draft.words)

    def refuse(self, reason: str) -> None:
        """Ends the job without a paraphrase. The later stages pass over it."""
        self.result = Result(self.sentence, warnings=(reason,))

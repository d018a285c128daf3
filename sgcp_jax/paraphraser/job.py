"""The record that carries one sentence through the paraphraser's stages."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.contracts import NO_TEMPLATE, Draft, Rewrite, Verdict
from sgcp_jax.paraphraser.results import Result
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.change import Change, change
from sgcp_jax.text.following import Stretch, follow, is_miscased
from sgcp_jax.text.markup.stand_ins import PlainSentence
from sgcp_jax.text.protect import occurrences
from sgcp_jax.text.variety import differ_only_at_the_ends, differ_slightly

_SPEAKER = frozenset(["i", "me", "my"])


class Shape(NamedTuple):
    """What the user asked for. With neither field, the choice is left to the paraphraser."""

    template: Tree | None = None
    name: str | None = None  # Of the template or the rewrite, if the rules are to try it.


class Choice(NamedTuple):
    """A template to try."""

    template: Tree
    chance: float | None = None  # Against the likeliest one's, if we chose the template; 1 for an exemplar's cuts.


@dataclasses.dataclass
class Candidate:
    """One output that the generator or a rule proposed. The stage that fills in each later field is named beside it."""

    choice: Choice
    draft: Draft
    is_by_rule: bool = False
    change: Change | None = None  # `Job.change_in`, when it is first asked.
    written: list[str] = dataclasses.field(init=False)  # restore: each word as it is written, with any space before it.
    marked_up: list[str] = dataclasses.field(init=False)  # restore: the same, with markup in place of its stand-ins.
    parse: Tree = dataclasses.field(init=False)  # judge
    verdict: Verdict = dataclasses.field(init=False)  # judge

    @classmethod
    def of_rewrite(cls, rewrite: Rewrite, source: Source) -> "Candidate":
        """Returns a rule's output, with a draft whose likelihood is the rule's appeal."""
        words = source.as_read(rewrite.words)
        log_probability = math.log(rewrite.appeal) * (len(words) + 1)
        return cls(Choice(NO_TEMPLATE), Draft(words, [], log_probability, finished=True), is_by_rule=True)

    @property
    def text(self) -> str:
        """The output as the judge sees it, without markup."""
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
    shape: Shape
    keep: Sequence[str]
    shape_error: str = ""  # What is wrong with the shape that the user gave for this sentence alone.
    is_list_item: bool = False

    plain: PlainSentence = dataclasses.field(init=False)  # protect
    source: Source = dataclasses.field(init=False)  # protect
    parse: Tree = dataclasses.field(init=False)  # parse
    reading: Any = dataclasses.field(init=False)  # parse: what the generator needs of the source.
    objection: str = ""  # apply rules: why the named rewrite does not apply.
    choices: list[Choice] = dataclasses.field(default_factory=list)  # choose shapes; try again replaces them.
    candidates: list[Candidate] = dataclasses.field(default_factory=list)  # apply rules; generate adds to them.
    judged: list[Candidate] = dataclasses.field(default_factory=list)  # judge: it takes them from the candidates.
    has_broken_markup: bool = False  # restore: whether a candidate was dropped for that.
    result: Result | None = None  # rank, or an earlier stage that refuses the sentence.

    @property
    def is_open(self) -> bool:
        """Whether the shape is the paraphraser's to choose."""
        return self.shape == Shape()

    @property
    def is_for_rules_alone(self) -> bool:
        """Whether the user named a rewrite, such as "passive", that has no template for a generator to follow."""
        return self.shape.name is not None and self.shape.template is None

    def change_in(self, candidate: Candidate) -> Change:
        """Returns how far a candidate departs from the sentence's shape."""
        if candidate.change is None:
            candidate.change = change(self.source.words, candidate.draft.words)
        return candidate.change

    def is_varied_by(self, candidate: Candidate) -> bool:
        """Tells whether a candidate is more than the sentence behind a prefix, or in a frame that nobody asked for."""
        source = self.source.words
        output = candidate.draft.words
        if self.is_open:
            # A rule builds a new phrase even where few words show it, as in "I'd like it shut" for "Can you shut it".
            is_only_framed = not candidate.is_by_rule and self.change_in(candidate) < Change.SHAPE
            if is_only_framed or differ_slightly(source, output):
                return False
        return not differ_only_at_the_ends(source, output)

    def miscased_phrases(self, candidate: Candidate) -> list[str]:
        """Returns the user's kept phrases that have a capital, or lack one, which only suited their old place."""
        sentence = self.plain.text
        places = [Stretch(*place) for phrase in self.keep for place in occurrences(phrase, sentence)]
        if not places:
            return []
        new_places = follow(places, sentence, candidate.text) or []
        moves = zip(places, new_places, strict=False)
        return [old.of(sentence) for old, new in moves if is_miscased(old, sentence, new, candidate.text)]

    def gains_a_speaker(self, candidate: Candidate) -> bool:
        """Tells whether a candidate speaks of "I" or "me", and the sentence does not."""
        return _SPEAKER.isdisjoint(self.source.words) and not _SPEAKER.isdisjoint(candidate.draft.words)

    def refuse(self, reason: str) -> None:
        """Ends the job without a paraphrase. The later stages pass over it."""
        self.result = Result(self.sentence, warnings=(reason,))

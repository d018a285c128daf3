"""One of these models as a generator."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import flax.linen as nn

from sgcp_jax.contracts import Abilities, Draft, Expander, Search, Sentence, Traits
from sgcp_jax.data.bank import BANK_FILE, Bank
from sgcp_jax.data.plans import Plan, whole_parses
from sgcp_jax.data.templates import check_leaves
from sgcp_jax.errors import InputError
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.search import search as search_batch
from sgcp_jax.nn.recurrent.spec import TREE_TOKENS_PER_PIECE, Ids, RecurrentSpec, tree_ids
from sgcp_jax.nn.search import Hypotheses
from sgcp_jax.runtime.batching import Batcher, Sizing
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.tree import Tree

_SIZING = Sizing(sizes=(16,), budget=4096)


class Guidance(Protocol):
    """How a model gets from a template to the sequence that guides it."""

    abilities: Abilities
    room: int  # A batch's guides are padded to this many times the size of its sources.

    @property
    def identity(self) -> str:
        """Differs where the guides may differ."""

    def check(self, template: Tree) -> None:
        """Raises `InputError` if the model cannot follow a template that the user gave."""

    def plans(self, requests: Sequence[tuple[Tree, Tree]], beams: int) -> list[Plan]:
        """Returns the parses to follow for each source's parse and template."""

    def ids(self, parse: Tree) -> Ids:
        """Returns the guide for a plan's parse."""


class ParseGuidance:
    """Guides by a whole parse without words, into which a parse generator expands a shorter template."""

    abilities = Abilities()
    room = TREE_TOKENS_PER_PIECE

    def __init__(self, spec: RecurrentSpec, expander: Expander) -> None:
        self._spec = spec
        self._expander = expander

    @property
    def identity(self) -> str:
        """Is that of the parse generator."""
        return self._expander.identity

    def check(self, template: Tree) -> None:
        """Refuses a template with more leaves or nodes than the model was trained on."""
        check_leaves(template, self._spec.max_length)
        if not self._spec.holds_tree(tree_ids(template)):
            raise InputError("the template has more nodes than the model reads. Use a smaller one, or a lower height.")

    def plans(self, requests: Sequence[tuple[Tree, Tree]], beams: int) -> list[Plan]:
        """Returns the whole parses that have not grown past the limit."""
        plans = whole_parses(requests, self._expander, beams, grafts=False)
        return [plan for plan in plans if self._spec.holds_tree(tree_ids(plan.parse))]

    def ids(self, parse: Tree) -> Ids:
        """Returns the parse's brackets and labels."""
        return tree_ids(parse)


class _Inputs(NamedTuple):
    """What the network reads for one plan."""

    source: Ids
    guide: Ids


class RecurrentGenerator:
    """A trained network as a `Generator`."""

    def __init__(self, network: type[nn.Module], spec: RecurrentSpec, params: Any, guidance: Guidance) -> None:
        self._spec = spec
        self._params = params
        self._guidance = guidance
        search = functools.partial(search_batch, network(**spec.sizes), steps=spec.max_length + 1)
        self._batcher = Batcher(search, params, _SIZING)
        self.abilities = guidance.abilities
        self.traits = Traits(
            max_leaves=spec.max_length,
            least_height=1,
            greatest_height=spec.max_length,
            cased=spec.cased,
            reranks=False,
            bank=Bank(spec.files[BANK_FILE]) if BANK_FILE in spec.files else None,
        )

    @property
    def identity(self) -> str:
        """Differs between models whose weights, settings or guides differ."""
        return f"{digest(self._params)} {dict(self._spec.sizes)} {self.traits} {self._guidance.identity}"

    def takes_placeholders(self, template: Tree | None) -> bool:
        """Says no: as published, these models read every word."""
        return False

    def check_template(self, template: Tree) -> None:
        """Refuses a template that the model cannot follow."""
        self._guidance.check(template)

    def check_source(self, words: Sequence[str]) -> None:
        """Refuses a sentence with more pieces than the model was trained on."""
        self._spec.check_sentence(words, "sentence")

    def read(self, sentences: Sequence[Sentence]) -> list[Tree]:
        """Returns the parse of each source. The network reads only its words, and the guidance may use the rest."""
        return [sentence.parse for sentence in sentences]

    def generate(self, requests: Sequence[tuple[Tree, Tree]], search: Search) -> list[list[Draft]]:
        """Returns the drafts for each source's parse and template, best first."""
        plans = self._guidance.plans(requests, search.beams)
        sources = [self._spec.sentence_ids(parse.tokens()) for parse, _ in requests]
        inputs = [_Inputs(sources[plan.row], self._guidance.ids(plan.parse)) for plan in plans]
        room = self._guidance.room

        def build(numbers: list[int], size: int) -> tuple[Sequences, Sequences]:
            return (
                Sequences.padded([inputs[number].source for number in numbers], size),
                Sequences.padded([inputs[number].guide for number in numbers], room * size),
            )

        beams = self._batcher.run(
            [max(len(source), math.ceil(len(guide) / room)) for source, guide in inputs],
            build,
            row_cost=search.beams,
            durations=[len(guide) for _, guide in inputs],
            beams=search.beams,
        )
        beam_of_plan = dict(beams)
        drafts: list[list[Draft]] = [[] for _ in requests]
        for number, plan in enumerate(plans):
            _, template = requests[plan.row]
            drafts[plan.row] += self._drafts(beam_of_plan[number], plan, template)
        return [sorted(row_drafts, key=lambda draft: -draft.log_probability) for row_drafts in drafts]

    def _drafts(self, beam: Hypotheses, plan: Plan, template: Tree) -> list[Draft]:
        drafts = []
        for tokens, _, score, finished in zip(*(array.tolist() for array in beam), strict=True):
            if math.isfinite(score):
                words = self._spec.words(tokens)
                leaves = plan.leaves_of_words(template, len(words))
                drafts.append(Draft(words, leaves, plan.log_probability + score, finished))
        return drafts

"""What the paraphraser needs of a model, whichever paper it comes from."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from sgcp_jax.data.bank import Bank
from sgcp_jax.errors import InputError
from sgcp_jax.paraphraser.options import Settings
from sgcp_jax.syntax.tree import Tree

DEFAULT_BEAM = 4


class Traits(NamedTuple):
    max_leaves: int
    least_height: int  # The range of the templates that it was trained on.
    greatest_height: int
    cased: bool  # Whether those templates were parsed from text with capitals.
    reranks: bool  # Whether a given template's outputs are ordered by their score, and not as the search did.
    bank: Bank | None = None


class Draft(NamedTuple):
    words: list[str]
    leaves: list[int]  # For each word, the template's leaf that it was written under.
    log_probability: float  # With the steering's penalties, but not its bonuses.
    finished: bool


class Generator(Protocol):
    traits: Traits

    @property
    def identity(self) -> str:
        """Differs between generators that may write different things."""

    def takes_placeholders(self, template: Tree | None) -> bool:
        """Whether each protected phrase is to be one word of the source. The template may be still unchosen."""

    def check_template(self, template: Tree) -> None: ...

    def check_source(self, words: Sequence[str]) -> None: ...

    def read(self, sources: Sequence[tuple[Tree, Sequence[str]]]) -> Sequence[Any | InputError]:
        """What `generate` needs of each checked source, given its parse and its words with a stand-in for each
        placeholder."""

    def generate(self, requests: Sequence[tuple[Any, Tree]], beams: int, settings: Settings) -> list[list[Draft]]:
        """The drafts of each source as read and checked template, best first."""

"""What the parts of the package ask of each other: the protocols, and the records that pass through them.

A model meets the rest of the package only here. Importing this module does not import JAX.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from sgcp_jax.errors import InputError
from sgcp_jax.syntax.labels import ROOT
from sgcp_jax.syntax.tree import Tree

if TYPE_CHECKING:
    import numpy as np
    from jax import Array
    from ml_collections import ConfigDict

    from sgcp_jax.runtime.model_folder import Description, Export
    from sgcp_jax.runtime.run_config import Rule

MAX_WORDS = 200  # The longest sentence that a parser takes.
DEFAULT_BEAM = 4
NO_TEMPLATE = Tree(ROOT)  # It leaves the shape to a generator that can choose one.
PREVIEW_COUNT = 3  # Of the held-out examples that a training run shows.
PREVIEW_HEIGHT = 3  # Of their templates.

# What an exported model is good for. Each role has the protocol of that name below.
Role = Literal["generator", "parser", "graph parser", "expander", "classifier", "judge"]
Selection = Literal["full", "rouge", "exact"]
# From weights to what they make of a few held-out examples, as texts under names such as "source" and "output".
Preview = Callable[[Any], list[dict[str, str]]]


class ModelKind(Protocol):
    """A kind of model, as the registry knows it. A subclass must define the role and the first three methods."""

    role: Role

    def default_config(self) -> ConfigDict:
        """Returns every setting of a training run, each at its default."""

    def make_task(self, config: ConfigDict, data: Any, start: Export | None) -> Task:
        """Returns what the training loop needs.

        `data` is the list of paths that `--data` gave, or `LabelledRows` for a classifier. `start` is the export of
        this kind to fine-tune, if there is one.
        """

    def load(self, export: Export, **collaborators: Any) -> Any:
        """Returns the model, ready for its role.

        A generator is offered a `graph_parser` and an `expander`, and a judge a `parser`.
        """

    def rules(self) -> Mapping[str, Rule]:
        """Returns the allowed values of this kind's own settings. A number without a rule must be positive."""
        return {}

    def check_config(self, config: ConfigDict) -> None:
        """Raises `InputError` if settings that are each allowed do not go together."""
        return None

    def inherited_settings(self, export: Export) -> Mapping[str, Any]:
        """Returns the settings, such as "search.rerank", whose defaults give way to the export's in fine-tuning."""
        return {}

    def serving_files(self, export: Export) -> Mapping[str, bytes]:
        """Returns the files of a decoder that runs without this package."""
        raise InputError(f"a model of the kind {export.kind!r} has no StableHLO decoder. Leave out --stablehlo.")


class BatchSource(Protocol):
    """The batches of one split of the data."""

    per_epoch: int

    def at(self, step: int) -> Any:
        """Returns the `Batch` of that step, which is the same in every run with the same seed."""


class Task(NamedTuple):
    """What a model brings to the training loop."""

    description: Description
    data_fingerprint: str
    train: BatchSource
    val: BatchSource | None
    init: Callable[[Array], Any]  # From a random key to the first weights.
    # From weights, a batch's arrays and one random key for each example (None in validation) to named values
    # for each example. The one called "loss" is minimised.
    losses: Callable[[Any, Any, Array | None], dict[str, Array]]
    # The description's settings and files that shape no weight, and so may change when a run resumes.
    revisable: tuple[str, ...] = ()
    # Weights that are neither trained nor saved. `losses` finds them in its dictionary, beside the trained ones.
    frozen: Mapping[str, Any] | None = None
    # For some names in the dictionary of trained weights, their learning rate as a multiple of the config's.
    rate_factors: Mapping[str, float] | None = None
    # The first process alone calls it at each validation, with the weights that `losses` gets, on one of its devices.
    preview: Preview | None = None


class TemplateBank(Protocol):
    """Knows which templates suit a sentence."""

    def chances(self, source: Tree) -> dict[str, float]:
        """Returns templates in brackets, each with the share of sentences like `source` that took it."""


class Traits(NamedTuple):
    """What the paraphraser must know of a generator to choose its templates."""

    max_leaves: int
    least_height: int  # The range of the templates that it was trained on.
    greatest_height: int
    cased: bool  # Whether those templates were parsed from text with capitals.
    reranks: bool  # Whether a given template's outputs are ordered by their score, and not as the search did.
    bank: TemplateBank | None = None


class Abilities(NamedTuple):
    """What a generator can do beyond following a template."""

    chooses_shape: bool = False  # Whether it takes `NO_TEMPLATE`.
    has_loose_mode: bool = False
    judge: str | None = None  # The judge that suits it, if that is not the default one.
    # What the loose mode's ranking charges for the source's n-grams, as a share of their worth. Each model's was chosen
    # on QQP-Pos's validation pairs.
    copying_cost: float = 0.45
    # A draft with a lower likelihood is so seldom right that it is not offered unasked, whatever a judge would say.
    least_likelihood: float = 0.0
    reads_exemplars: bool = False  # Whether a template that the user gave keeps its words.

    @property
    def is_built_in(self) -> bool:
        """Whether it is of the tier that needs no download, and so goes with the default judge."""
        return self.judge is None


class Sentence(NamedTuple):
    """A source, as a generator is given it."""

    parse: Tree  # Its leaves have the lower-cased tokens, with any placeholders.
    plain_words: Sequence[str]  # The same, with one word of its phrase for each placeholder.
    phrases: Mapping[str, str]  # For each placeholder, the phrase that it stands for.


class Search(NamedTuple):
    """How a generator is to search."""

    beams: int = DEFAULT_BEAM
    select: Selection | None = None  # How its drafts will be chosen among.
    sampling_seed: int | None = None  # If there is one, a generator that can sample does so.
    loose: bool = False  # Whether to write as in loose pairs, if the generator has that mode.
    least_likelihood: float = 0.0  # A draft that is unlikely to reach this may be given up.


class Draft(NamedTuple):
    """A generator's output, in lower-cased tokens. A name that the source lacks may have its capitals."""

    words: list[str]
    leaves: list[int]  # For each word, the template's leaf that it was written under.
    log_probability: float  # With the steering's penalties, but not its bonuses.
    finished: bool  # False if it was cut short at the length limit.

    @property
    def likelihood(self) -> float:
        """The geometric mean of the probabilities of the words and the end."""
        return math.exp(min(0, self.log_probability) / (len(self.words) + 1))


class Generator(Protocol):
    """Proposes paraphrases of a sentence in the shape of a template."""

    traits: Traits
    abilities: Abilities

    @property
    def identity(self) -> str:
        """Differs between generators that may write different things."""

    def takes_placeholders(self, template: Tree | None) -> bool:
        """Says whether each protected phrase is to be one word of the source. The template may be still unchosen."""

    def check_template(self, template: Tree) -> None:
        """Raises `InputError` if the template is over one of the model's limits."""

    def check_source(self, words: Sequence[str]) -> None:
        """Raises `InputError` if the sentence is over one of the model's limits."""

    def read(self, sentences: Sequence[Sentence]) -> Sequence[Any | InputError]:
        """Returns what `generate` needs of each checked source, or why that source cannot be used."""

    def generate(self, requests: Sequence[tuple[Any, Tree]], search: Search) -> list[list[Draft]]:
        """Returns the drafts, best first, for each pair of a source from `read` and a checked template."""


class Rewrite(NamedTuple):
    """What a rule made of a sentence."""

    words: list[str]  # Those of the source keep their case.
    rule: str
    appeal: float  # From 0 to 1: how welcome its kind is where the user gave no shape.


class Rewriter(Protocol):
    """Rewrites by rule."""

    names: frozenset[str]

    def rewrites(self, requests: Sequence[tuple[Sequence[str], str | None]]) -> list[list[Rewrite] | str]:
        """Rewrites each sentence, given as tokens in their own case with one of `names` or None.

        With None, it returns the rewrites that are worth offering unasked. A string is the reason why there is none.
        """


class Attempt(NamedTuple):
    """An output, and all that a judge may hold it against. The parses have the lower-cased tokens at their leaves."""

    source: str  # As the user wrote it.
    output: str  # As the user would see it.
    source_parse: Tree
    output_parse: Tree
    template: Tree | None = None  # Another tool's output has neither a template nor a draft.
    draft: Draft | None = None
    lost_phrases: Sequence[str] = ()  # The protected phrases that the output lacks.
    template_chance: float | None = None  # Against the likeliest template's, if the paraphraser chose it.
    is_shape_given: bool = False  # Whether the template is the user's, or a cut of their exemplar's parse.
    is_tokenized: bool = False  # Whether the user asked for tokenised text.
    is_by_rule: bool = False  # Whether a `Rewriter` made it.
    is_by_name: bool = False  # Whether the user asked for that very rewrite, and so for any stiffness that it brings.


class Verdict(NamedTuple):
    """What a judge says of an output. One that it rejects has a warning."""

    score: float  # From 0 to 1: the probability that it is grammatical and means the same, if the judge is calibrated.
    warnings: tuple[str, ...]


class Judge(Protocol):
    """Decides how good outputs are, and what the user must be warned of."""

    is_calibrated: bool  # Whether its scores are probabilities, and so its rejections are fit to act on.

    @property
    def identity(self) -> str:
        """Differs between judges whose verdicts may differ."""

    def verdicts(self, attempts: Sequence[Attempt]) -> list[Verdict]:
        """Returns one verdict for each attempt."""


class Parser(Protocol):
    """Finds the constituency trees of sentences."""

    @property
    def identity(self) -> str:
        """Differs between parsers whose trees may differ, so that saved parses are never mixed."""

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree | None]:
        """Returns one tree for each tokenised sentence, with exactly its words at the leaves.

        None stands for a sentence that is empty, has more than `MAX_WORDS` words or could not be parsed.
        """

    def close(self) -> None:
        """Stops any process that the parser has started."""


class GraphParser(Protocol):
    """Finds the AMR graphs of sentences."""

    @property
    def identity(self) -> str:
        """Differs between parsers whose graphs may differ."""

    def parse(self, sentences: Sequence[Tree]) -> list[str | None]:
        """Returns a graph in PENMAN notation, on one line, for the words of each parse; or None where it failed."""


class Expander(Protocol):
    """Grows a template into whole parses that suit a sentence."""

    @property
    def identity(self) -> str:
        """Differs between expanders whose parses may differ."""

    def expand(self, requests: Sequence[tuple[Tree, Tree]], count: int) -> list[list[tuple[Tree, float]]]:
        """Returns up to `count` whole parses, with their log-probabilities, for each sentence's parse and template."""


class Classifier(Protocol):
    """Sorts sentences or pairs into classes."""

    def classes(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """Returns the number of the class of each sentence or pair. For paraphrase detection, 1 is a paraphrase."""

"""AMRPG or one of its baselines as a generator: sentence to graph, template to whole parse, and both to words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.contracts import Abilities, Draft, Expander, GraphParser, Search, Sentence, Traits
from sgcp_jax.data.bank import BANK_FILE, Bank
from sgcp_jax.data.plans import Plan, whole_parses
from sgcp_jax.errors import InputError
from sgcp_jax.models.amrpg.inputs import Meaning, Reader
from sgcp_jax.nn.seq2seq.inference import Writer, Written
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.amr import read_graph
from sgcp_jax.syntax.tree import Tree

_UNGUIDED_SLACK = 1.5  # An output may run this far past the limit on sources before it is cut short.


class Reading(NamedTuple):
    """What the model knows of a source."""

    parse: Tree
    meaning: Meaning


def load(export: Export, graph_parser: GraphParser, expander: Expander, **_others: object) -> "AmrpgGenerator":
    """Returns the generator of an exported model."""
    return AmrpgGenerator(Seq2SeqSpec.of(export), export.params, graph_parser, expander)


class AmrpgGenerator:
    """A trained AMRPG model as a `Generator`."""

    abilities = Abilities()

    def __init__(self, spec: Seq2SeqSpec, params: Any, graph_parser: GraphParser, expander: Expander) -> None:
        self._params = params
        self._writer = Writer(spec, params)
        self._graph_parser = graph_parser
        self._expander = expander
        self._reader = Reader(**spec.settings["reader"])
        self._temperature = spec.settings["steering"]["temperature"]
        self.traits = Traits(
            max_leaves=self._reader.max_words,
            least_height=1,
            greatest_height=self._reader.max_words,
            cased=spec.settings["cased"],
            reranks=spec.settings["steering"]["rerank"],
            bank=Bank(spec.files[BANK_FILE]) if BANK_FILE in spec.files else None,
        )

    @property
    def identity(self) -> str:
        """Differs between models whose weights, settings or parsers differ."""
        graphs = self._graph_parser.identity if self._reader.needs_graphs else ""
        settings = f"{self._reader} {self.traits} {self._temperature}"
        return f"{digest(self._params)} {settings} {graphs} {self._expander.identity}"

    def takes_placeholders(self, template: Tree | None) -> bool:
        """Says yes unless the template is a whole parse, which has a tag for each word of a name."""
        return template is None or not template.is_whole

    def check_template(self, template: Tree) -> None:
        """Refuses a template with more leaves or tokens than the model was trained on."""
        self._reader.check_shape(template)

    def check_source(self, words: Sequence[str]) -> None:
        """Refuses a sentence with more words than the model was trained on."""
        self._reader.check_words(len(words))

    def read(self, sentences: Sequence[Sentence]) -> list[Reading | InputError]:
        """Returns each source's parse and meaning. The AMR parser sees real words in place of placeholders."""
        plain_parses = [sentence.parse.with_words(sentence.plain_words) for sentence in sentences]
        graphs: list[str | None] = [""] * len(sentences)
        if self._reader.needs_graphs:
            graphs = self._graph_parser.parse(plain_parses)
        return [
            self._reading(plain_parse, graph, sentence.parse.tokens())
            for sentence, plain_parse, graph in zip(sentences, plain_parses, graphs, strict=True)
        ]

    def generate(self, requests: Sequence[tuple[Reading, Tree]], search: Search) -> list[list[Draft]]:
        """Returns the drafts for each reading and template, best first, over several whole parses of the template."""
        plans = []
        examples = []
        parses_and_templates = [(reading.parse, template) for reading, template in requests]
        for plan in whole_parses(parses_and_templates, self._expander, search.beams, grafts=True):
            reading, _ = requests[plan.row]
            try:
                examples.append(self._reader.example(reading.meaning, plan.parse))
            except InputError:  # The parse has grown past a limit.
                continue
            plans.append(plan)

        beams = self._writer.write(
            examples,
            search.beams,
            most_steps=round(_UNGUIDED_SLACK * self._reader.max_words),
            temperature=0.0 if search.sampling_seed is None else self._temperature,
            seed=search.sampling_seed,
        )
        drafts: list[list[Draft]] = [[] for _ in requests]
        for plan, beam in zip(plans, beams, strict=True):
            reading, template = requests[plan.row]
            drafts[plan.row] += self._drafts(beam, plan, reading, template)
        return [sorted(row_drafts, key=lambda draft: -draft.log_probability) for row_drafts in drafts]

    def _reading(self, parse: Tree, graph: str | None, words_to_write: Sequence[str]) -> Reading | InputError:
        if graph is None:
            return InputError("the AMR parser gave no graph for the sentence.")
        try:
            return Reading(parse, self._reader.meaning(parse, read_graph(graph) if graph else None, words_to_write))
        except InputError as error:
            return error

    def _drafts(self, beam: list[Written], plan: Plan, reading: Reading, template: Tree) -> list[Draft]:
        drafts = []
        for written in beam:
            words = self._reader.words(written.tokens, reading.meaning, plan.parse)
            leaves = plan.leaves_of_words(template, len(words))
            drafts.append(Draft(words, leaves, plan.log_probability + written.log_probability, written.finished))
        return drafts

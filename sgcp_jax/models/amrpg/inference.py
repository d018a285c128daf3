"""AMRPG or one of its baselines as a generator: sentence to graph, template to whole parse, and both to words."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from sgcp_jax.contracts import GraphParser
from sgcp_jax.errors import InputError
from sgcp_jax.models.amrpg.inputs import Meaning, Reader
from sgcp_jax.models.parse_generator.inference import ParseGenerator, under_leaves
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.paraphraser.generator import Draft, Traits
from sgcp_jax.paraphraser.options import Settings
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.amr import read_graph
from sgcp_jax.syntax.graft import grafted
from sgcp_jax.syntax.tree import Tree

_UNGUIDED_SLACK = 1.5  # An output may run this far past the limit on sources before it is cut short.


class Reading(NamedTuple):
    parse: Tree
    meaning: Meaning


class AmrpgGenerator:
    def __init__(self, spec: Seq2SeqSpec, params: Any, graphs: GraphParser, parses: ParseGenerator) -> None:
        self._params, self._writer, self._graphs, self._parses = params, Writer(spec, params), graphs, parses
        self._reader, steering = Reader(**spec.settings["reader"]), spec.settings["steering"]
        self._temperature, limit = steering["temperature"], self._reader.max_words
        self.traits = Traits(limit, 1, limit, spec.settings["cased"], steering["rerank"])

    @property
    def identity(self) -> str:
        graphs = self._graphs.identity if self._reader.needs_graphs else ""
        return (
            f"{digest(self._params)} {self._reader} {self.traits} {self._temperature} {graphs} {self._parses.identity}"
        )

    def takes_placeholders(self, template: Tree | None) -> bool:
        return template is None or not template.is_whole  # A whole parse has a tag for each word of a name.

    def check_template(self, template: Tree) -> None:
        self._reader.check_shape(template)

    def check_source(self, words: Sequence[str]) -> None:
        self._reader.check_words(len(words))

    def read(self, sources: Sequence[tuple[Tree, Sequence[str]]]) -> list[Reading | InputError]:
        plain = [parse.with_words(words) for parse, words in sources]
        graphs = self._graphs.parse(plain) if self._reader.needs_graphs and plain else [""] * len(plain)

        def reading(parse: Tree, graph: str | None, written: Sequence[str]) -> Reading | InputError:
            if graph is None:
                return InputError("the AMR parser gave no graph for the sentence.")
            try:
                return Reading(parse, self._reader.meaning(parse, read_graph(graph) if graph else None, written))
            except InputError as error:
                return error

        return list(map(reading, plain, graphs, (parse.tokens() for parse, _ in sources)))

    def generate(self, requests: Sequence[tuple[Reading, Tree]], beams: int, settings: Settings) -> list[list[Draft]]:
        parses, jobs, examples = self._whole_parses(requests, max(1, beams // 2)), [], []
        for row, parse in parses:
            with contextlib.suppress(InputError):  # The parse has grown past a limit.
                examples.append(self._reader.example(requests[row][0].meaning, parse))
                jobs.append((row, parse))
        samples = settings.seed is not None and settings.beam is None
        steps = round(_UNGUIDED_SLACK * self._reader.max_words)
        found = self._writer.write(examples, beams, steps, self._temperature * samples, settings.seed)

        drafts: list[list[Draft]] = [[] for _ in requests]
        for (row, parse), beam in zip(jobs, found, strict=True):
            (_, meaning), template = requests[row]
            owners = [leaf for leaf, node in enumerate(under_leaves(template, parse)) for _ in node.leaves()]
            for tokens, log_probability, finished in beam:
                words = self._reader.words(tokens, meaning, parse)
                # Unguided, a model may write more or fewer words than the parse has tags.
                leaves = [owners[place * len(owners) // len(words)] for place in range(len(words))]
                drafts[row].append(Draft(words, leaves, parses[row, parse] + log_probability, finished))
        return [sorted(own, key=lambda draft: -draft.log_probability) for own in drafts]

    def _whole_parses(self, requests: Sequence[tuple[Reading, Tree]], count: int) -> dict[tuple[int, Tree], float]:
        """Each row's template, or what the parse generator and the source's own phrases make of it.

        With each is its log-probability. The source's own phrases count as certain.
        """
        whole = [(row, template) for row, (_, template) in enumerate(requests) if template.is_whole]
        cut = {row: (own.parse, template) for row, (own, template) in enumerate(requests) if not template.is_whole}
        beams = zip(cut, self._parses.expand(list(cut.values()), count), strict=True)
        generated = {(row, parse): score for row, beam in beams for parse, score in reversed(beam)}
        grafts = ((row, parse) for row, request in cut.items() if (parse := grafted(*request)))
        return generated | dict.fromkeys([*whole, *grafts], 0.0)

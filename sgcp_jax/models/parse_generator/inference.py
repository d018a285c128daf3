"""Expands templates into whole parses with an exported Transformer."""

from collections.abc import Sequence

from sgcp_jax.models.parse_generator.inputs import example, expanded
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.tree import Tree


def load(export: Export) -> "ParseGenerator":
    """Returns the expander of an exported model."""
    return ParseGenerator(export)


class ParseGenerator:
    """A trained parse generator as an `Expander`."""

    def __init__(self, export: Export) -> None:
        self._writer = Writer(Seq2SeqSpec.of(export), export.params)
        self.identity = digest(export.params)

    def expand(self, requests: Sequence[tuple[Tree, Tree]], count: int) -> list[list[tuple[Tree, float]]]:
        """Returns up to `count` whole parses, with their log-probabilities, for each sentence's parse and template."""
        beams = self._writer.write([example(parse, template) for parse, template in requests], count)
        expansions = []
        for (_, template), beam in zip(requests, beams, strict=True):
            expansions.append([(expanded(template, written.tokens), written.log_probability) for written in beam])
        return expansions

"""Finds AMR graphs with an exported Transformer."""

import json
from collections.abc import Sequence

from sgcp_jax.models.amr_parser import inputs
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.amr import write_graph
from sgcp_jax.syntax.tree import Tree


def load(export: Export) -> "AmrParser":
    """Returns the parser of an exported model."""
    return AmrParser(export)


class AmrParser:
    """A trained AMR parser as a `GraphParser`."""

    def __init__(self, export: Export) -> None:
        spec = Seq2SeqSpec.of(export)
        self._writer = Writer(spec, export.params)
        self._concepts = json.loads(spec.files[inputs.CONCEPTS])
        self.identity = f"amr {digest(export.params)}"

    def parse(self, sentences: Sequence[Tree]) -> list[str | None]:
        """Returns a graph in PENMAN notation for the words of each parse. It never fails to give one."""
        distinct = list(dict.fromkeys(sentences))
        beams = self._writer.write([inputs.example(parse) for parse in distinct], beams=1)
        graphs = {
            parse: write_graph(inputs.read_output(best.tokens, self._concepts))
            for parse, (best,) in zip(distinct, beams, strict=True)
        }
        return [graphs[parse] for parse in sentences]

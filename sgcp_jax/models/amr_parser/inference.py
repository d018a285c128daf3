"""Parses with an exported Transformer."""

import functools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sgcp_jax.models.amr_parser import inputs as notation
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.spec import AMR_PARSER, Seq2SeqSpec
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.amr import write_graph
from sgcp_jax.syntax.tree import Tree


class _Loaded(NamedTuple):
    writer: Writer
    concepts: dict[str, str]
    fingerprint: str


class TransformerParser:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._location = location if isinstance(location, str) else Path(location)

    @functools.cached_property
    def _loaded(self) -> _Loaded:
        description, params = read_model(self._location)
        spec = Seq2SeqSpec.described_by(description, AMR_PARSER, self._location)
        with description.of_kind(AMR_PARSER, "", self._location):
            return _Loaded(Writer(spec, params), json.loads(spec.files[notation.CONCEPTS]), digest(params))

    @property
    def identity(self) -> str:
        return f"amr {self._loaded.fingerprint}"

    def parse(self, sentences: Sequence[Tree]) -> list[str | None]:
        writer, concepts, _ = self._loaded
        distinct = list(dict.fromkeys(sentences))
        beams = zip(distinct, writer.write(list(map(notation.example, distinct)), beams=1), strict=True)
        graphs = {tree: write_graph(notation.read_output(beam[0].tokens, concepts)) for tree, beam in beams}
        return [graphs[tree] for tree in sentences]

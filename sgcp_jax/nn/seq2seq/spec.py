"""All that defines one of the Transformer's models but its weights, and how that is stored."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sgcp_jax.nn import frozen_t5 as t5
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, Vocabulary
from sgcp_jax.runtime.model_folder import Description

AMRPG, AMR_PARSER, PARSE_GENERATOR = "amrpg", "amr-parser", "parse-generator"

_NAMES = {AMRPG: "an AMRPG model", AMR_PARSER: "an AMR parser", PARSE_GENERATOR: "a parse generator"}
_VOCABULARY = "vocabulary.json"


@dataclasses.dataclass(frozen=True)
class Seq2SeqSpec:
    kind: str
    config: Seq2SeqConfig
    vocabulary: Vocabulary
    pretrained: t5.FrozenT5 | None
    settings: Mapping[str, Any]  # These and the files are the kind's own.
    files: Mapping[str, bytes]

    def describe(self) -> Description:
        files = {**self.files, _VOCABULARY: self.vocabulary.serialized}
        settings = {"config": dataclasses.asdict(self.config), **self.settings}
        return Description(self.kind, settings, files | (self.pretrained.files if self.pretrained else {}))

    @classmethod
    def described_by(cls, description: Description, kind: str, location: object) -> "Seq2SeqSpec":
        with description.of_kind(kind, _NAMES[kind], location) as stored:
            settings, files = dict(stored), dict(description.files)
            sizes = settings.pop("config")
            config = Seq2SeqConfig(**{**sizes, "encoder_layers": tuple(sizes["encoder_layers"])})
            vocabulary = Vocabulary(files.pop(_VOCABULARY))
            frozen = {name: files.pop(name) for name in t5.FILES if name in files}
            return cls(kind, config, vocabulary, t5.FrozenT5(frozen) if frozen else None, settings, files)

    def encode(self, examples: Sequence[Example]) -> list[list[np.ndarray]]:
        """Runs any pretrained encoder, once for each distinct text."""
        texts = list(dict.fromkeys(tuple(example.text) for example in examples))
        states = dict(zip(texts, self.pretrained.states(texts), strict=True)) if self.pretrained else {}
        return [self.vocabulary.encode(example, states.get(tuple(example.text))) for example in examples]

"""All that defines one of the Transformer's models but its weights, and how that is stored."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sgcp_jax.nn import frozen_t5
from sgcp_jax.nn.frozen_t5 import FrozenT5
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, Vocabulary
from sgcp_jax.runtime.model_folder import Description, Export

_VOCABULARY = "vocabulary.json"


@dataclasses.dataclass(frozen=True)
class Seq2SeqSpec:
    """The network's sizes, its vocabulary and any frozen encoder. `settings` and `files` are the model's own."""

    config: Seq2SeqConfig
    vocabulary: Vocabulary
    pretrained: FrozenT5 | None
    settings: Mapping[str, Any]
    files: Mapping[str, bytes]

    def describe(self, kind: str) -> Description:
        """Returns the form in which it is stored."""
        settings = {"config": dataclasses.asdict(self.config), **self.settings}
        files = {**self.files, _VOCABULARY: self.vocabulary.serialized}
        if self.pretrained:
            files |= self.pretrained.files
        return Description(kind, settings, files)

    @classmethod
    def of(cls, export: Export) -> "Seq2SeqSpec":
        """Reads what `describe` stored."""
        with export.reporting_damage():
            settings = dict(export.description.settings)
            sizes = settings.pop("config")
            config = Seq2SeqConfig(**{**sizes, "encoder_layers": tuple(sizes["encoder_layers"])})

            files = dict(export.description.files)
            vocabulary = Vocabulary(files.pop(_VOCABULARY))
            t5_files = {name: files.pop(name) for name in frozen_t5.FILES if name in files}
            return cls(config, vocabulary, FrozenT5(t5_files) if t5_files else None, settings, files)

    def encode(self, examples: Sequence[Example]) -> list[Any]:
        """Returns the record of each example. Any pretrained encoder runs once for each distinct text."""
        states: dict[tuple[str, ...], np.ndarray] = {}
        if self.pretrained:
            texts = list(dict.fromkeys(tuple(example.text) for example in examples))
            states = dict(zip(texts, self.pretrained.states(texts), strict=True))
        return [self.vocabulary.encode(example, states.get(tuple(example.text))) for example in examples]

"""Runs a trained classifier, such as the one that tells which pairs are paraphrases."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np
from jaxtyping import Int
from tqdm import tqdm

from sgcp_jax.models.classifier.network import Classifier
from sgcp_jax.models.classifier.spec import ClassifierSpec, normal_form, padded
from sgcp_jax.nn.bert import Bert
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.text.files import chunks

_TOKENS_AT_ONCE = 1024


class Detector:
    def __init__(self, spec: ClassifierSpec, params: Any) -> None:
        self._spec, self._variables = spec, jax.device_put({"params": params})
        self._logits = jax.jit(Classifier(Bert(spec.config), spec.classes).apply)

    @classmethod
    def load(cls, location: str | Path) -> Self:
        description, params = read_model(location)
        return cls(ClassifierSpec.described_by(description, location), params)

    def classes(self, texts: Sequence[Sequence[str]]) -> Int[np.ndarray, " rows"]:
        """Of each sentence or pair. For a paraphrase classifier, 1 is a paraphrase."""
        encoded = [self._spec.encode(*map(normal_form, own)) for own in texts]
        by_size = defaultdict(list)
        for index, (ids, _) in enumerate(encoded):
            step = 4 if len(ids) <= 40 else 16  # Each size costs a compilation.
            by_size[min(len(ids) + -len(ids) % step, self._spec.config.positions)].append(index)

        verdicts = np.zeros(len(texts), int)
        with tqdm(total=len(texts), desc="classifying", unit=" rows", leave=False, disable=None) as bar:
            for size, indices in by_size.items():
                rows = max(1, _TOKENS_AT_ONCE // size)
                for chosen in chunks(indices, rows):
                    tokens = padded([encoded[index] for index in np.resize(chosen, rows)], size)
                    with jax.default_matmul_precision("highest"):  # For the same verdicts on every device.
                        logits = np.asarray(self._logits(self._variables, tokens))
                    verdicts[chosen] = logits[: len(chosen)].argmax(axis=-1)
                    bar.update(len(chosen))
        return verdicts

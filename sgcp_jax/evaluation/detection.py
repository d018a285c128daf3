"""Asks an exported classifier which pairs are paraphrases."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import jax
import numpy as np
from jaxtyping import Bool
from tqdm import tqdm

from sgcp_jax.data.classifier.spec import ClassifierSpec, normal_form, padded
from sgcp_jax.models.bert import Bert, Classifier
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.text.files import chunks

_TOKENS_AT_ONCE = 1024


class Detector:
    def __init__(self, location: str | Path) -> None:
        description, params = read_model(location)
        self._spec = ClassifierSpec.described_by(description, location)
        self._variables = jax.device_put({"params": params})
        self._logits = jax.jit(Classifier(Bert(self._spec.config)).apply)

    def are_paraphrases(self, pairs: Sequence[tuple[str, str]]) -> Bool[np.ndarray, " pairs"]:
        encoded = [self._spec.encode(*map(normal_form, pair)) for pair in pairs]
        by_size = defaultdict(list)
        for index, (ids, _) in enumerate(encoded):
            step = 4 if len(ids) <= 40 else 16  # Each size costs a compilation.
            by_size[min(len(ids) + -len(ids) % step, self._spec.config.positions)].append(index)

        verdicts = np.zeros(len(pairs), bool)
        with tqdm(total=len(pairs), desc="classifying", unit=" pairs", leave=False, disable=None) as bar:
            for size, indices in by_size.items():
                rows = max(1, _TOKENS_AT_ONCE // size)
                for chosen in chunks(indices, rows):
                    tokens = padded([encoded[index] for index in np.resize(chosen, rows)], size)
                    with jax.default_matmul_precision("highest"):  # For the same verdicts on every device.
                        logits = np.asarray(self._logits(self._variables, tokens))
                    verdicts[chosen] = logits[: len(chosen)].argmax(axis=-1) == 1
                    bar.update(len(chosen))
        return verdicts

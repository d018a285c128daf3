"""Runs a trained classifier, such as the one that tells which pairs are paraphrases."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Int

from sgcp_jax.data.normal_form import normal_form
from sgcp_jax.models.classifier.network import Classifier
from sgcp_jax.models.classifier.spec import ClassifierSpec
from sgcp_jax.nn.bert import Bert, Tokens
from sgcp_jax.nn.bert_tokens import BertTokenizer, padded
from sgcp_jax.runtime.batching import Batcher, Sizing
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.progress import progress_bar

_TOKENS_AT_ONCE = 1024


def load(export: Export) -> "Detector":
    """Returns the classifier of an exported model."""
    return Detector(ClassifierSpec.of(export), export.params)


class Detector:
    """A trained network as a `Classifier`."""

    def __init__(self, spec: ClassifierSpec, params: Any) -> None:
        self._tokenizer = BertTokenizer(spec.config, spec.tokenizer, spec.max_length)
        steps = [*range(4, 41, 4), *range(48, spec.max_length, 16)]
        sizes = [size for size in steps if size < spec.max_length] + [spec.max_length]
        model = Classifier(Bert(spec.config), spec.classes)
        self._batcher = Batcher(functools.partial(_classes, model), params, Sizing(sizes, _TOKENS_AT_ONCE))

    def classes(self, texts: Sequence[Sequence[str]]) -> Int[np.ndarray, " rows"]:
        """Returns the number of the class of each sentence or pair."""
        encoded = [self._tokenizer.encode(*map(normal_form, row)) for row in texts]

        def build(rows: list[int], size: int) -> Tokens:
            return padded([encoded[row] for row in rows], size)

        predictions = self._batcher.run([len(row.ids) for row in encoded], build)
        classes = np.zeros(len(texts), int)
        for row, predicted in progress_bar(predictions, "classifying", len(texts), unit=" rows", leave=False):
            classes[row] = predicted
        return classes


@functools.partial(jax.jit, static_argnames="model")
def _classes(model: Classifier, params: Any, tokens: Tokens) -> jax.Array:
    with jax.default_matmul_precision("highest"):  # For the same classes on every device.
        logits: Any = model.apply({"params": params}, tokens)
    return logits.argmax(axis=-1)

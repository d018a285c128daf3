"""A classifier of sentences or pairs as a task for the training loop."""

import hashlib
import logging
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
import optax
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.data.batches import Batches
from sgcp_jax.data.labelled import Labelled, draw_labelled
from sgcp_jax.data.store import Record, Store
from sgcp_jax.models.classifier.network import Classifier
from sgcp_jax.models.classifier.spec import ClassifierSpec, padded
from sgcp_jax.nn.bert import Bert, Tokens
from sgcp_jax.nn.bert_weights import read_pretrained
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training.task import Task

_log = logging.getLogger(__name__)


def classifier_task(config: ConfigDict, tables: Sequence[str], init_from: str | None = None) -> Task:
    """With `init_from`, that exported classifier stands in for the pretrained encoder and the new head."""
    data = config.data
    train, val = draw_labelled(tables, data.train_pairs, data.val_pairs, data.positive_share)
    _log.info("drew %d pairs to train on and %d to hold out", len(train), len(val))
    return labelling_task(config, (train, val), 2, init_from)


def labelling_task(
    config: ConfigDict, splits: tuple[list[Labelled], list[Labelled]], classes: int, init_from: str | None = None
) -> Task:
    """`splits` are the rows to train on and those to hold out."""
    data = config.data
    if init_from is None:
        pretrained = read_pretrained(config.model.pretrained)
        spec = ClassifierSpec(pretrained.config, pretrained.tokenizer, data.max_length, classes)
        known = {"encoder": pretrained.params}
    else:
        description, known = read_model(init_from)
        spec = ClassifierSpec.described_by(description, init_from)
    model = Classifier(Bert(spec.config, config.train.dropout, config.model.frozen_layers), spec.classes)

    def batches(split: list[Labelled]) -> Batches:
        def record(row: Labelled) -> Record:
            ids, segments = spec.encode(*row.texts)
            return Record([ids, segments, np.array([row.label])], [len(ids)])

        store = Store(repr((spec.describe(), split)), lambda: map(record, split))
        size, buckets = config.train.batch_size, [[length] for length in sorted(data.buckets)]
        return Batches(store, _build, buckets, size, devices.local_rows(size, config.train.accumulate), config.seed)

    train, val = batches(splits[0]), batches(splits[1]) if splits[1] else None

    def init(key: Array) -> Any:
        def unknown(key: Array) -> Any:  # Compiled, so that the other weights are never drawn.
            params = model.init(key, train.at(0).arrays[0])["params"]
            return {name: value for name, value in params.items() if name not in known}

        return {**known, **jax.jit(unknown)(key)}

    def losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        tokens, labels = arrays
        logits: Any = model.apply({"params": params}, tokens, keys)
        loss = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
        return {"loss": loss, "accuracy": (logits.argmax(axis=-1) == labels).astype(loss.dtype)}

    return Task(spec.describe(), hashlib.sha256(repr(splits).encode()).hexdigest(), train, val, init, losses)


def _build(records: list[list[np.ndarray]], shape: tuple[int, ...], _: np.ndarray) -> tuple[Tokens, np.ndarray]:
    return padded(records, shape[0]), np.concatenate([label for *_, label in records])

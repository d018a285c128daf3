"""The chart parser as a task for the training loop."""

import logging
from collections.abc import Sequence
from typing import Any

import jax
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.data.batches import Batches
from sgcp_jax.errors import InputError
from sgcp_jax.models.chart_parser.inputs import Treebank, build
from sgcp_jax.models.chart_parser.network import SpanScorer, losses
from sgcp_jax.models.chart_parser.spec import ChartSpec
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training.task import Task

_log = logging.getLogger(__name__)


def parser_task(config: ConfigDict, paths: Sequence[str], init_from: str | None = None) -> Task:
    """With `init_from`, the sizes, vocabulary and first weights are that exported parser's."""
    treebank, params = Treebank(paths), None
    if init_from is None:
        spec = treebank.spec(**config.model)
    else:
        description, params = read_model(init_from)
        spec = ChartSpec.described_by(description, init_from)
    model = SpanScorer(spec.config, config.train.dropout)

    def batches(split: str) -> Batches | None:
        store, size = treebank.store(split, spec, config.data.max_length), config.train.batch_size
        _log.info("%s: %d parses, and %d left out as too long", split, len(store), store.left_out)
        buckets, rows = list(zip(sorted(config.data.buckets))), devices.local_rows(size, config.train.accumulate)
        return Batches(store, build, buckets, size, rows, config.seed) if store else None

    train, val = batches("train"), batches("val")
    if train is None:
        raise InputError(f"{', '.join(paths)}: found no parse of at most config.data.max_length words to train on.")

    def init(key: Array) -> Any:
        return jax.jit(model.init)(key, train.at(0).arrays[0])["params"] if params is None else params

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        words, labels, tags = arrays
        logits: Any = model.apply({"params": params}, words, keys)
        return losses(logits, words.length, labels, tags)

    return Task(spec.describe(), treebank.fingerprint, train, val, init, task_losses)

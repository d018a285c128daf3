"""SGCP as a task for the training loop."""

import dataclasses
import itertools
import logging
from typing import Any

import jax
from jaxtyping import Array
from ml_collections import ConfigDict
from tqdm import tqdm

from sgcp_jax.data.bank import LAYOUT, Bank
from sgcp_jax.data.batches import Batches
from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.store import Store
from sgcp_jax.errors import InputError
from sgcp_jax.models.sgcp.config import Steering
from sgcp_jax.models.sgcp.examples import Examples, bucket_sizes, greatest_height
from sgcp_jax.models.sgcp.inputs import Encoder
from sgcp_jax.models.sgcp.loss import losses
from sgcp_jax.models.sgcp.network import SGCP
from sgcp_jax.models.sgcp.spec import Spec, model_config
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training.task import Task

_log = logging.getLogger(__name__)
_MOST_BANK_PAIRS = 400_000  # Their counts are held in memory.


def sgcp_task(config: ConfigDict, corpus: PreparedData | DemoCorpus, init_from: str | None = None) -> Task:
    """With `init_from`, the sizes, vocabulary and first weights are that exported model's."""
    if init_from is None:
        sizes = config.model.to_dict()
        subwords = corpus.subwords.limited(sizes.pop("vocab_size"))
        network, params, heights = model_config(subwords, **sizes), None, []
    else:
        description, params = read_model(init_from)
        earlier = Spec.described_by(description, init_from)
        network, subwords = earlier.config, earlier.subwords
        heights = [earlier.least_height, earlier.greatest_height]
        _log.info("using the sizes and vocabulary of %s, and its weights unless the run resumes", init_from)
    model = SGCP(dataclasses.replace(network, placeholders=config.data.masked > 0), config.train.dropout)

    def load(split: str) -> tuple[Store, Batches | None]:
        examples = Examples(
            Encoder(subwords, model.config.vocab_size),
            both_directions=config.data.both_directions and split == "train",
            max_length=config.data.max_length,
            least_height=config.data.least_height,
            borrowed=config.data.borrowed,
            ragged=config.data.ragged,
            masked=config.data.masked,
            fixed_steps=model.config.released,
        )
        store = examples.store(
            f"{corpus.fingerprint} {split}",
            lambda: tqdm(corpus.pairs(split), desc=f"encoding {split}", unit=" pairs", leave=False, disable=None),
        )
        left_out = f" ({store.left_out} pairs left out as too long)" if store.left_out else ""
        _log.info("%s: %d examples%s", split, len(store), left_out)
        size, buckets = config.train.batch_size, bucket_sizes(config.data.buckets)
        rows = devices.local_rows(size, config.train.accumulate)
        return store, Batches(store, examples.build, buckets, size, rows, config.seed) if store else None

    (store, train), (_, val) = load("train"), load("val")
    if train is None:
        raise InputError("every training pair is longer than config.data.max_length. Raise it.")
    heights += [min(config.data.least_height, greatest_height(store)), greatest_height(store)]
    steering = Steering(**config.search) if any(config.search.values()) else None
    bank = _bank(corpus, stride=1 + len(store) // _MOST_BANK_PAIRS)
    spec = Spec(
        model.config, subwords, config.data.max_length, min(heights), max(heights), corpus.cased, steering, bank
    )

    def init(key: Array) -> Any:
        return jax.jit(model.init)(key, train.at(0).arrays[0])["params"] if params is None else params

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        inputs, targets = arrays
        return losses(model, params, inputs, targets, keys, config.train.teacher_forcing)

    return Task(spec.describe(), corpus.fingerprint, train, val, init, task_losses)


def _bank(corpus: PreparedData | DemoCorpus, stride: int) -> Bank:
    def learn() -> bytes:
        pairs = itertools.islice(corpus.pairs("train"), 0, None, stride)
        return Bank.learn(tqdm(pairs, desc="counting templates", unit=" pairs", leave=False, disable=None)).serialized

    return Bank(remembered("banks", (LAYOUT, corpus.fingerprint, stride), learn))

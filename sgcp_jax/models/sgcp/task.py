"""SGCP as a task for the training loop."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

import jax
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.contracts import BatchSource, Task
from sgcp_jax.data import prepared
from sgcp_jax.data.bank import BANK_FILE, learn_bank
from sgcp_jax.data.batches import Batches
from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.store import Store
from sgcp_jax.data.vocabulary import subwords_for
from sgcp_jax.errors import InputError
from sgcp_jax.models.sgcp.config import SGCPConfig, Steering
from sgcp_jax.models.sgcp.examples import Examples, PairSource, bucket_sizes, greatest_height
from sgcp_jax.models.sgcp.forcing import ForcedByBatch
from sgcp_jax.models.sgcp.inputs import Encoder
from sgcp_jax.models.sgcp.loss import losses
from sgcp_jax.models.sgcp.network import SGCP
from sgcp_jax.models.sgcp.preview import make_preview
from sgcp_jax.models.sgcp.spec import Spec, model_config
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.text.subwords import Subwords

_log = logging.getLogger(__name__)
# What a fine-tuned model inherits. A run that began without any of it goes on with it.
_INHERITED = ("config.placeholders", "max_length", "least_height", "greatest_height", "cased", "has_loose_mode")

Corpus = PreparedData | DemoCorpus


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for a folder of prepared pairs and perhaps a second of loose ones, or for the demo corpus."""
    if not data:
        _log.info("no --data given: training on the generated demo corpus")
        return corpus_task(config, DemoCorpus(), start)
    if len(data) > 2:
        raise InputError(
            f"unexpected argument {data[2]!r}. SGCP trains on one folder from `sgcp prepare`, and perhaps a second of "
            "loose pairs."
        )
    with prepared.paired(data, "SGCP") as (corpus, *loose):
        return corpus_task(config, corpus, start, *loose)


def corpus_task(config: ConfigDict, corpus: Corpus, start: Export | None = None, loose: Corpus | None = None) -> Task:
    """Returns the task for an open corpus. With `start`, the sizes, vocabulary and first weights are that model's."""
    earlier = Spec.of(start) if start else None
    if earlier:
        subwords = earlier.subwords
        network = earlier.config
    else:
        sizes = config.model.to_dict()
        vocab_size = sizes.pop("vocab_size")
        subwords = subwords_for([corpus, loose] if loose else [corpus], vocab_size)
        network = model_config(subwords, **sizes)
    network = dataclasses.replace(network, placeholders=config.data.masked > 0)

    train_store, train = _encode_split("train", corpus, loose, config, network, subwords)
    _, val = _encode_split("val", corpus, loose, config, network, subwords)
    if train is None:
        raise InputError("every training pair is longer than config.data.max_length. Raise it.")

    tallest = greatest_height(train_store)
    spec = Spec(
        network,
        subwords,
        max_length=config.data.max_length,
        least_height=min(config.data.least_height, tallest),
        greatest_height=tallest,
        cased=corpus.cased,
        steering=Steering(**config.search) if any(config.search.values()) else None,
        bank=learn_bank(corpus, examples=len(train_store)),
        has_loose_mode=loose is not None,
    )
    if earlier:
        spec = _with_what_was_learnt(spec, earlier)
    model = SGCP(network, config.train.dropout)

    def init(key: Array) -> Any:
        if start:
            return start.params
        inputs, _ = train.at(0).arrays
        return jax.jit(model.init)(key, inputs)["params"]

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        inputs, targets = arrays
        return losses(model, params, inputs, targets, keys, config.train.teacher_forcing, config.train.padded_loss)

    batches: BatchSource = train
    if config.train.forcing_draw == "batch":
        batches = ForcedByBatch(train, config.train.teacher_forcing, config.seed)
    revisable = ("steering", BANK_FILE, *(_INHERITED if start else ()))
    preview = make_preview(spec, corpus.pairs("val"))
    description = spec.describe(config.kind)
    return Task(description, _fingerprint(corpus, loose), batches, val, init, task_losses, revisable, preview=preview)


def _fingerprint(corpus: Corpus, loose: Corpus | None) -> str:
    return f"{corpus.fingerprint} {loose.fingerprint}" if loose else corpus.fingerprint


def _encode_split(
    split: str, corpus: Corpus, loose: Corpus | None, config: ConfigDict, network: SGCPConfig, subwords: Subwords
) -> tuple[Store, Batches | None]:
    examples = Examples(
        Encoder(subwords, network.vocab_size),
        both_directions=config.data.both_directions and split == "train",
        max_length=config.data.max_length,
        least_height=config.data.least_height,
        borrowed=config.data.borrowed,
        ragged=config.data.ragged,
        masked=config.data.masked,
        fixed_steps=network.released and config.train.padded_loss,
    )

    def pairs_of(part: Corpus) -> PairSource:
        return lambda: progress_bar(part.pairs(split), desc=f"encoding {split}", unit=" pairs", leave=False)

    identity = f"{_fingerprint(corpus, loose)} {split}"
    store = examples.store(identity, pairs_of(corpus), pairs_of(loose) if loose else None)
    left_out = f" ({store.left_out} pairs left out as too long)" if store.left_out else ""
    _log.info("%s: %d examples%s", split, len(store), left_out)
    if not store:
        return store, None
    return store, Batches.for_run(store, examples.build, bucket_sizes(config.data.buckets), config)


def _with_what_was_learnt(spec: Spec, earlier: Spec) -> Spec:
    """A fine-tuned model still knows the heights, the trees and the templates of its first training."""
    bank = earlier.bank.updated(spec.bank) if earlier.bank and spec.bank else spec.bank
    return dataclasses.replace(
        spec,
        least_height=min(spec.least_height, earlier.least_height),
        greatest_height=max(spec.greatest_height, earlier.greatest_height),
        cased=earlier.cased,
        bank=bank,
        has_loose_mode=spec.has_loose_mode or earlier.has_loose_mode,
    )

"""SGCP as a task for the training loop."""

import logging
from typing import Any

import jax
from jaxtyping import Array
from ml_collections import ConfigDict
from tqdm import tqdm

from sgcp_jax.data.batches import Batches
from sgcp_jax.data.demo import DemoCorpus
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.sgcp.arrays import Encoder
from sgcp_jax.data.sgcp.examples import Examples, bucket_sizes
from sgcp_jax.data.sgcp.spec import Spec, model_config
from sgcp_jax.errors import InputError
from sgcp_jax.models.sgcp.loss import losses
from sgcp_jax.models.sgcp.model import SGCP
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.training.task import Task

_log = logging.getLogger(__name__)


def sgcp_task(config: ConfigDict, corpus: PreparedData | DemoCorpus, init_from: str | None = None) -> Task:
    """With `init_from`, the sizes, vocabulary and first weights are that exported model's."""
    if init_from is None:
        sizes = config.model.to_dict()
        subwords = corpus.subwords.limited(sizes.pop("vocab_size"))
        model, params, heights = SGCP(model_config(subwords, **sizes), config.train.dropout), None, []
    else:
        description, params = read_model(init_from)
        earlier = Spec.described_by(description, init_from)
        model, subwords = SGCP(earlier.config, config.train.dropout), earlier.subwords
        heights = [earlier.least_height, earlier.greatest_height]
        _log.info("using the sizes and vocabulary of %s, and its weights unless the run resumes", init_from)

    def load(split: str) -> Examples:
        examples = Examples(
            tqdm(corpus.pairs(split), desc=f"reading {split}", unit=" pairs", leave=False, disable=None),
            Encoder(subwords, model.config.vocab_size),
            both_directions=config.data.both_directions and split == "train",
            max_length=config.data.max_length,
            least_height=config.data.least_height,
            fixed_steps=model.config.released,
            seed=config.seed,
        )
        left_out = f" ({examples.too_long} pairs left out as too long)" if examples.too_long else ""
        _log.info("%s: %d examples%s", split, len(examples), left_out)
        return examples

    def batches(examples: Examples) -> Batches:
        size, buckets = config.train.batch_size, bucket_sizes(config.data.buckets)
        return Batches(examples.build, examples.sizes, buckets, size, devices.padded_rows(size), config.seed)

    examples, held_out = load("train"), load("val")
    if not examples:
        raise InputError("every training pair is longer than config.data.max_length. Raise it.")
    train = batches(examples)
    heights += [min(config.data.least_height, examples.greatest_height), examples.greatest_height]
    spec = Spec(model.config, subwords, config.data.max_length, min(heights), max(heights), corpus.cased)

    def init(key: Array) -> Any:
        return jax.jit(model.init)(key, train.at(0).arrays[0])["params"] if params is None else params

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        inputs, targets = arrays
        return losses(model, params, inputs, targets, keys, config.train.teacher_forcing)

    val = batches(held_out) if held_out else None
    return Task(spec.describe(), corpus.fingerprint, train, val, init, task_losses)

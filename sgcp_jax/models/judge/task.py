"""Fine-tuning a judge's entailment model, as a task for the training loop."""

import hashlib
import logging
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data.batches import Batches
from sgcp_jax.data.store import Record, Store
from sgcp_jax.errors import InputError
from sgcp_jax.models.judge import inputs
from sgcp_jax.models.judge.loss import UNKNOWN, Labels, losses
from sgcp_jax.models.judge.network import Entailment, Grammar, beliefs
from sgcp_jax.models.judge.spec import Spec
from sgcp_jax.nn.adapters import adapting, new_adapters
from sgcp_jax.nn.entailment_weights import read_entailment_model
from sgcp_jax.runtime.hub import lasting_name
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.text.pretrained_tokens import PretrainedTokenizer
from sgcp_jax.text.tables import read_table
from sgcp_jax.text.tokens import MAX_CHARACTERS, gist

_log = logging.getLogger(__name__)
_COLUMNS = ("source", "output", "same_meaning", "grammatical")
_LABELS = {"1": 1, "0": 0, "1.0": 1, "0.0": 0, "": UNKNOWN}  # pandas adds the point if a column has an empty cell.
_VALIDATION_ONE_IN = 50


class Example(NamedTuple):
    """A row of a table."""

    source: str
    output: str
    same_meaning: int
    grammatical: int

    @property
    def is_validation(self) -> bool:
        """Tells whether the row is held out. All the outputs of one source are on one side."""
        return zlib.crc32(gist(self.source).encode()) % _VALIDATION_ONE_IN == 0


def make_task(config: ConfigDict, data: Sequence[str], start: Export | None) -> Task:
    """Returns the task for tables of labelled outputs. The head of `start` is not kept, since it will no longer fit."""
    if not data:
        raise InputError(f"a judge needs --data: one or more tables with the columns {', '.join(_COLUMNS)}.")
    examples = [example for table in data for example in read_examples(table)]
    spec = Spec(lasting_name(config.model.entailment), lasting_name(config.model.language_model))
    if start:
        earlier = Spec.of(start)
        spec = Spec(earlier.entailment, earlier.language_model)
    pretrained = read_entailment_model(spec.entailment)
    tokenizer = PretrainedTokenizer(pretrained.tokenizer)

    def record(example: Example) -> Record | None:
        sentences = [inputs.ordinary(text[:MAX_CHARACTERS]) for text in (example.source, example.output)]
        if not all(inputs.fits(tokenizer, sentence) for sentence in sentences):
            return None
        pair = inputs.encode(tokenizer, *sentences)
        return Record([*pair, np.array([example.same_meaning, example.grammatical])], [len(pair.forward)])

    def batches(name: str, split: list[Example]) -> Batches | None:
        store = Store(repr(("judge", pretrained.tokenizer, split)), lambda: map(record, split))
        _log.info("%s: %d examples (%d left out as too long)", name, len(store), store.left_out)
        limits = [[length] for length in sorted(config.data.buckets)]
        return Batches.for_run(store, _build, limits, config) if store else None

    train = batches("train", [example for example in examples if not example.is_validation])
    val = batches("val", [example for example in examples if example.is_validation])
    if train is None:
        raise InputError(f"{', '.join(data)}: no row is left to train on. Give more rows, of short sentences.")
    model = Entailment(pretrained.config, len(pretrained.params["logits"]["bias"]), config.train.dropout)

    def init(key: Array) -> Any:
        if start:
            return start.params
        grammar_key, adapter_key = jax.random.split(key)
        grammar = Grammar().init(grammar_key, jnp.zeros((1, 2 * pretrained.config.hidden_size)))["params"]
        return {"adapters": new_adapters(pretrained.params, config.model.rank, adapter_key), "grammar": grammar}

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        pairs, labels = arrays
        with adapting(params["adapters"]):
            return losses(beliefs(model, params, pairs, keys), labels)

    fingerprint = hashlib.sha256(repr(examples).encode()).hexdigest()
    frozen = {"pretrained": pretrained.params}
    return Task(spec.describe(config.kind), fingerprint, train, val, init, task_losses, frozen=frozen)


def read_examples(path: str) -> Iterator[Example]:
    """Yields the rows of a table of labelled outputs."""
    table = read_table(path, _is_header)
    if not _is_header(table.columns):
        raise InputError(f"{path} has {table.describe_columns()}. A judge's table needs {', '.join(_COLUMNS)}.")
    names = [column.lower() for column in table.columns]
    places = [names.index(column) for column in _COLUMNS]
    for row in table.rows:
        if row.problem:
            raise InputError(f"{path}, line {row.line}: {row.problem}")
        source, output, *labels = [row.cells[place].strip() for place in places]
        if not (source and output and all(label in _LABELS for label in labels)):
            raise InputError(f"{path}, line {row.line}: give two sentences, and labels that are 1, 0 or empty.")
        yield Example(source, output, *(_LABELS[label] for label in labels))


def _is_header(cells: Sequence[str]) -> bool:
    return set(_COLUMNS) <= set(map(str.lower, cells))


def _build(records: list[list[np.ndarray]], shape: tuple[int, ...], draws: np.ndarray) -> tuple[inputs.Pairs, Labels]:
    [size] = shape
    pairs = [inputs.Pair(forward, backward) for forward, backward, _ in records]
    labels = np.stack([label for _, _, label in records], axis=1)  # [label, batch]
    return inputs.padded(pairs, size), Labels(*labels)

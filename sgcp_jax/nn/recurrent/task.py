"""Makes a task for the training loop from what one of these models says of its examples and its loss."""

import hashlib
import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.contracts import PREVIEW_COUNT, Preview, Task
from sgcp_jax.data.batches import Batches, even_buckets
from sgcp_jax.data.pairs import Pair
from sgcp_jax.data.prepared import Combined
from sgcp_jax.data.store import Record, Store
from sgcp_jax.data.vocabulary import subwords_for
from sgcp_jax.errors import InputError
from sgcp_jax.nn.recurrent.arrays import Sequences
from sgcp_jax.nn.recurrent.search import search
from sgcp_jax.nn.recurrent.spec import Ids, RecurrentSpec
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.brackets import read_tree, write_tree
from sgcp_jax.syntax.tree import Tree

_log = logging.getLogger(__name__)
_LAYOUT = 1  # Raise it whenever the same sentences would give other records.
_ALL_TOO_LONG = "every training example is longer than config.data.max_length. Raise it."
_NO_EXAMPLES = "the data gives no training example. SCPN learns only from pairs whose parses differ."


class Objective(NamedTuple):
    """What one model learns."""

    network: nn.Module
    # From the parses of a pair's sentences, or of a single one, to examples. Each is a few sequences, or None if it is
    # over a limit.
    examples: Callable[[list[Tree]], Sequence[Sequence[Ids] | None]]
    axes: tuple[int, ...]  # For each of an example's sequences, a number from 0. Equal numbers are padded alike.
    losses: Callable[[Any, Any, Array | None], dict[str, Array]]  # Its arrays are those sequences, as `Sequences`.
    guide: Callable[[Tree], Ids]  # What the network reads of the parse whose shape it is to follow.


def make_spec(config: ConfigDict, corpus: Combined, start: Export | None, **further_sizes: int) -> RecurrentSpec:
    """Returns the spec of `start`, or else that of a new network whose fields are `config.model` and the others."""
    if start:
        return RecurrentSpec.of(start)
    subwords = subwords_for(corpus.parts, config.model.vocab_size)
    sizes = config.model.to_dict() | {"vocab_size": len(subwords.pieces), **further_sizes}
    return RecurrentSpec(sizes, subwords, config.data.max_length, corpus.cased, files={})


def recurrent_task(
    config: ConfigDict, corpus: Combined, spec: RecurrentSpec, objective: Objective, start: Export | None
) -> Task:
    """Returns the task. With `start`, the first weights are that exported model's."""

    def build(records: list[list[np.ndarray]], shape: tuple[int, ...], _draws: np.ndarray) -> tuple[Sequences, ...]:
        columns = zip(*records, strict=True)
        return tuple(Sequences.padded(ids, shape[axis]) for ids, axis in zip(columns, objective.axes, strict=True))

    def examples(split: str) -> Store:
        vocabulary = hashlib.sha256(spec.subwords.serialized).hexdigest()
        key = (_LAYOUT, config.kind, corpus.fingerprint, split, vocabulary, spec.max_length)
        store = Store(repr(key), lambda: _records(corpus, split, objective))
        _log.info("%s: %d examples, and %d left out as too long", split, len(store), store.left_out)
        return store

    def batches(store: Store) -> Batches:
        return Batches.for_run(store, build, even_buckets(store, config.data.shapes), config)

    train_examples = examples("train")
    if not train_examples:
        raise InputError(_ALL_TOO_LONG if train_examples.left_out else _NO_EXAMPLES)
    train = batches(train_examples)
    val_examples = examples("val")
    val = batches(val_examples) if val_examples else None

    def init(key: Array) -> Any:
        if start:
            return start.params
        empty = Sequences.padded([spec.sentence_ids([])], size=1)
        return jax.jit(objective.network.init)(key, empty, empty)["params"]

    preview = _preview(spec, corpus, objective)
    return Task(spec.describe(config.kind), corpus.fingerprint, train, val, init, objective.losses, preview=preview)


def _parses(pair: Pair) -> list[Tree]:
    return [read_tree(sentence.parse) for sentence in (pair.source, pair.target) if sentence.parse]


def _records(corpus: Combined, split: str, objective: Objective) -> Iterator[Record | None]:
    pairs = progress_bar(corpus.pairs(split), f"encoding {split}", corpus.count(split), unit=" rows", leave=False)
    for pair in pairs:
        for sequences in objective.examples(_parses(pair)):
            yield None if sequences is None else Record(sequences, _sizes(sequences, objective.axes))


def _sizes(sequences: Sequence[Ids], axes: tuple[int, ...]) -> list[int]:
    """Returns the length of the longest sequence on each axis."""
    sizes = [0] * (max(axes) + 1)
    for ids, axis in zip(sequences, axes, strict=True):
        sizes[axis] = max(sizes[axis], len(ids))
    return sizes


def _preview(spec: RecurrentSpec, corpus: Combined, objective: Objective) -> Preview | None:
    """Returns the greedy outputs for the first held-out rows that fit, each in the shape of its own reference."""
    fitting = (parses for parses in map(_parses, corpus.pairs("val")) if any(objective.examples(parses)))
    chosen = [(parses[0], parses[-1]) for parses in itertools.islice(fitting, PREVIEW_COUNT)]
    if not chosen:
        return None
    sources = [spec.sentence_ids(source.tokens()) for source, _ in chosen]
    guides = [objective.guide(reference) for _, reference in chosen]
    inputs = tuple(Sequences.padded(column, max(map(len, column))) for column in (sources, guides))

    def preview(params: Any) -> list[dict[str, str]]:
        hypotheses = search(objective.network, params, inputs, beams=1, steps=spec.max_length + 1)
        return [
            {
                "source": " ".join(source.tokens()),
                "template": write_tree(reference.without_words()),
                "output": " ".join(spec.words(tokens)),
                "reference": " ".join(reference.tokens()),
            }
            for (source, reference), [tokens] in zip(chosen, hypotheses.tokens.tolist(), strict=True)
        ]

    return preview

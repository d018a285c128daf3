"""Makes a task for the training loop from a way of turning parsed sentences into the Transformer's examples."""

import contextlib
import dataclasses
import hashlib
import itertools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data import prepared
from sgcp_jax.data.batches import Batches, even_buckets
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.store import Record, Store
from sgcp_jax.errors import InputError
from sgcp_jax.nn.frozen_t5 import FrozenT5
from sgcp_jax.nn.seq2seq.arrays import Noise
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, Vocabulary, padded
from sgcp_jax.nn.seq2seq.loss import losses
from sgcp_jax.nn.seq2seq.network import Seq2Seq
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.runtime import buckets
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.amr import Graph, read_graph
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks

_log = logging.getLogger(__name__)
_LAYOUT = 1  # Raise it whenever the same sentences would give other records or another vocabulary.
_MOST_COUNTED = 200_000  # Sentences, to learn a vocabulary from.
_EXAMPLES_AT_ONCE = 4096

Parsed = tuple[Tree, Graph]


class Corpus:
    """The source sentences of one or more prepared data sets. Without `needs_graphs`, each graph is empty."""

    def __init__(self, parts: Sequence[PreparedData], needs_graphs: bool) -> None:
        if needs_graphs and not all(part.has_graphs for part in parts):
            raise InputError("--data has no AMR graphs. Give `sgcp prepare` plain sentences or a PENMAN file.")
        self._parts = parts
        self._needs_graphs = needs_graphs
        self.cased = self._parts[0].cased
        self.fingerprint = hashlib.sha256(repr([part.fingerprint for part in self._parts]).encode()).hexdigest()

    def sentences(self, split: str, activity: str, most: int | None = None) -> Iterator[Parsed]:
        """Yields the parse and graph of each sentence, or of at most `most` that are evenly spread."""
        count = sum(part.count(split) for part in self._parts)
        stride = 1 + count // most if most else 1
        pairs = itertools.chain.from_iterable(part.pairs(split) for part in self._parts)
        chosen = itertools.islice(pairs, 0, None, stride)
        for pair in progress_bar(chosen, activity, count // stride, unit=" sentences", leave=False):
            graph = read_graph(pair.source.graph) if self._needs_graphs else []
            yield read_tree(pair.source.parse), graph


@contextlib.contextmanager
def open_corpus(locations: Sequence[str], needs_graphs: bool) -> Iterator[Corpus]:
    """Opens the prepared data sets in the given folders or buckets as one corpus."""
    if not locations:
        raise InputError("this model needs --data: one or more folders from `sgcp prepare`.")
    with contextlib.ExitStack() as stack:
        folders = [stack.enter_context(buckets.reading(location, prepared.FORMAT)) for location in locations]
        yield Corpus([PreparedData(folder) for folder in folders], needs_graphs)


class Objective(NamedTuple):
    """What one model teaches the Transformer. `Seq2SeqConfig` explains the fields that it has too."""

    make_example: Callable[[Tree, Graph], Example | None]  # None stands for a sentence over a limit.
    example_settings: object  # All that `make_example` depends on. Examples are cached under its repr.
    encoder_layers: tuple[int, ...]
    advance: str = ""
    hints: bool = True
    pretrained: str = ""  # A frozen T5 that reads each example's text.
    node_masking: float = 0.0
    drops_previous_words: bool = False  # Whether word dropout also hides the tokens that the decoder reads back.
    settings: Mapping[str, Any] = {}  # To be stored with the model.
    file_learners: Mapping[str, Callable[[Iterable[Parsed]], bytes]] = {}  # By the name of the file that each makes.


def seq2seq_task(config: ConfigDict, corpus: Corpus, objective: Objective, start: Export | None) -> Task:
    """Returns the task. With `start`, the sizes, vocabulary and first weights are that exported model's."""
    cache_key = (_LAYOUT, config.kind, corpus.fingerprint, objective.example_settings)
    spec = Seq2SeqSpec.of(start) if start else _new_spec(config, corpus, objective, cache_key)
    spec = dataclasses.replace(spec, settings=objective.settings)
    description = spec.describe(config.kind)
    checksums = [hashlib.sha256(content).hexdigest() for _, content in sorted(description.files.items())]

    def batches(split: str) -> Batches | None:
        store = Store(repr((cache_key, split, checksums)), lambda: _records(spec, corpus, split, objective))
        _log.info("%s: %d sentences, and %d left out as too long", split, len(store), store.left_out)
        return Batches.for_run(store, _build, even_buckets(store, config.data.shapes), config) if store else None

    train = batches("train")
    val = batches("val")
    if train is None:
        raise InputError("every training sentence is over a limit. Raise those in config.data.")

    model = Seq2Seq(spec.config, config.train.dropout)
    noise = Noise(
        nodes=objective.node_masking,
        words=config.train.word_dropout,
        previous=config.train.word_dropout if objective.drops_previous_words else 0.0,
        features=config.train.feature_dropout,
    )

    def init(key: Array) -> Any:
        if start:
            return start.params
        sides, targets = train.at(0).arrays
        return jax.jit(lambda *arguments: model.init(*arguments, method=_whole_pass))(key, sides, targets)["params"]

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        sides, targets = arrays
        return losses(model, params, sides, targets, noise, keys)

    return Task(description, corpus.fingerprint, train, val, init, task_losses)


def _new_spec(config: ConfigDict, corpus: Corpus, objective: Objective, cache_key: object) -> Seq2SeqSpec:
    sizes = config.model
    pretrained = FrozenT5.read(objective.pretrained) if objective.pretrained else None

    def counted_sentences() -> Iterator[Parsed]:
        return corpus.sentences("train", "counting words", _MOST_COUNTED)

    def learn_vocabulary() -> bytes:
        examples = filter(None, itertools.starmap(objective.make_example, counted_sentences()))
        return Vocabulary.learn(examples, sizes.feature_count, sizes.token_count).serialized

    def learned_file(name: str) -> bytes:
        return remembered("vocabularies", (cache_key, name), lambda: objective.file_learners[name](counted_sentences()))

    vocabulary_key = (cache_key, sizes.feature_count, sizes.token_count)
    vocabulary = Vocabulary(remembered("vocabularies", vocabulary_key, learn_vocabulary))
    network = Seq2SeqConfig(
        feature_count=len(vocabulary.features),
        token_count=len(vocabulary.tokens),
        hidden_size=sizes.hidden_size,
        wide_size=sizes.wide_size,
        heads=sizes.heads,
        encoder_layers=objective.encoder_layers,
        decoder_layers=sizes.decoder_layers,
        hints=objective.hints,
        advance=objective.advance,
    )
    files = {name: learned_file(name) for name in objective.file_learners}
    return Seq2SeqSpec(network, vocabulary, pretrained, settings={}, files=files)


def _records(spec: Seq2SeqSpec, corpus: Corpus, split: str, objective: Objective) -> Iterator[Record | None]:
    examples = itertools.starmap(objective.make_example, corpus.sentences(split, f"encoding {split}"))
    for chunk in chunks(examples, _EXAMPLES_AT_ONCE):
        kept = [example for example in chunk if example is not None]
        for example, parts in zip(kept, spec.encode(kept), strict=True):
            yield Record(parts, example.sizes)
        yield from itertools.repeat(None, len(chunk) - len(kept))


def _build(records: list[list[np.ndarray]], shape: tuple[int, ...], draws: np.ndarray) -> Any:
    return padded(records, shape)


def _whole_pass(model: Seq2Seq, sides: Any, targets: Any) -> Array:
    """Uses every weight once, so that initialising it creates them all."""
    return model(model.encode(sides), targets.tokens)

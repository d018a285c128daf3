"""Makes a task for the training loop from a way of turning parsed sentences into the Transformer's examples."""

import contextlib
import dataclasses
import hashlib
import itertools
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array
from ml_collections import ConfigDict

from sgcp_jax.contracts import Task
from sgcp_jax.data import prepared
from sgcp_jax.data.batches import Batches, even_buckets
from sgcp_jax.data.pairs import Pair
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.store import Record, Store
from sgcp_jax.errors import InputError
from sgcp_jax.nn.frozen_t5 import FrozenT5
from sgcp_jax.nn.seq2seq import in_step
from sgcp_jax.nn.seq2seq.arrays import Noise, Side, Targets
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, Vocabulary, padded
from sgcp_jax.nn.seq2seq.loss import losses
from sgcp_jax.nn.seq2seq.network import Seq2Seq
from sgcp_jax.nn.seq2seq.preview import Basis, Output, make_preview
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.model_folder import Export
from sgcp_jax.runtime.progress import progress_bar
from sgcp_jax.syntax.amr import read_graph
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks

_log = logging.getLogger(__name__)
_LAYOUT = 1  # Raise it whenever the same sentences would give other records or another vocabulary.
_MOST_COUNTED = 200_000  # Sentences, to learn a vocabulary from.
_MOST_MEASURED = 1000  # Sentences, to estimate the size of all T5's states from.
_EXAMPLES_AT_ONCE = 4096
_T5 = "t5"  # The name of its weights, if it runs in the step.

Parsed = tuple[Tree, Basis]


class Corpus(prepared.Combined):
    """The source sentences of one or more prepared data sets. Without `needs_graphs`, each graph is empty."""

    def __init__(self, parts: Sequence[PreparedData], needs_graphs: bool) -> None:
        if needs_graphs and not all(part.has_graphs for part in parts):
            raise InputError("--data has no AMR graphs. Give `sgcp prepare` plain sentences or a PENMAN file.")
        super().__init__(parts)
        self._needs_graphs = needs_graphs

    def sentences(self, split: str, activity: str, most: int | None = None) -> Iterator[Parsed]:
        """Yields the parse and basis of each sentence, or of at most `most` that are evenly spread."""
        count = self.count(split)
        stride = 1 + count // most if most else 1
        chosen = itertools.islice(self.pairs(split), 0, None, stride)
        for pair in progress_bar(chosen, activity, count // stride, unit=" sentences", leave=False):
            yield self.parsed(pair)

    def parsed(self, pair: Pair) -> Parsed:
        """Returns what is learnt from a pair or a single sentence: the source's parse and graph."""
        graph = read_graph(pair.source.graph) if self._needs_graphs else []
        return read_tree(pair.source.parse), graph


@contextlib.contextmanager
def open_corpus(locations: Sequence[str], needs_graphs: bool, corpus_type: type[Corpus] = Corpus) -> Iterator[Corpus]:
    """Opens the prepared data sets in the given folders or buckets as one corpus."""
    with prepared.opened(locations) as parts:
        yield corpus_type(parts, needs_graphs)


class Objective(NamedTuple):
    """What one model teaches the Transformer. `Seq2SeqConfig` explains the fields that it has too."""

    make_example: Callable[[Tree, Basis], Example | None]  # None stands for a sentence over a limit.
    example_settings: object  # All that `make_example` depends on. Examples are cached under its repr.
    show: Callable[[Output], dict[str, str]]  # Puts a held-out sentence and the model's output for it into words.
    encoder_layers: tuple[int, ...]
    advance: str = ""
    hints: bool = True
    pretrained: str = ""  # A frozen T5 that reads each example's text.
    most_stored_gb: float = math.inf  # Of that T5's states. If they would take more, it runs in each step.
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
    t5_in_step = _t5_in_step(spec, corpus, objective)

    def batches(split: str) -> Batches | None:
        key = (cache_key, split, checksums, _T5) if t5_in_step else (cache_key, split, checksums)
        store = Store(repr(key), lambda: _records(spec, corpus, split, objective, t5_in_step))
        _log.info("%s: %d sentences, and %d left out as too long", split, len(store), store.left_out)
        if not store:
            return None
        # Only the sides and the target choose a bucket, so that the batches are the same wherever T5 runs.
        limits = even_buckets(store, config.data.shapes, axis_count=len(spec.config.encoder_layers) + 1)
        return Batches.for_run(store, in_step.build if t5_in_step else _build, limits, config)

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
    frozen = {_T5: t5_in_step.weights()} if t5_in_step else None

    def read(weights: Any, arrays: Any) -> tuple[tuple[Side, ...], Targets]:
        if not t5_in_step:
            return arrays
        sides, targets, text = arrays
        return in_step.with_states(sides, text, t5_in_step, weights[_T5]), targets

    @jax.jit
    def new_params(key: Array, frozen: Any, arrays: Any) -> Any:
        return model.init(key, *read(frozen, arrays), method=_whole_pass)["params"]

    def init(key: Array) -> Any:
        return start.params if start else new_params(key, frozen, train.at(0).arrays)

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        return losses(model, params, *read(params, arrays), noise, keys)

    held_out = corpus.sentences("val", "choosing examples")
    preview = make_preview(spec, held_out, objective.make_example, objective.show) if val else None
    return Task(description, corpus.fingerprint, train, val, init, task_losses, frozen=frozen, preview=preview)


def _t5_in_step(spec: Seq2SeqSpec, corpus: Corpus, objective: Objective) -> FrozenT5 | None:
    """Returns the model's T5 if its states would be too many to store, to judge by the first sentences."""
    if spec.pretrained is None:
        return None
    first_sentences = itertools.islice(corpus.sentences("train", "measuring"), _MOST_MEASURED)
    examples = itertools.starmap(objective.make_example, first_sentences)
    mean_positions = np.mean([len(example.sides[0]) if example else 0 for example in examples])
    state_bytes = spec.pretrained.config.hidden_size * in_step.STATE_TYPE.itemsize
    gigabytes = corpus.count("train") * mean_positions * state_bytes / 1e9
    if gigabytes <= objective.most_stored_gb:
        return None
    _log.info("T5 runs in each step: its states would take about %.3g GB, over config.data.most_stored_gb", gigabytes)
    return spec.pretrained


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


def _records(
    spec: Seq2SeqSpec, corpus: Corpus, split: str, objective: Objective, t5_in_step: FrozenT5 | None
) -> Iterator[Record | None]:
    examples = itertools.starmap(objective.make_example, corpus.sentences(split, f"encoding {split}"))
    for chunk in chunks(examples, _EXAMPLES_AT_ONCE):
        kept = [example for example in chunk if example is not None]
        if t5_in_step:
            yield from (in_step.record(example, spec.vocabulary, t5_in_step) for example in kept)
        else:
            yield from map(Record, spec.encode(kept), (example.sizes for example in kept))
        yield from itertools.repeat(None, len(chunk) - len(kept))


def _build(records: list[list[np.ndarray]], shape: tuple[int, ...], draws: np.ndarray) -> Any:
    return padded(records, shape)


def _whole_pass(model: Seq2Seq, sides: Any, targets: Any) -> Array:
    """Uses every weight once, so that initialising it creates them all."""
    return model(model.encode(sides), targets.tokens)

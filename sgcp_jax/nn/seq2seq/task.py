"""AMRPG, the AMR parser and the parse generator as tasks for the training loop."""

import dataclasses
import functools
import hashlib
import itertools
import logging
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Array
from ml_collections import ConfigDict
from tqdm import tqdm

from sgcp_jax.data.batches import Batches, even_buckets
from sgcp_jax.data.prepared import PreparedData
from sgcp_jax.data.store import Record, Store
from sgcp_jax.errors import InputError
from sgcp_jax.models.amr_parser import inputs as notation
from sgcp_jax.models.amrpg.inputs import Reader
from sgcp_jax.models.parse_generator import inference as parse_generator
from sgcp_jax.nn.frozen_t5 import FrozenT5
from sgcp_jax.nn.seq2seq.arrays import Noise
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, Vocabulary, padded
from sgcp_jax.nn.seq2seq.loss import losses
from sgcp_jax.nn.seq2seq.network import Seq2Seq
from sgcp_jax.nn.seq2seq.spec import AMR_PARSER, AMRPG, PARSE_GENERATOR, Seq2SeqSpec
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.cache import remembered
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.syntax.amr import Graph, read_graph
from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.files import chunks
from sgcp_jax.training.task import Task

_log = logging.getLogger(__name__)
_LAYOUT = 1  # Raise it whenever the same sentences would give other records or another vocabulary.
_MOST_COUNTED = 200_000  # Sentences, to learn a vocabulary from.
_EXAMPLES_AT_ONCE = 4096
_TEMPLATE_HEIGHTS = (2, 2, 2, 2, 1, 3, 3, 4, 5, 6)

Parsed = tuple[Tree, Graph]
Maker = Callable[[Tree, Graph], Example]  # It raises InputError for a sentence over a limit.


class _Corpus:
    """The source sentences of one or more prepared data sets."""

    def __init__(self, parts: Sequence[PreparedData], needs_graphs: bool) -> None:
        if needs_graphs and not all(part.has_graphs for part in parts):
            raise InputError("--data has no AMR graphs. Give `sgcp prepare` plain sentences or a PENMAN file.")
        self._parts, self._needs_graphs = parts, needs_graphs
        self.fingerprint = hashlib.sha256(repr([part.fingerprint for part in parts]).encode()).hexdigest()

    def sentences(self, split: str, doing: str, most: int | None = None) -> Iterator[Parsed]:
        count = sum(part.count(split) for part in self._parts)
        stride = 1 + count // most if most else 1
        pairs = itertools.islice((pair for part in self._parts for pair in part.pairs(split)), 0, None, stride)
        for source, *_ in tqdm(pairs, doing, count // stride, unit=" sentences", leave=False, disable=None):
            yield read_tree(source.parse), read_graph(source.graph) if self._needs_graphs else []


def seq2seq_task(config: ConfigDict, data: Sequence[PreparedData], init_from: str | None = None) -> Task:
    """With `init_from`, the inputs, sizes, vocabulary and first weights are that exported model's."""
    earlier, params = None, None
    if init_from is not None:
        description, params = read_model(init_from)
        earlier = Seq2SeqSpec.described_by(description, config.kind, init_from)
        _log.info("using the sizes and vocabulary of %s, and its weights unless the run resumes", init_from)

    settings: dict[str, Any] = {}
    noise = Noise(words=config.train.word_dropout, features=config.train.feature_dropout)
    if config.kind == AMRPG:
        inputs = earlier.settings["reader"] if earlier else config.model
        limits = config.data.max_words, config.data.max_parse, config.data.max_graph
        reader = Reader(inputs["semantics"], inputs["guided"], *limits)
        settings = {"reader": reader._asdict(), "cased": data[0].cased, "steering": config.search.to_dict()}
        corpus, make = _Corpus(data, reader.needs_graphs), functools.partial(_rebuilding, reader)
        noise = noise._replace(nodes=config.train.node_masking, previous=noise.words * (reader.semantics == "graph"))
    else:
        corpus = _Corpus(data, needs_graphs=config.kind == AMR_PARSER)
        make = functools.partial(_limited, config.data.max_words, _MAKERS[config.kind])
    identity = (_LAYOUT, config.kind, corpus.fingerprint, settings.get("reader"), config.data.max_words)
    spec = dataclasses.replace(earlier or _new_spec(config, corpus, make, identity), settings=settings)

    def batches(split: str) -> Batches | None:
        def records() -> Iterator[Record | None]:
            for chunk in chunks(_examples(corpus.sentences(split, f"encoding {split}"), make), _EXAMPLES_AT_ONCE):
                kept = list(filter(None, chunk))
                yield from map(Record, spec.encode(kept), (example.sizes for example in kept))
                yield from [None] * (len(chunk) - len(kept))

        files = [hashlib.sha256(content).hexdigest() for _, content in sorted(spec.describe().files.items())]
        store, size = Store(repr((identity, split, files)), records), config.train.batch_size
        _log.info("%s: %d sentences, and %d left out as too long", split, len(store), store.left_out)
        if not store:
            return None
        buckets, rows = even_buckets(store, config.data.shapes), devices.local_rows(size, config.train.accumulate)
        return Batches(store, lambda records, shape, _: padded(records, shape), buckets, size, rows, config.seed)

    train, val, model = batches("train"), batches("val"), Seq2Seq(spec.config, config.train.dropout)
    if train is None:
        raise InputError("every training sentence is over a limit. Raise those in config.data.")

    def init(key: Array) -> Any:
        def whole(model: Seq2Seq, sides: Any, targets: Any) -> Array:
            return model(model.encode(sides), targets.tokens)

        first = functools.partial(model.init, method=whole)
        return (
            jax.jit(first)(key, *jax.tree.map(np.asarray, train.at(0).arrays))["params"] if params is None else params
        )

    def task_losses(params: Any, arrays: Any, keys: Array | None) -> dict[str, Array]:
        sides, targets = arrays
        return losses(model, params, sides, targets, noise, keys)

    return Task(spec.describe(), corpus.fingerprint, train, val, init, task_losses)


def _new_spec(config: ConfigDict, corpus: _Corpus, make: Maker, identity: object) -> Seq2SeqSpec:
    sizes, files = config.model, {}
    pretrained = FrozenT5.read(sizes.pretrained) if sizes.get("pretrained") else None
    counted = functools.partial(corpus.sentences, "train", "counting words", _MOST_COUNTED)

    def learn() -> bytes:
        examples = filter(None, _examples(counted(), make))
        return Vocabulary.learn(examples, sizes.feature_count, sizes.token_count).serialized

    vocabulary = Vocabulary(remembered("vocabularies", (identity, sizes.feature_count, sizes.token_count), learn))
    if config.kind == AMR_PARSER:
        files[notation.CONCEPTS] = remembered("concepts", identity, lambda: notation.learn_concepts(counted()))
    guided = sizes.get("guided", True)
    network = Seq2SeqConfig(
        feature_count=len(vocabulary.features),
        token_count=len(vocabulary.tokens),
        hidden_size=sizes.hidden_size,
        wide_size=sizes.wide_size,
        heads=sizes.heads,
        encoder_layers=(sizes.encoder_layers, *([] if config.kind == AMR_PARSER else [sizes.syntax_layers])),
        decoder_layers=sizes.decoder_layers,
        hints=guided,
        advance={AMRPG: "token" * guided, PARSE_GENERATOR: "next", AMR_PARSER: ""}[config.kind],
    )
    return Seq2SeqSpec(config.kind, network, vocabulary, pretrained, {}, files)


def _examples(sentences: Iterable[Parsed], make: Maker) -> Iterator[Example | None]:
    for sentence in sentences:
        try:
            yield make(*sentence)
        except InputError:
            yield None


def _rebuilding(reader: Reader, parse: Tree, graph: Graph) -> Example:
    return reader.example(reader.meaning(parse, graph), parse)


def _expanding(parse: Tree, _: Graph) -> Example:
    height = random.Random(repr(parse.tokens())).choice(_TEMPLATE_HEIGHTS)
    return parse_generator.example(parse, parse.pruned(height), is_own=True)


def _limited(max_words: int, make: Maker, parse: Tree, graph: Graph) -> Example:
    if max(len(parse.tokens()), len(graph)) > max_words:
        raise InputError("the sentence is too long.")
    return make(parse, graph)


_MAKERS: dict[str, Maker] = {AMR_PARSER: notation.example, PARSE_GENERATOR: _expanding}

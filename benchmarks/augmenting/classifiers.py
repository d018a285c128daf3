"""The two classifiers. Each trains on some rows, and returns a function from texts to their labels."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from intents import Example
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sgcp_jax.nn.bert import Bert, Tokens
from sgcp_jax.nn.bert_tokens import BertTokenizer, Encoded, padded
from sgcp_jax.nn.bert_weights import read_pretrained
from sgcp_jax.text.files import chunks

Predictor = Callable[[Sequence[str]], list[str]]

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Chosen on validation rows, for the classifier without augmentation.
EPOCHS = 8  # Over the rows before any are added, so that every kind of addition gets as many steps.
LEARNING_RATE = 1e-4

_BATCH = 32
_LEAST_STEPS = 30  # SNIPS has only 35 rows.
_LENGTHS = (12, 16, 24, 40, 64)
_BATCHES_SORTED_TOGETHER = 8
_DROPOUT = 0.1
_LOGIT_SCALE = 20.0


def tf_idf(plain: Sequence[Example], added: Sequence[Example], seed: int) -> Predictor:
    """Trains a linear support vector machine on words and pairs of words."""
    rows = [*plain, *added]
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(random_state=seed))
    model.fit([row.text for row in rows], [row.label for row in rows])
    return lambda texts: model.predict(texts).tolist()


def encoder(plain: Sequence[Example], added: Sequence[Example], seed: int) -> Predictor:
    """Fine-tunes all of MiniLM but its word vectors, under a cosine head that starts at each class's mean."""
    rows = [*plain, *added]
    model, pretrained, tokenizer = _pretrained()
    classes = sorted({row.label for row in rows})
    labels = np.array([classes.index(row.label) for row in rows])
    encoded = [tokenizer.encode(row.text) for row in rows]
    words = pretrained["words"]
    layers = {name: value for name, value in pretrained.items() if name != "words"}

    sums = np.eye(len(classes), dtype=np.float32)[labels].T @ _vectors(model, layers, words, encoded)
    params = {"layers": layers, "head": sums / np.linalg.norm(sums, axis=1, keepdims=True)}
    state = _OPTIMIZER.init(params)
    steps = max(EPOCHS * math.ceil(len(plain) / _BATCH), _LEAST_STEPS)
    for step, batch in zip(range(steps), _batches(encoded, np.random.default_rng(seed)), strict=False):
        rate = LEARNING_RATE * min((step + 1) / (0.1 * steps), (steps - step) / (0.9 * steps))
        key = jax.random.fold_in(jax.random.key(seed), step)
        tokens = _padded([encoded[row] for row in batch])
        params, state = _step(model, params, state, words, tokens, labels[batch], rate, key)

    def predict(texts: Sequence[str]) -> list[str]:
        vectors = _vectors(model, params["layers"], words, [tokenizer.encode(text) for text in texts])
        return [classes[index] for index in (vectors @ _unit(params["head"]).T).argmax(axis=1).tolist()]

    return predict


CLASSIFIERS = {"TF-IDF": tf_idf, "MiniLM": encoder}
_OPTIMIZER = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam())


@functools.cache
def _pretrained() -> tuple[Bert, Any, BertTokenizer]:
    pretrained = read_pretrained(ENCODER)
    tokenizer = BertTokenizer(pretrained.config, pretrained.tokenizer, _LENGTHS[-1])
    return Bert(pretrained.config, _DROPOUT), jax.device_put(pretrained.params), tokenizer


def _batches(encoded: Sequence[Encoded], rng: np.random.Generator) -> Iterator[list[int]]:
    """Yields the rows of each batch, for ever. Rows of like length go together, to save padding."""
    while True:
        order = np.resize(rng.permutation(len(encoded)), math.ceil(len(encoded) / _BATCH) * _BATCH).tolist()
        batches = []
        for group in chunks(order, _BATCH * _BATCHES_SORTED_TOGETHER):
            batches += chunks(sorted(group, key=lambda row: len(encoded[row].ids)), _BATCH)
        yield from (batches[index] for index in rng.permutation(len(batches)))


def _padded(rows: Sequence[Encoded]) -> Tokens:
    longest = max(len(row.ids) for row in rows)
    return padded(rows, next(length for length in _LENGTHS if length >= longest))


def _vectors(model: Bert, layers: Any, words: Any, encoded: Sequence[Encoded]) -> np.ndarray:
    vectors = np.zeros((len(encoded), model.config.hidden_size), np.float32)
    for batch in chunks(np.argsort([len(row.ids) for row in encoded]).tolist(), _BATCH):
        tokens = _padded([encoded[row] for row in np.resize(batch, _BATCH)])
        vectors[batch] = np.asarray(_embed(model, layers, words, tokens, None))[: len(batch)]
    return vectors


@functools.partial(jax.jit, static_argnames="model")
def _embed(model: Bert, layers: Any, words: Any, tokens: Tokens, keys: Any) -> jax.Array:
    states: Any = model.apply({"params": {**layers, "words": words}}, tokens, keys)  # [batch, time, hidden]
    is_real = jnp.arange(states.shape[1])[None] < tokens.length[:, None]  # [batch, time]
    return _unit(jnp.where(is_real[..., None], states, 0).sum(axis=1))


@functools.partial(jax.jit, static_argnames="model", donate_argnames="state")
def _step(model: Bert, params: Any, state: Any, words: Any, tokens: Tokens, labels: Any, rate: float, key: Any) -> Any:
    def loss(params: Any) -> jax.Array:
        vectors = _embed(model, params["layers"], words, tokens, jax.random.split(key, _BATCH))
        logits = _LOGIT_SCALE * vectors @ _unit(params["head"]).T
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()

    updates, state = _OPTIMIZER.update(jax.grad(loss)(params), state)
    return jax.tree.map(lambda value, update: value - rate * update, params, updates), state


def _unit(vectors: Any) -> Any:
    return vectors / jnp.linalg.norm(vectors, axis=-1, keepdims=True)

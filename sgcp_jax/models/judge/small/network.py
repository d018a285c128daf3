"""The small judge's network, after ESIM (Chen et al. 2017): read both sentences, align them, and read them again."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int, Key

from sgcp_jax.models.judge.small.config import SmallJudgeConfig
from sgcp_jax.nn.dense import Dense
from sgcp_jax.nn.dropout import dropout
from sgcp_jax.nn.gru import GRU

Values = Array | np.ndarray

_EMBEDDING = nn.initializers.normal(0.05)
_GAIN = 4  # Small embeddings, scaled up, move faster under Adam.
_SAME_STEM_BONUS = 4.0  # On the logit of attending to another form of the same word.
_MASKED = -1e9


class Pairs(NamedTuple):
    """A padded batch. The second axis has the source, and then the output."""

    features: Int[Values, "batch 2 words feature"]
    stems: Int[Values, "batch 2 words"]  # Equal for forms of one word.
    lengths: Int[Values, "batch 2"]
    numbers: Float[Values, "batch numbers"]  # What the rules see.


class Logits(NamedTuple):
    """What the network believes of each pair."""

    same_meaning: Float[Array, " batch"]
    grammar: Float[Array, " batch"]


class Comparer(nn.Module):
    """Both sentences go through the same layers, as two halves of one batch."""

    config: SmallJudgeConfig
    dropout_rate: float = 0.0

    @nn.compact
    def __call__(self, pairs: Pairs, keys: Key[Array, " batch"] | None = None) -> Logits:
        config = self.config
        size = config.hidden_size
        stems = jnp.asarray(pairs.stems)
        batch, _, count = stems.shape
        is_word = jnp.arange(count, dtype=jnp.int32)[None, None] < jnp.asarray(pairs.lengths)[..., None]

        table = nn.Embed(config.features, config.embedding_size, embedding_init=_EMBEDDING, name="words")
        words = _GAIN * table(jnp.asarray(pairs.features)).sum(axis=3)  # [batch, 2, words, embedding]
        states = self._read(self._dropped(words, keys, site=0), is_word, "first")  # [batch, 2, words, 2 * hidden]

        others = states[:, ::-1]
        logits = jnp.einsum("bsih,bsjh->bsij", Dense(2 * size, name="query")(states), others) / (2 * size) ** 0.5
        logits += jnp.where(stems[..., None] == stems[:, ::-1, None], _SAME_STEM_BONUS, 0)
        weights = nn.softmax(jnp.where(is_word[:, ::-1, None], logits, _MASKED))
        aligned = jnp.einsum("bsij,bsjh->bsih", weights, others)

        compared = jnp.concatenate([words, states, states - aligned, states * aligned], axis=-1)
        compared = nn.relu(Dense(size, name="comparison")(compared))
        states = self._read(self._dropped(compared, keys, site=1), is_word, "second")

        greatest = states.max(axis=2, where=is_word[..., None], initial=-1).reshape(batch, -1)
        summary = jnp.concatenate([self._dropped(greatest, keys, site=2), jnp.asarray(pairs.numbers)], axis=-1)
        beliefs = Dense(len(Logits._fields), name="logits")(nn.relu(Dense(2 * size, name="summary")(summary)))
        return Logits(beliefs[:, 0], beliefs[:, 1])

    def _dropped(self, values: Array, keys: Key[Array, " batch"] | None, site: int) -> Array:
        """Drops the same features from every word of a pair."""
        by_pair = values.reshape(len(values), -1, values.shape[-1])
        return dropout(by_pair, self.dropout_rate, keys, site).reshape(values.shape)

    def _read(self, inputs: Array, is_word: Bool[Array, "batch 2 words"], name: str) -> Array:
        """Runs a GRU in each direction."""
        batch, sides, count, _ = inputs.shape
        size = self.config.hidden_size
        by_time = inputs.reshape(batch * sides, count, -1).swapaxes(0, 1)
        mask = is_word.reshape(batch * sides, count).T
        start = jnp.zeros((batch * sides, size), by_time.dtype)
        forward = GRU(size, name=f"{name}_forward")(start, by_time)
        backward = GRU(size, name=f"{name}_backward")(start, by_time, mask, reverse=True)
        return jnp.concatenate([forward, backward], axis=-1).swapaxes(0, 1).reshape(batch, sides, count, 2 * size)

"""The bonuses and penalties by which SGCP's search departs from the model's log-probabilities."""

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.config import SGCPConfig, Steering
from sgcp_jax.models.sgcp.readout import Memory
from sgcp_jax.nn.attention import length_mask
from sgcp_jax.syntax.labels import LABELS, TAGS
from sgcp_jax.text.subwords import END

_STRAY_PENALTY = 8.0  # For a token that breaks the rule of one word for each leaf.


def steered(
    config: SGCPConfig,
    steering: Steering,
    memory: Memory,
    written: Int[Array, "batch beam time"],
    tokens: Int[Array, "batch beam candidate"],
    log_probs: Float[Array, "batch beam candidate"],
) -> Float[Array, "batch beam candidate"]:
    """Returns the score of each of `tokens` after those `written`: its log-probability, as `steering` changes it."""
    scores = jnp.where(tokens == END, log_probs, log_probs + steering.piece_bonus)
    scores = jnp.where(_is_repeat(memory, written, tokens), scores - steering.repeat_penalty, scores)
    if steering.keep_bonus and config.placeholders:
        credit = _placeholder_credit(config.vocab_size, memory, written, tokens)
        scores += steering.keep_bonus * credit.astype(scores.dtype)
    return scores


def _is_repeat(
    memory: Memory, written: Int[Array, "batch beam time"], tokens: Int[Array, "batch beam candidate"]
) -> Bool[Array, "batch beam candidate"]:
    """Returns whether a token has been written already, and as often as the source has it."""
    matches_source = tokens[..., None] == memory.source[:, None, None]  # [batch, beam, candidate, source]
    times_in_source = (matches_source & memory.source_mask[:, None, None]).sum(axis=-1)
    matches_written = tokens[..., None] == written[:, :, None]  # [batch, beam, candidate, time]
    times_written = matches_written.sum(axis=-1)
    return times_written >= jnp.maximum(1, times_in_source)


def _placeholder_credit(
    vocab_size: int, memory: Memory, written: Int[Array, "batch beam time"], tokens: Int[Array, "batch beam candidate"]
) -> Int[Array, "batch beam candidate"]:
    """Returns how many times each token earns the bonus for keeping placeholders.

    That is 1 for a placeholder that is still due, -1 for one that is not, and 0 for any other piece. The end token
    gets -1 for each placeholder of the source that was never written.
    """
    source = memory.source  # [batch, source]
    is_placeholder = (memory.source_mask & (source >= vocab_size))[:, None]  # [batch, 1, source]

    # A placeholder is due until it has been written as often as the source has it.
    is_same = source[:, :, None] == source[:, None]  # [batch, source, source]
    times_in_source = is_same.sum(axis=-1, dtype=jnp.int32)[:, None]  # [batch, 1, source]
    matches_written = source[:, None, :, None] == written[:, :, None]  # [batch, beam, source, time]
    times_written = matches_written.sum(axis=-1, dtype=jnp.int32)  # [batch, beam, source]
    is_due = is_placeholder & (times_written < times_in_source)  # [batch, beam, source]

    matches_source = tokens[..., None] == source[:, None, None]  # [batch, beam, candidate, source]
    writes_due = (matches_source & is_due[:, :, None]).any(axis=-1)  # [batch, beam, candidate]
    writes_placeholder = tokens >= vocab_size  # [batch, beam, candidate]
    piece_credit = jnp.where(writes_due, 1, -writes_placeholder.astype(jnp.int32))

    is_omitted = is_placeholder & (times_written == 0)  # [batch, beam, source]
    omitted_count = is_omitted.sum(axis=-1, keepdims=True, dtype=jnp.int32)  # [batch, beam, 1]
    return jnp.where(tokens == END, -omitted_count, piece_credit)


def begins_word(
    tokens: Int[Array, "batch beam candidate"], word_starts: bytes, pieces: int, placeholders: bool
) -> Bool[Array, "batch beam candidate"]:
    """Returns whether each token begins a word. `word_starts` says so for each of the vocabulary's `pieces`."""
    # One further entry serves all copied ids. A placeholder is a word, but an unknown character only continues one.
    table = jnp.append(np.frombuffer(word_starts, bool), placeholders)  # [pieces + 1]
    return table[jnp.minimum(tokens, pieces)]


def reaches_tags(inputs: Inputs) -> Bool[Array, " batch"]:
    """Returns whether each template is a whole parse: one whose leaves are all part-of-speech tags."""
    batch, leaves = inputs.leaves.shape
    node_labels = inputs.labels.reshape(batch, -1)  # [batch, depth * width]
    leaf_labels = jnp.take_along_axis(node_labels, inputs.leaves, axis=1)  # [batch, leaves]
    is_tag = jnp.array([label in TAGS for label in LABELS])  # [label]
    is_padding = ~length_mask(inputs.leaf_count, leaves)  # [batch, leaves]
    return (is_tag[leaf_labels] | is_padding).all(axis=1)


def one_word_a_leaf(
    memory: Memory,
    is_whole: Bool[Array, " batch"],
    place: Int[Array, "batch beam"],
    is_new_leaf: Bool[Array, "batch beam"],
    tokens: Int[Array, "batch beam candidate"],
    is_word_start: Bool[Array, "batch beam candidate"],
    scores: Float[Array, "batch beam candidate"],
) -> Float[Array, "batch beam candidate"]:
    """Lowers the scores of tokens that would give a leaf of a whole parse more or less than one word.

    `place` is the leaf that guides the tokens, and `is_new_leaf` tells whether it has had none yet.
    """
    # A piece must begin a word exactly when it is its leaf's first.
    is_misplaced = is_word_start != is_new_leaf[..., None]  # [batch, beam, candidate]
    # The end must wait until the last leaf has its word.
    is_last_leaf = place == memory.leaf_count[:, None] - 1  # [batch, beam]
    may_end = ~is_new_leaf & is_last_leaf  # [batch, beam]

    strays = jnp.where(tokens == END, ~may_end[..., None], is_misplaced)
    return jnp.where(strays & is_whole[:, None, None], scores - _STRAY_PENALTY, scores)

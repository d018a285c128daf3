"""SGCP's step as the searches in `decoding` want it."""

import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.config import Steering
from sgcp_jax.models.sgcp.network import SGCP, DecoderState
from sgcp_jax.models.sgcp.readout import Memory, likely_tokens
from sgcp_jax.nn.search import Candidates, Hypotheses, beam_search, greedy_search
from sgcp_jax.runtime import devices
from sgcp_jax.syntax.labels import LABELS, TAGS
from sgcp_jax.text.subwords import END, UNKNOWN

_POP = 1 << 30  # A joint gate's candidate is a token, plus this if the queue moves on after it.
_STRAY_PENALTY = 8.0
_SPARE = 2  # Further candidates, to stand in for those that steering puts down.


class _State(NamedTuple):
    decoder: DecoderState
    written: Int[Array, "batch beam time"]  # The latest token first, and -1 where there is none.
    place: Int[Array, "batch beam"]  # In the queue, of the latest token.


@functools.partial(
    jax.jit, static_argnames=["model", "pieces", "beams", "steps", "steering", "word_starts", "products"]
)
def search(
    model: SGCP,
    params: Any,
    inputs: Inputs,
    *,
    pieces: int,
    beams: int,
    steps: int,
    steering: Steering | None = None,
    word_starts: bytes = b"",  # For each piece, 1 if it begins a word. With it, a whole parse gets one word a tag.
    products: str = "auto",
) -> Hypotheses:
    """Eq. 3. Marks are places in the queue. Of the vocabulary, only the first `pieces` ids are text."""
    config = model.config
    run: Any = functools.partial(model.apply, {"params": params})
    ids = jnp.arange(config.vocab_size)
    is_writable = (ids == END) | ((ids > UNKNOWN) & (ids < pieces))

    def step(state: _State, chosen: Array) -> tuple[Candidates, _State]:
        previous, place = chosen % _POP, state.decoder.place + chosen // _POP
        held = jnp.zeros(place.shape, bool) if config.joint_gate else None
        prediction, after = run(memory, state.decoder._replace(place=place), previous, held, method=SGCP.step)
        tokens, log_probs = likely_tokens(
            config, memory, prediction, beams + _SPARE * bool(steering or word_starts), is_writable
        )
        written = jnp.concatenate([previous[..., None], state.written], axis=-1)[..., : state.written.shape[-1]]
        scores = _steered(steering, memory, written, tokens, log_probs) if steering else log_probs
        if steering and steering.keep_bonus and config.placeholders:
            scores += steering.keep_bonus * _keeping(config.vocab_size, memory, written, tokens).astype(scores.dtype)
        if word_starts:
            starts = jnp.append(np.frombuffer(word_starts, bool), config.placeholders)[jnp.minimum(tokens, pieces)]
            strays = _strays(memory, tokens, starts, place, place != state.place) & _reaches_tags(inputs)[:, None, None]
            scores = jnp.where(strays, scores - _STRAY_PENALTY, scores)
        if config.joint_gate:
            may_pop = (place < memory.leaf_count[:, None] - 1)[..., None] & (tokens != END)
            logits = jnp.where(may_pop, run(prediction, tokens, method=SGCP.gate_logits), -jnp.inf)
            scores = jnp.concatenate([scores + nn.log_sigmoid(-logits), scores + nn.log_sigmoid(logits)], axis=-1)
            tokens = jnp.concatenate([tokens, tokens + _POP], axis=-1)
        return Candidates(tokens, scores, place), _State(after, written, place)

    with jax.default_matmul_precision(devices.product_precision(products)):
        memory: Memory = run(inputs, method=SGCP.encode)
        written = jnp.full((memory.source.shape[0], beams, steps if steering else 0), -1, jnp.int32)
        start = _State(run(memory, beams, method=SGCP.start), written, jnp.full(written.shape[:2], -1, jnp.int32))
        method = greedy_search if beams == 1 else beam_search
        found = method(step, start, steps=steps, start_id=config.start_id, end_id=config.end_id)
    return found._replace(tokens=found.tokens % _POP)


def _steered(
    steering: Steering, memory: Memory, written: Array, tokens: Array, log_probs: Array
) -> Float[Array, "batch beam candidate"]:
    scores = jnp.where(tokens == END, log_probs, log_probs + steering.piece_bonus)
    in_source = ((tokens[..., None] == memory.source[:, None, None]) & memory.source_mask[:, None, None]).sum(axis=-1)
    is_repeat = (tokens[..., None] == written[:, :, None]).sum(axis=-1) >= jnp.maximum(1, in_source)
    return jnp.where(is_repeat, scores - steering.repeat_penalty, scores)


def _keeping(vocab_size: int, memory: Memory, written: Array, tokens: Array) -> Int[Array, "batch beam candidate"]:
    """1 for a placeholder that is still due, -1 for one that is not, and for the end, minus the number due."""
    source, is_placeholder = memory.source, memory.source_mask & (memory.source >= vocab_size)
    wanted = (source[:, :, None] == source[:, None]).sum(axis=-1, dtype=jnp.int32)[:, None]
    times = (source[:, None, :, None] == written[:, :, None]).sum(axis=-1, dtype=jnp.int32)  # [batch, beam, source]
    is_due = is_placeholder[:, None] & (times < wanted)
    missing = (is_placeholder[:, None] & (times == 0)).sum(axis=-1, keepdims=True, dtype=jnp.int32)
    fills = ((tokens[..., None] == source[:, None, None]) & is_due[:, :, None]).any(axis=-1)
    return jnp.where(tokens == END, -missing, jnp.where(fills, 1, -(tokens >= vocab_size).astype(jnp.int32)))


def _strays(memory: Memory, tokens: Array, starts: Array, place: Array, has_moved: Array) -> Array:
    """Whether each token would break the rule of one word for each leaf."""
    is_done = ~has_moved & (place == memory.leaf_count[:, None] - 1)
    return jnp.where(tokens == END, ~is_done[..., None], starts != has_moved[..., None])


def _reaches_tags(inputs: Inputs) -> Bool[Array, " batch"]:
    labels = jnp.take_along_axis(inputs.labels.reshape(inputs.labels.shape[0], -1), inputs.leaves, axis=1)
    is_leaf = jnp.arange(labels.shape[1], dtype=jnp.int32)[None] < inputs.leaf_count[:, None]
    return (jnp.array([label in TAGS for label in LABELS])[labels] | ~is_leaf).all(axis=1)

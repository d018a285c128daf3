"""SGCP's step as the searches in `decoding` want it."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from sgcp_jax.decoding.search import Candidates, Hypotheses, beam_search, greedy_search
from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.config import Steering
from sgcp_jax.models.sgcp.model import SGCP, DecoderState
from sgcp_jax.models.sgcp.readout import Memory, likely_tokens
from sgcp_jax.runtime import devices
from sgcp_jax.text.subwords import END, UNKNOWN

_POP = 1 << 30  # A joint gate's candidate is a token, plus this if the queue moves on after it.
_SPARE = 2  # Further candidates, to stand in for those that steering puts down.


class _State(NamedTuple):
    decoder: DecoderState
    written: Int[Array, "batch beam time"]  # The latest token first, and -1 where there is none.


@functools.partial(jax.jit, static_argnames=["model", "pieces", "beams", "steps", "products"])
def search(
    model: SGCP,
    params: Any,
    inputs: Inputs,
    *,
    pieces: int,
    beams: int,
    steps: int,
    steering: Steering | None = None,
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
        tokens, log_probs = likely_tokens(config, memory, prediction, beams + _SPARE * bool(steering), is_writable)
        written = jnp.concatenate([previous[..., None], state.written], axis=-1)[..., : state.written.shape[-1]]
        scores = _steered(steering, memory, written, tokens, log_probs) if steering else log_probs
        if config.joint_gate:
            may_pop = (place < memory.leaf_count[:, None] - 1)[..., None] & (tokens != END)
            logits = jnp.where(may_pop, run(prediction, tokens, method=SGCP.gate_logits), -jnp.inf)
            scores = jnp.concatenate([scores + nn.log_sigmoid(-logits), scores + nn.log_sigmoid(logits)], axis=-1)
            tokens = jnp.concatenate([tokens, tokens + _POP], axis=-1)
        return Candidates(tokens, scores, place), _State(after, written)

    with jax.default_matmul_precision(devices.product_precision(products)):
        memory: Memory = run(inputs, method=SGCP.encode)
        written = jnp.full((memory.source.shape[0], beams, steps if steering else 0), -1, jnp.int32)
        start = _State(run(memory, beams, method=SGCP.start), written)
        method = greedy_search if beams == 1 else beam_search
        found = method(step, start, steps=steps, start_id=config.start_id, end_id=config.end_id)
    return found._replace(tokens=found.tokens % _POP)


@functools.cache
def search_on_all_devices(model: SGCP, **limits: Any) -> Callable[[Any, Inputs], Hypotheses]:
    return devices.row_parallel(functools.partial(search, model, **limits))


def _steered(
    steering: Steering, memory: Memory, written: Array, tokens: Array, log_probs: Array
) -> Float[Array, "batch beam candidate"]:
    scores = jnp.where(tokens == END, log_probs, log_probs + steering.piece_bonus)
    in_source = ((tokens[..., None] == memory.source[:, None, None]) & memory.source_mask[:, None, None]).sum(axis=-1)
    is_repeat = (tokens[..., None] == written[:, :, None]).sum(axis=-1) >= jnp.maximum(1, in_source)
    return jnp.where(is_repeat, scores - steering.repeat_penalty, scores)

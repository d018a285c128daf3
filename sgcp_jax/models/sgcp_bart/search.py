"""The search, in which a candidate is a move of the gate together with a piece."""

import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Bool, Float, Int

from sgcp_jax.models.sgcp_bart.network import Guide, Inputs, Leaves
from sgcp_jax.nn.bart import Bart, empty_pasts
from sgcp_jax.nn.search import Candidates, Hypotheses, beam_search
from sgcp_jax.nn.top_k import top_indices
from sgcp_jax.nn.transformer import Cache, KeysAndValues
from sgcp_jax.runtime import devices

_MOVE = 1 << 30  # A candidate is a piece, plus this if it is the first under its leaf.
_SPECIAL_IDS = 4  # BART's first ids: its start, padding, end and unknown tokens.
_SPARE_CANDIDATES = 2  # They give a protected piece the chance to earn its bonus.


class Request(NamedTuple):
    """A batch to search in."""

    inputs: Inputs
    is_protected: Bool[ArrayLike, "batch source"]


class _State(NamedTuple):
    """What each beam carries from one step to the next."""

    pasts: list[KeysAndValues]
    time: Int[Array, "batch beam"]
    place: Int[Array, "batch beam"]  # The queue's entry for the last token.
    is_due: Bool[Array, "batch beam source"]  # The protected pieces that are not written yet.


@functools.partial(jax.jit, static_argnames=["bart", "guide", "beams", "most_steps", "piece_bonus", "keep_bonus"])
def search(
    bart: Bart,
    guide: Guide,
    params: Any,
    request: Request,
    *,
    beams: int,
    most_steps: int,
    piece_bonus: float,
    keep_bonus: float,
) -> Hypotheses:
    """Returns the likeliest outputs, each between BART's two marks. A token's mark is its entry in the queue.

    An output may end only when the queue is empty. Its score includes the bonuses.
    """
    config = bart.config
    backbone = bart.bind({"params": params["backbone"]})
    guide = guide.bind({"params": params["guide"]})
    source = jnp.asarray(request.inputs.source)
    batch, size = source.shape
    steps = min(size + size // 2, most_steps)
    last_leaf = jnp.asarray(request.inputs.templates.leaf_count)[:, None]  # [batch, 1]

    def pieces_under(leaf: Array, states: Array, is_due: Array) -> tuple[Array, Array]:
        """Returns the best pieces to write under a leaf, and their scores. Both are [batch, beam, candidate]."""
        logits = projection.logits(guide.under_leaf(states, leaf))  # [batch, beam, vocab]
        pieces = top_indices(logits, beams + _SPARE_CANDIDATES)
        scores = jnp.take_along_axis(logits, pieces, axis=-1) - nn.logsumexp(logits, axis=-1, keepdims=True)
        writes_due = ((pieces[..., None] == source[:, None, None]) & is_due[:, :, None]).any(axis=-1)
        scores += piece_bonus + jnp.where(writes_due, keep_bonus, 0)
        return pieces, jnp.where(pieces < _SPECIAL_IDS, -jnp.inf, scores)

    def step(state: _State, chosen: Int[Array, "batch beam"]) -> tuple[Candidates, _State]:
        previous = chosen % _MOVE
        place = state.place + chosen // _MOVE
        is_due = _after_writing(previous, source, state.is_due)
        time = state.time[0, 0]

        leaves = Leaves.at(queue, place)
        caches = [Cache(past, time) for past in state.pasts]
        states, pasts = backbone.decode(memory, previous, guide.additions(leaves), caches)  # [batch, beam, hidden]

        # No piece is written under the start marker, so the gate must move off it.
        gate_logits = jnp.where(place == 0, jnp.inf, guide.gate_logits(states, leaves))[..., None]
        staying = nn.log_sigmoid(-gate_logits)  # [batch, beam, 1]
        moving = nn.log_sigmoid(gate_logits)
        is_last = (place == last_leaf)[..., None]

        stay_pieces, stay_scores = pieces_under(leaves.current, states, is_due)
        move_pieces, move_scores = pieces_under(leaves.following, states, is_due)
        end = jnp.full(moving.shape, config.end_id, jnp.int32)
        tokens = jnp.concatenate([stay_pieces, move_pieces + _MOVE, end], axis=-1)
        scores = jnp.concatenate(
            [
                staying + stay_scores,
                jnp.where(is_last, -jnp.inf, moving + move_scores),
                jnp.where(is_last, moving, -jnp.inf),
            ],
            axis=-1,
        )
        tokens, scores = _opening(time, config.start_id, tokens, scores)
        return Candidates(tokens, scores, marks=place), _State(pasts, state.time + 1, place, is_due)

    with jax.default_matmul_precision(devices.product_precision("auto")):
        queue = guide.queue(request.inputs)
        projection = backbone.projection()
        memory = backbone.encode(source, jnp.asarray(request.inputs.source_length))
        zeros = jnp.zeros((batch, beams), jnp.int32)
        is_due = jnp.broadcast_to(jnp.asarray(request.is_protected)[:, None], (batch, beams, size))
        start = _State(empty_pasts(config, batch, beams, steps), time=zeros, place=zeros, is_due=is_due)
        hypotheses = beam_search(step, start, steps=steps, start_id=config.end_id, end_id=config.end_id)
    moves = hypotheses.tokens // _MOVE
    return hypotheses._replace(tokens=hypotheses.tokens % _MOVE, marks=moves.cumsum(axis=-1))


def _after_writing(
    piece: Int[Array, "batch beam"], source: Int[Array, "batch source"], is_due: Bool[Array, "batch beam source"]
) -> Bool[Array, "batch beam source"]:
    """Strikes off the first of the due pieces that is the same as `piece`."""
    matches = is_due & (source[:, None] == piece[..., None])
    is_first_match = matches & (matches.astype(jnp.int32).cumsum(axis=-1) == 1)
    return is_due & ~is_first_match


def _opening(
    time: Int[Array, ""],
    start_id: int,
    tokens: Int[Array, "batch beam candidate"],
    scores: Float[Array, "batch beam candidate"],
) -> tuple[Int[Array, "batch beam candidate"], Float[Array, "batch beam candidate"]]:
    """Leaves the start token as the only candidate of the first step."""
    only_first = jnp.where(jnp.arange(scores.shape[-1]) == 0, 0, -jnp.inf)[None, None]
    return jnp.where(time == 0, start_id, tokens), jnp.where(time == 0, only_first, scores)

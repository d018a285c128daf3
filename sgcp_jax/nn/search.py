"""Greedy search, sampling and beam search, batched and fit for `jax.jit`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, Key


class Candidates(NamedTuple):
    """The next tokens worth trying: at least as many of the likeliest as there are beams, each possible once."""

    tokens: Int[Array, "batch beam candidate"]
    log_probs: Float[Array, "batch beam candidate"]
    marks: Int[Array, "batch beam"]  # Kept beside whichever token is chosen.


# step(state, previous tokens [batch, beam]) gives the candidates and the new state. Every array in a state
# begins with the axes [batch, beam]; what the beams share belongs in the function's closure.
Step = Callable[[Any, Array], tuple[Candidates, Any]]


class Hypotheses(NamedTuple):
    """Best first. A beam that holds no sequence, because too few are possible, has the score -inf."""

    tokens: Int[Array, "batch beam time"]  # Padded with the end token.
    marks: Int[Array, "batch beam time"]  # Meaningless after the end token.
    scores: Float[Array, "batch beam"]  # Sums of log-probabilities.
    finished: Bool[Array, "batch beam"]  # False if the steps ran out before the end token.


class _Search(NamedTuple):
    time: Int[Array, ""]
    previous: Int[Array, "batch beam"]
    state: Any
    found: Hypotheses


def greedy_search(step: Step, state: Any, *, steps: int, start_id: int, end_id: int) -> Hypotheses:
    """Takes the likeliest token at each step. `state` has a beam axis of length 1."""
    return _follow(step, _begin(step, state, steps, start_id, end_id), lambda log_probs, _: log_probs, end_id)


def sample(
    step: Step, state: Any, keys: Key[Array, " batch"], temperature: float, *, steps: int, start_id: int, end_id: int
) -> Hypotheses:
    """Draws each beam on its own, from all the candidates, so the beams come in no order.

    A draw depends on the row's key and on the candidate's place, and not on how many candidates follow it.
    """

    def perturbed(log_probs: Array, time: Array) -> Array:
        def noise(key: Array) -> Array:  # [beam, candidate]. JAX draws a longer array by extending a shorter one.
            return jax.random.gumbel(jax.random.fold_in(key, time), log_probs.shape[:0:-1], log_probs.dtype).T

        return log_probs / temperature + jax.vmap(noise)(keys)

    search = _begin(step, state, steps, start_id, end_id)
    found = search.found._replace(scores=jnp.zeros_like(search.found.scores))
    return _follow(step, search._replace(found=found), perturbed, end_id)


def _follow(step: Step, search: _Search, merit: Callable[[Array, Array], Array], end_id: int) -> Hypotheses:
    """Extends each beam by the candidate of the greatest merit, which is told its log-probability and the time."""

    def extend(search: _Search) -> _Search:
        (tokens, log_probs, marks), state = step(search.state, search.previous)
        found, best = search.found, merit(log_probs, search.time).argmax(axis=-1, keepdims=True)
        tokens, log_probs = (jnp.take_along_axis(array, best, axis=-1)[..., 0] for array in (tokens, log_probs))
        scores = found.scores + jnp.where(found.finished, 0, log_probs)
        return _append(search._replace(state=state), jnp.where(found.finished, end_id, tokens), marks, scores, end_id)

    def scan_step(search: _Search, _: None) -> tuple[_Search, None]:
        return jax.lax.cond(search.found.finished.all(), lambda done: done, extend, search), None

    return jax.lax.scan(scan_step, search, length=search.found.tokens.shape[-1])[0].found


def beam_search(step: Step, state: Any, *, steps: int, start_id: int, end_id: int) -> Hypotheses:
    """Keeps the likeliest sequences, as many as `state` has beams, with no length normalisation.

    A finished sequence stays in the beam at its score until better ones push it out.
    """

    def extend(search: _Search) -> _Search:
        (tokens, log_probs, marks), state = step(search.state, search.previous)
        batch, beams, candidates = log_probs.shape
        finished = search.found.finished[..., None]
        log_probs = jnp.where(finished, jnp.where(jnp.arange(candidates) == 0, 0, -jnp.inf)[None, None], log_probs)
        totals = (search.found.scores[..., None] + log_probs).reshape(batch, -1)  # [batch, beam * candidate]
        scores, choices = jax.lax.top_k(totals, beams)  # [batch, beam]
        tokens = jnp.take_along_axis(jnp.where(finished, end_id, tokens).reshape(batch, -1), choices, axis=1)
        parents = choices // jnp.int32(candidates)

        def of_parents(array: Array) -> Array:
            return array[jnp.arange(batch)[:, None], parents]

        state, found, marks = jax.tree.map(of_parents, (state, search.found, marks))
        return _append(search._replace(state=state, found=found), tokens, marks, scores, end_id)

    def goes_on(search: _Search) -> Array:
        return (search.time < steps) & (~search.found.finished & (search.found.scores > -jnp.inf)).any()

    return jax.lax.while_loop(goes_on, extend, _begin(step, state, steps, start_id, end_id)).found


def _begin(step: Step, state: Any, steps: int, start_id: int, end_id: int) -> _Search:
    shape = jax.tree.leaves(state)[0].shape[:2]
    previous = jnp.full(shape, start_id, jnp.int32)
    dtype = jax.eval_shape(step, state, previous)[0].log_probs.dtype
    found = Hypotheses(
        tokens=jnp.full((*shape, steps), end_id, jnp.int32),
        marks=jnp.zeros((*shape, steps), jnp.int32),
        # The beams start alike, so only the first may be extended.
        scores=jnp.full(shape, -jnp.inf, dtype).at[:, 0].set(0),
        finished=jnp.zeros(shape, bool),
    )
    return _Search(jnp.zeros((), jnp.int32), previous, state, found)


def _append(search: _Search, tokens: Array, marks: Array, scores: Array, end_id: int) -> _Search:
    time, found, tokens = search.time, search.found, tokens.astype(jnp.int32)
    found = Hypotheses(
        found.tokens.at[..., time].set(tokens), found.marks.at[..., time].set(marks), scores, tokens == end_id
    )
    return _Search(time + 1, tokens, search.state, found)

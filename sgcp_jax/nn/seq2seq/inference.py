"""Runs the Transformer's search on examples."""

import functools
import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, UInt32

from sgcp_jax.nn.search import Candidates, Hypotheses, beam_search, greedy_search, sample
from sgcp_jax.nn.seq2seq.arrays import END, NEXT, START, UNKNOWN, Side
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, padded
from sgcp_jax.nn.seq2seq.network import Memory, Seq2Seq, State
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.nn.top_k import top_indices
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.batching import Batcher, Sizing
from sgcp_jax.text.files import chunks

_SIZING = Sizing(sizes=(12, 18, 28, 44), budget=2048, least_size_of_few=28)
_LEAST_BUDGETED_BEAMS = 2
_EXAMPLES_AT_ONCE = 4096
# An output that no shape bounds may have this many tokens for each position of its input, and a few more.
_STEPS_FOR_A_POSITION = 3
_SPARE_STEPS = 12


class Written(NamedTuple):
    """One output of the search."""

    tokens: list[str]
    log_probability: float
    finished: bool  # False if it was cut short.


class _Inputs(NamedTuple):
    sides: tuple[Side, ...]
    seeds: UInt32[Array | np.ndarray, " batch"]  # For sampling.


class Writer:
    """A trained Transformer, ready to search."""

    def __init__(self, spec: Seq2SeqSpec, params: Any) -> None:
        self._spec = spec
        self._batcher = Batcher(functools.partial(_search, spec.config), params, _SIZING)

    def write(
        self,
        examples: Sequence[Example],
        beams: int,
        most_steps: int | None = None,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> list[list[Written]]:
        """Returns a beam of outputs for each example, best first; or at a temperature, that many samples.

        An example's samples depend on it and the seed, and not on the other examples.
        """
        outputs = []
        for chunk in chunks(examples, _EXAMPLES_AT_ONCE):
            outputs += self._write_chunk(chunk, seed, beams=beams, most_steps=most_steps, temperature=temperature)
        return outputs

    def _write_chunk(self, examples: list[Example], seed: int | None, beams: int, **limits: Any) -> list[list[Written]]:
        records = self._spec.encode(examples)

        def build(rows: list[int], size: int) -> _Inputs:
            batch = [records[row] for row in rows]
            sides, _ = padded(batch, [size] * (len(self._spec.config.encoder_layers) + 1))
            return _Inputs(sides, np.array([_example_seed(record, seed) for record in batch], np.uint32))

        lengths = [max(map(len, example.sides)) for example in examples]
        durations = [len(example.sides[-1]) for example in examples]
        cost = max(beams, _LEAST_BUDGETED_BEAMS)
        outputs: list[list[Written]] = [[] for _ in examples]
        for row, beam in self._batcher.run(lengths, build, row_cost=cost, durations=durations, beams=beams, **limits):
            outputs[row] = self._spelt(beam, examples[row])
        return outputs

    def _spelt(self, beam: Hypotheses, example: Example) -> list[Written]:
        outputs = []
        for ids, score, finished in zip(
            beam.tokens.tolist(), beam.scores.tolist(), beam.finished.tolist(), strict=True
        ):
            if math.isfinite(score):
                text_ids = ids[: ids.index(END)] if finished else ids
                outputs.append(Written(self._spec.vocabulary.spell(text_ids, example), score, finished))
        return sorted(outputs, key=lambda written: -written.log_probability)


def _example_seed(record: Sequence[np.ndarray], seed: int | None) -> int:
    _target, _pretrained_states, *side_tables = record
    return zlib.crc32(repr(seed).encode() + np.concatenate(side_tables).tobytes())


@functools.partial(jax.jit, static_argnames=["config", "beams", "most_steps", "temperature"])
def _search(
    config: Seq2SeqConfig, params: Any, inputs: _Inputs, *, beams: int, most_steps: int | None, temperature: float
) -> Hypotheses:
    run: Any = functools.partial(Seq2Seq(config).apply, {"params": params})
    steps = _step_limit(config, inputs.sides[0].tokens.shape[1], most_steps)

    def step(state: State, previous: Array) -> tuple[Candidates, State]:
        logits, state = run(memory, state, previous, method=Seq2Seq.step)  # [batch, beam, choice]
        chances = _token_chances(config, memory, logits)
        ids = jnp.arange(chances.shape[-1], dtype=jnp.int32)[None, None]
        log_probs = jnp.where(_is_allowed(config, inputs.sides, memory, state, ids), jnp.log(chances + 1e-30), -jnp.inf)
        if temperature:  # Sampling draws from all of them.
            return Candidates(jnp.broadcast_to(ids, log_probs.shape), log_probs, state.place), state
        best = top_indices(log_probs, min(beams, config.token_count))
        return Candidates(best, jnp.take_along_axis(log_probs, best, axis=-1), state.place), state

    with jax.default_matmul_precision(devices.product_precision("auto")):
        memory = run(inputs.sides, method=Seq2Seq.encode)
        start = run(memory, beams, steps, method=Seq2Seq.start)
        if temperature:
            keys = jax.vmap(jax.random.key)(inputs.seeds)
            return sample(step, start, keys, temperature, steps=steps, start_id=START, end_id=END)
        method = greedy_search if beams == 1 else beam_search
        return method(step, start, steps=steps, start_id=START, end_id=END)


def _step_limit(config: Seq2SeqConfig, padded_size: int, most_steps: int | None) -> int:
    """Returns the number of steps to search for, with one for the end token."""
    is_bound_by_shape = config.advance == "token"
    steps = padded_size if is_bound_by_shape else _STEPS_FOR_A_POSITION * padded_size + _SPARE_STEPS
    return 1 + min(steps, most_steps or steps)


def _token_chances(
    config: Seq2SeqConfig, memory: Memory, logits: Float[Array, "batch beam choice"]
) -> Float[Array, "batch beam choice"]:
    """Returns the chance of each token id. Copying a position adds to the chance of the token that stands there."""
    chances = nn.softmax(logits)
    of_writing = chances.at[..., config.token_count :].set(0)
    of_copying = chances[..., config.token_count :]  # [batch, beam, position]
    copied_ids = jnp.maximum(memory.tokens, START)  # What cannot be copied goes to an id that is never allowed.
    return jax.vmap(lambda written, ids, copied: written.at[:, ids].add(copied))(of_writing, copied_ids, of_copying)


def _is_allowed(
    config: Seq2SeqConfig, sides: tuple[Side, ...], memory: Memory, state: State, ids: Array
) -> Bool[Array, "batch #beam choice"]:
    is_text = (ids != START) & (ids != UNKNOWN) & ((ids != NEXT) | (config.advance == "next"))
    last_id = jnp.maximum(config.token_count - 1, memory.tokens.max(axis=1))  # [batch]
    is_allowed = is_text & (ids <= last_id[:, None, None])
    if not config.advance:
        return is_allowed
    # The output ends exactly when the shape does.
    _, shape = sides
    is_past_shape = state.place >= shape.length[:, None]  # [batch, beam]
    return is_allowed & ((ids == END) == is_past_shape[..., None])

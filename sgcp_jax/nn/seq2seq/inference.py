"""Runs the Transformer's search on examples, in batches of few shapes."""

import functools
import math
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, UInt32

from sgcp_jax.nn.search import Candidates, Hypotheses, beam_search, greedy_search, sample
from sgcp_jax.nn.seq2seq.arrays import END, NEXT, START, UNKNOWN, Side
from sgcp_jax.nn.seq2seq.config import Seq2SeqConfig
from sgcp_jax.nn.seq2seq.inputs import Example, padded
from sgcp_jax.nn.seq2seq.network import Seq2Seq, State
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.nn.top_k import top_indices
from sgcp_jax.runtime import devices
from sgcp_jax.runtime.batching import Batcher
from sgcp_jax.text.files import chunks

_SIZES = (12, 18, 28, 44)  # Beyond them, powers of two. Each costs a compilation, so a few examples are padded alike.
_FEW, _LEAST_SIZE_OF_FEW = 64, 28
_BATCH_BUDGET = 2048  # For one device: rows times beams times padded size.
_EXAMPLES_AT_ONCE = 4096
_STEPS_FOR_A_POSITION = 3


class Written(NamedTuple):
    tokens: list[str]
    log_probability: float
    finished: bool


class Writer:
    def __init__(self, spec: Seq2SeqSpec, params: Any) -> None:
        self._spec, self._batcher = spec, Batcher(functools.partial(_search, spec.config), params)

    def write(
        self,
        examples: Sequence[Example],
        beams: int,
        most_steps: int | None = None,
        temperature: float = 0.0,
        seed: int | None = None,
    ) -> list[list[Written]]:
        """For each example, a beam of outputs, best first; or at a temperature, that many samples.

        An example's samples depend on it and the seed, and not on the others.
        """
        settings = {"beams": beams, "temperature": temperature}
        least = _LEAST_SIZE_OF_FEW if len(examples) <= _FEW else 0
        parts = chunks(examples, _EXAMPLES_AT_ONCE)
        return [beam for part in parts for beam in self._write(part, least, most_steps, seed, settings)]

    def _write(
        self, examples: list[Example], least: int, most_steps: int | None, seed: int | None, settings: dict[str, Any]
    ) -> list[list[Written]]:
        records, by_size = self._spec.encode(examples), defaultdict(list)
        for index, example in sorted(enumerate(examples), key=lambda item: item[1].sizes[::-1]):
            needed = max(least, *example.sizes[:-1])
            by_size[next((size for size in _SIZES if size >= needed), 1 << (needed - 1).bit_length())].append(index)

        def build(size: int, rows: list[int]) -> tuple[tuple[Side, ...], np.ndarray]:
            seeds = [zlib.crc32(repr(seed).encode() + np.concatenate(records[row][2:]).tobytes()) for row in rows]
            return padded([records[row] for row in rows], [size] * 3)[0], np.array(seeds, np.uint32)

        found: list[list[Written]] = [[] for _ in examples]
        for size, rows in by_size.items():
            steps = size if self._spec.config.advance == "token" else _STEPS_FOR_A_POSITION * size + _SIZES[0]
            limits = {"steps": 1 + min(steps, most_steps or steps), **settings}
            per_device = _BATCH_BUDGET // (size * max(2, settings["beams"]))
            for row, arrays in self._batcher.run(rows, per_device, functools.partial(build, size), **limits):
                for ids, _, score, finished in zip(*(array.tolist() for array in arrays), strict=True):
                    if math.isfinite(score):
                        tokens = self._spec.vocabulary.spell(ids[: ids.index(END)] if finished else ids, examples[row])
                        found[row].append(Written(tokens, score, finished))
                found[row].sort(key=lambda written: -written.log_probability)
        return found


@functools.partial(jax.jit, static_argnames=["config", "beams", "steps", "temperature"])
def _search(
    config: Seq2SeqConfig,
    params: Any,
    inputs: tuple[tuple[Side, ...], UInt32[Array, " batch"]],
    *,
    beams: int,
    steps: int,
    temperature: float,
) -> Hypotheses:
    (sides, seeds), known = inputs, config.token_count
    run: Any = functools.partial(Seq2Seq(config).apply, {"params": params})
    ids = jnp.arange(known + sides[0].tokens.shape[1], dtype=jnp.int32)[None, None]

    def step(state: State, previous: Array) -> tuple[Candidates, State]:
        logits, state = run(memory, state, previous, method=Seq2Seq.step)
        chances = nn.softmax(logits)
        # Copying a position adds to the chance of its token.
        merged = jax.vmap(lambda own, tokens, copies: own.at[:, tokens].add(copies))(
            chances.at[..., known:].set(0), jnp.maximum(memory.tokens, START), chances[..., known:]
        )
        is_allowed = (ids != START) & (ids != UNKNOWN) & ((ids != NEXT) | (config.advance == "next"))
        is_allowed &= ids <= jnp.maximum(known - 1, memory.tokens.max(axis=1))[:, None, None]
        if config.advance:  # It ends when the shape does.
            is_allowed &= (ids == END) == (state.place >= sides[1].length[:, None])[..., None]
        log_probs = jnp.where(is_allowed, jnp.log(merged + 1e-30), -jnp.inf)
        if temperature:
            return Candidates(jnp.broadcast_to(ids, log_probs.shape), log_probs, state.place), state
        best = top_indices(log_probs, min(beams, known))
        return Candidates(best, jnp.take_along_axis(log_probs, best, axis=-1), state.place), state

    with jax.default_matmul_precision(devices.product_precision("auto")):
        memory = run(sides, method=Seq2Seq.encode)
        start, limits = run(memory, beams, steps, method=Seq2Seq.start), {"start_id": START, "end_id": END}
        if temperature:
            return sample(step, start, jax.vmap(jax.random.key)(seeds), temperature, steps=steps, **limits)
        return (greedy_search if beams == 1 else beam_search)(step, start, steps=steps, **limits)

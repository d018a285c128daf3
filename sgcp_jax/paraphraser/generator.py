"""Runs SGCP's search on tokenised sentences and templates, in batches of few shapes."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from sgcp_jax.data.sgcp.arrays import Encoder, Example
from sgcp_jax.data.sgcp.spec import Spec
from sgcp_jax.decoding.search import Hypotheses, beam_search, greedy_search
from sgcp_jax.errors import InputError
from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.model import SGCP, DecoderState
from sgcp_jax.models.sgcp.readout import extended_log_probs
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, UNKNOWN, join_pieces

_LEAST_SIZE = 16  # Sources and templates are padded to this, doubled as often as they need.
_BATCH_BUDGET = 4096  # Rows times beams times padded size.
_SMALL_BATCHES = (1, 8)


class Draft(NamedTuple):
    words: list[str]
    leaves: list[int]  # For each word, the place in the queue at its first piece.
    log_probability: float
    finished: bool


@functools.partial(jax.jit, static_argnames=["model", "pieces", "beams", "steps"])
def search(model: SGCP, params: Any, inputs: Inputs, *, pieces: int, beams: int, steps: int) -> Hypotheses:
    """Eq. 3. Marks are places in the queue. Of the vocabulary, only the first `pieces` ids are text."""
    config, variables = model.config, {"params": params}
    memory: Any = model.apply(variables, inputs, method=SGCP.encode)
    ids = np.arange(config.vocab_size + inputs.source.shape[1])
    is_writable = (ids == END) | ((ids > UNKNOWN) & (ids < pieces)) | (ids >= config.vocab_size)

    def step(state: DecoderState, previous: Array) -> tuple[Array, Array, DecoderState]:
        output: Any = model.apply(variables, memory, state, previous, method=SGCP.step)
        prediction, after = output
        log_probs = extended_log_probs(config, memory, prediction)
        return jnp.where(is_writable[None, None], log_probs, -jnp.inf), state.place, after

    start = model.apply(variables, memory, beams, method=SGCP.start)
    method = greedy_search if beams == 1 else beam_search
    return method(step, start, steps=steps, start_id=config.start_id, end_id=config.end_id)


class Generator:
    def __init__(self, spec: Spec, params: Any) -> None:
        self._spec, self._params = spec, jax.device_put(params)
        self._encoder = Encoder(spec.subwords, spec.config.vocab_size)

    def check_template(self, template: Tree) -> None:
        leaves, limit = len(template.leaves()), self._spec.max_length
        if leaves > limit:
            raise InputError(
                f"the template has {leaves} leaves, and the model writes at most {limit} pieces. Use a smaller "
                "template or a lower height."
            )

    def check_source(self, words: Sequence[str]) -> None:
        pieces, limit = len(self._encoder.pieces(words).ids), self._spec.max_length
        if pieces > limit:
            raise InputError(f"the sentence has {pieces} subword pieces, over the model's limit of {limit}.")

    def generate(self, requests: Sequence[tuple[Sequence[str], Tree]], beams: int) -> list[list[Draft]]:
        """The drafts of each checked source and template, likeliest first."""
        examples = [
            Example(self._encoder.pieces(words), self._encoder.nodes(tree), tree.height) for words, tree in requests
        ]
        by_size = defaultdict(list)
        for index, (source, template, height) in enumerate(examples):
            needed = max(_LEAST_SIZE, len(source.ids), height + 1, template.width)
            by_size[1 << (needed - 1).bit_length()].append(index)

        drafts: list[list[Draft]] = [[] for _ in examples]
        for size, indices in by_size.items():
            full = max(1, _BATCH_BUDGET // (size * max(beams, 4)))
            for start in range(0, len(indices), full):
                chosen = indices[start : start + full]
                rows = min(rows for rows in (*_SMALL_BATCHES, full) if rows >= len(chosen))
                found = self._search([examples[index] for index in np.resize(chosen, rows)], size, beams)
                for index, *hypotheses in zip(chosen, *found, strict=False):
                    drafts[index] = self._drafts(examples[index], *hypotheses)
        return drafts

    def _search(self, examples: list[Example], size: int, beams: int) -> Hypotheses:
        spec, capped = self._spec, min(size, self._spec.max_length)
        inputs = self._encoder.inputs(examples, source=capped, depth=size, width=capped, leaves=spec.max_length)
        limits = {"pieces": len(spec.subwords.pieces), "beams": beams, "steps": spec.max_length + 1}
        return jax.device_get(search(SGCP(spec.config), self._params, inputs, **limits))

    def _drafts(self, example: Example, *hypotheses: np.ndarray) -> list[Draft]:
        drafts = []
        for tokens, places, score, finished in zip(*hypotheses, strict=True):
            if np.isfinite(score):
                words = join_pieces(self._encoder.spell(tokens[tokens != END].tolist(), example.source))
                leaves = [int(places[first_piece]) for first_piece, _ in words]
                drafts.append(Draft([word for _, word in words], leaves, float(score), bool(finished)))
        return drafts

"""Runs SGCP's search on tokenised sentences and templates, in batches of few shapes."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from sgcp_jax.data.sgcp.arrays import Encoder, Example, Pieces
from sgcp_jax.data.sgcp.spec import Spec
from sgcp_jax.decoding.search import Hypotheses
from sgcp_jax.errors import InputError
from sgcp_jax.models.sgcp.model import SGCP
from sgcp_jax.paraphraser.search import search, search_on_all_devices
from sgcp_jax.runtime import devices
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, join_pieces

DEFAULT_BEAM = 4

_LEAST_SIZE = 16  # Sources and templates are padded to this, doubled as often as they need.
_SHALLOW = 6  # Levels that hold the usual cut templates, whose padding would otherwise cost as much as the search.
_BATCH_BUDGET = 4096  # For one device: rows times beams times padded size.
_SMALL_BATCHES = (1, 8)  # These run on one device.


class Draft(NamedTuple):
    words: list[str]
    leaves: list[int]  # For each word, the place in the queue at its first piece.
    log_probability: float
    finished: bool


class Generator:
    def __init__(self, spec: Spec, params: Any, steps: int | None = None) -> None:
        self._spec, self._params, self._steps = spec, jax.device_put(params), steps or spec.max_length + 1
        self._encoder = Encoder(spec.subwords, spec.config.vocab_size)

    @functools.cached_property
    def _replicated(self) -> Any:
        return devices.replicate(self._params)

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

    def generate(
        self, requests: Sequence[tuple[Sequence[str], Tree]], beams: int, bonus: bool = True
    ) -> list[list[Draft]]:
        """The drafts of each checked source and template, best first. `bonus` is whether the piece bonus applies."""
        steering = self._spec.steering
        if steering and not bonus:
            steering = steering._replace(piece_bonus=0.0)
        sources = [self._encoder.pieces(words) for words, _ in requests]
        examples, by_size = [], defaultdict(list)
        for index, (source, (_, tree)) in enumerate(zip(sources, requests, strict=True)):
            nodes = self._encoder.nodes(tree)
            examples.append(Example(self._encoder.extended(source, source), nodes.table, nodes.height))
            needed = max(_LEAST_SIZE, len(source.ids), nodes.height + 1, nodes.width)
            by_size[1 << (needed - 1).bit_length()].append(index)

        is_shallow = all(example.height < _SHALLOW for example in examples)
        drafts: list[list[Draft]] = [[] for _ in examples]
        for size, indices in by_size.items():
            # A batch runs until its longest output ends, so those that should be of like length go together.
            indices.sort(key=lambda index: len(sources[index].ids) + len(requests[index][1].leaves()))
            full = max(1, _BATCH_BUDGET // (size * max(beams, DEFAULT_BEAM))) * jax.local_device_count()
            for start in range(0, len(indices), full):
                chosen = indices[start : start + full]
                rows = min(rows for rows in (*_SMALL_BATCHES, full) if rows >= len(chosen))
                batch = [examples[index] for index in np.resize(chosen, rows)]
                found = self._search(
                    batch, size, _SHALLOW if is_shallow else size, rows == full, beams=beams, steering=steering
                )
                for index, *hypotheses in zip(chosen, *found, strict=False):
                    drafts[index] = self._drafts(sources[index], *hypotheses)
        return drafts

    def _search(self, examples: list[Example], size: int, depth: int, is_full: bool, **limits: Any) -> Hypotheses:
        spec, capped = self._spec, min(size, self._spec.max_length)
        inputs = self._encoder.inputs(examples, source=capped, depth=depth, width=capped, leaves=spec.max_length)
        model = SGCP(spec.config)
        limits |= {"pieces": len(spec.subwords.pieces), "steps": self._steps}
        if is_full and jax.local_device_count() > 1:
            found = jax.device_get(search_on_all_devices(model, **limits)(self._replicated, inputs))
            return jax.tree.map(np.concatenate, found)
        return jax.device_get(search(model, self._params, inputs, **limits))

    def _drafts(self, source: Pieces, *hypotheses: np.ndarray) -> list[Draft]:
        drafts = []
        for tokens, places, score, finished in zip(*hypotheses, strict=True):
            if np.isfinite(score):
                words = join_pieces(self._encoder.spell(tokens[tokens != END].tolist(), source))
                leaves = [int(places[first_piece]) for first_piece, _ in words]
                drafts.append(Draft([word for _, word in words], leaves, float(score), bool(finished)))
        return drafts

"""Runs SGCP's search on tokenised sentences and templates, in batches of few shapes."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from sgcp_jax.errors import InputError
from sgcp_jax.models.sgcp.arrays import Inputs
from sgcp_jax.models.sgcp.config import Steering
from sgcp_jax.models.sgcp.inputs import Encoder, Example, Pieces
from sgcp_jax.models.sgcp.network import SGCP
from sgcp_jax.models.sgcp.search import search
from sgcp_jax.models.sgcp.spec import Spec
from sgcp_jax.paraphraser.generator import Draft, Traits
from sgcp_jax.paraphraser.options import Settings
from sgcp_jax.runtime.batching import Batcher
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.inflection import with_participles
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.subwords import END, join_pieces

_LEAST_SIZE = 16  # Sources and templates are padded to this, doubled as often as they need.
_SHALLOW = 6  # Levels that hold the usual cut templates, whose padding would otherwise cost as much as the search.
_BATCH_BUDGET = 4096  # For one device: rows times beams times padded size.
_LEAST_BUDGETED_BEAMS = 2


class SgcpGenerator:
    def __init__(self, spec: Spec, params: Any, steps: int | None = None) -> None:
        self._spec, self._encoder = spec, Encoder(spec.subwords, spec.config.vocab_size)
        limits = {"pieces": len(spec.subwords.pieces), "steps": steps or spec.max_length + 1}
        self._batcher = Batcher(functools.partial(search, SGCP(spec.config), **limits), params)
        self._params, reranks = params, bool(spec.steering and spec.steering.rerank)
        self.traits = Traits(spec.max_length, spec.least_height, spec.greatest_height, spec.cased, reranks, spec.bank)

    @property
    def identity(self) -> str:
        return f"{digest(self._params)} {self._spec.steering}"

    def takes_placeholders(self, template: Tree | None) -> bool:
        return self._spec.config.placeholders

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

    def read(self, sources: Sequence[tuple[Tree, Sequence[str]]]) -> list[Sequence[str]]:
        return [parse.tokens() for parse, _ in sources]

    def generate(
        self, requests: Sequence[tuple[Sequence[str], Tree]], beams: int, settings: Settings
    ) -> list[list[Draft]]:
        steering, select = self._spec.steering, settings.select
        if steering and select == "rouge":  # Choosing by ROUGE-1 already favours long outputs.
            steering = steering._replace(piece_bonus=0.0)
        word_starts = self._spec.subwords.word_starts if select == "exact" else b""
        fixed = {"beams": beams, "steering": steering, "word_starts": word_starts}
        sources = [self._encoder.pieces(words) for words, _ in requests]
        leaves = [len(tree.leaves()) for _, tree in requests]
        examples, by_size = [], defaultdict(list)
        for index, (source, (_, tree)) in enumerate(zip(sources, requests, strict=True)):
            nodes = self._encoder.nodes(tree)
            examples.append(Example(self._encoder.extended(source, source), nodes.table, nodes.height))
            needed = max(_LEAST_SIZE, len(source.ids), nodes.height + 1, nodes.width, -(-leaves[index] // 2))
            by_size[1 << (needed - 1).bit_length()].append(index)

        is_shallow, limit = all(example.height < _SHALLOW for example in examples), self._spec.max_length

        def build(size: int, rows: list[int]) -> Inputs:
            sizes = {"source": min(size, limit), "depth": _SHALLOW if is_shallow else size, "width": min(size, limit)}
            return self._encoder.inputs([examples[row] for row in rows], **sizes, leaves=min(2 * size, limit))

        drafts: list[list[Draft]] = [[] for _ in examples]
        for size, rows in by_size.items():
            # A batch runs until its longest output ends, so those that should be of like length go together.
            rows.sort(key=lambda row: len(sources[row].ids) + leaves[row])
            per_device = _BATCH_BUDGET // (size * max(beams, _LEAST_BUDGETED_BEAMS))
            batches = functools.partial(build, size)
            for row, hypotheses in self._batcher.run(rows, per_device, batches, **fixed):
                drafts[row] = self._drafts(sources[row], steering or Steering(), *hypotheses)
                if self.traits.reranks:  # Otherwise it is the paper's model, whose words stand as they are.
                    drafts[row] = [
                        own._replace(words=with_participles(own.words, requests[row][0])) for own in drafts[row]
                    ]
        return drafts

    def _drafts(self, source: Pieces, steering: Steering, *hypotheses: np.ndarray) -> list[Draft]:
        config, drafts = self._spec.config, []
        for tokens, places, score, finished in zip(*(array.tolist() for array in hypotheses), strict=True):
            if math.isfinite(score):
                ids = tokens[: tokens.index(END)] if finished else tokens
                kept = sum(i >= config.vocab_size for i in ids) if config.placeholders else 0
                score -= steering.piece_bonus * len(ids) + steering.keep_bonus * kept
                words = join_pieces(self._encoder.spell(ids, source))
                drafts.append(Draft([word for _, word in words], [places[at] for at, _ in words], score, finished))
        return drafts

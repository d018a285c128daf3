"""What the Transformer writes for a few held-out sentences while it trains."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from sgcp_jax.contracts import PREVIEW_COUNT, Preview
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.inputs import Example
from sgcp_jax.nn.seq2seq.spec import Seq2SeqSpec
from sgcp_jax.syntax.tree import Tree

_CANDIDATES = 16

Basis = Any  # What a model learns from beside a sentence's parse: the sentence's graph, or a paraphrase's parse.


class Output(NamedTuple):
    """A held-out sentence, and the tokens that the model wrote for its example."""

    parse: Tree
    basis: Basis
    tokens: list[str]
    files: Mapping[str, bytes]  # The model's own.


def make_preview(
    spec: Seq2SeqSpec,
    sentences: Iterable[tuple[Tree, Basis]],
    make_example: Callable[[Tree, Basis], Example | None],
    show: Callable[[Output], dict[str, str]],
) -> Preview:
    """Returns the greedy outputs for the shortest of the first sentences, which are padded to one size as a rule."""
    made = ((parse, basis, make_example(parse, basis)) for parse, basis in sentences)
    fitting = ((parse, basis, example) for parse, basis, example in made if example is not None)
    shortest_first = sorted(itertools.islice(fitting, _CANDIDATES), key=lambda row: max(row[-1].sizes))
    parses, bases, examples = zip(*shortest_first[:PREVIEW_COUNT], strict=True)

    def preview(params: Any) -> list[dict[str, str]]:
        beams = Writer(spec, params).write(examples, beams=1)
        rows = zip(parses, bases, beams, strict=True)
        return [show(Output(parse, basis, best.tokens, spec.files)) for parse, basis, [best] in rows]

    return preview

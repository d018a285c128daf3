"""SynPG's parse generator (Huang and Chang 2021): from a template and a sentence's tags to a whole parse.

It writes the inside of each of the template's open phrases in turn, so the result always fits the template.
"""

import functools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from sgcp_jax.nn.seq2seq.arrays import WORD
from sgcp_jax.nn.seq2seq.features import leaf_features, plain_label, tree_tokens
from sgcp_jax.nn.seq2seq.inference import Writer
from sgcp_jax.nn.seq2seq.inputs import NEXT_TOKEN, Example, Position
from sgcp_jax.nn.seq2seq.spec import PARSE_GENERATOR, Seq2SeqSpec
from sgcp_jax.runtime.model_folder import read_model
from sgcp_jax.runtime.weights import digest
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree

_USUAL_TAGS = {"VP": "VB", "ADJP": "JJ", "ADVP": "RB", "WHADVP": "WRB", "WHNP": "WP", "PP": "IN", "LST": "LS"}


def example(parse: Tree, template: Tree, is_own: bool = False) -> Example:
    """With `is_own`, the template is a cut of the parse, whose rest is the target."""
    tags = sorted(plain_label(leaf.label) for leaf in parse.leaves())  # Their order would give the parse away.
    bag = [Position((f"tag {tag}", f"count {min(tags.count(tag), 6)}"), tag, kind=WORD) for tag in tags]
    shape = [Position(features, place=place) for place, features in enumerate(leaf_features(template))]
    insides = (tree_tokens(node)[1:-1] for node in under_leaves(template, parse)) if is_own else ()
    return Example((bag, shape), [token for inside in insides for token in [*inside, NEXT_TOKEN]])


def under_leaves(template: Tree, parse: Tree) -> Iterator[Tree]:
    """The node of a parse at each leaf of a template that it fits."""
    if not template.children:
        yield parse
    for pair in zip(template.children, parse.children, strict=False):
        yield from under_leaves(*pair)


def expanded(template: Tree, tokens: Sequence[str]) -> Tree:
    """A well-formed parse whatever the tokens: brackets are balanced, and a phrase that is left empty gets a tag."""
    rest = iter(tokens)

    def fill(node: Tree) -> Tree:
        if node.children:
            return Tree(node.label, tuple(map(fill, node.children)))
        opened: list[tuple[str, list[Tree]]] = [(node.label, [])]

        def close() -> None:
            label, children = opened.pop()
            opened[-1][1].extend([Tree(label, tuple(children))] if children else [])

        for token in iter(lambda: next(rest, NEXT_TOKEN), NEXT_TOKEN):
            if token in TAGS:
                opened[-1][1].append(Tree(token))
            elif token[0] == "(" and token[1:] in PHRASES:
                opened.append((token[1:], []))
            elif opened[1:]:
                close()
        while opened[1:]:
            close()
        inside = opened[0][1] or [Tree(_USUAL_TAGS.get(node.label, "NN"))]
        return Tree(node.label, () if node.label in TAGS else tuple(inside))

    return fill(template)


class ParseGenerator:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._location = location if isinstance(location, str) else Path(location)

    @functools.cached_property
    def _loaded(self) -> tuple[Writer, str]:
        description, params = read_model(self._location)
        return Writer(Seq2SeqSpec.described_by(description, PARSE_GENERATOR, self._location), params), digest(params)

    @property
    def identity(self) -> str:
        return self._loaded[1]

    def expand(self, requests: Sequence[tuple[Tree, Tree]], count: int) -> list[list[tuple[Tree, float]]]:
        """Up to `count` whole parses for each sentence's parse and template, with their log-probabilities."""
        beams = self._loaded[0].write([example(*request) for request in requests], count) if requests else []
        rows = zip(requests, beams, strict=True)
        return [[(expanded(template, tokens), score) for tokens, score, _ in beam] for (_, template), beam in rows]

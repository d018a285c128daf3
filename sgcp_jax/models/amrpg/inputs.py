"""What AMRPG and its baselines read of a sentence and a parse, and how their tokens become words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.nn.seq2seq.arrays import NODE, WORD
from sgcp_jax.nn.seq2seq.features import leaf_features, plain_label, tree_tokens, word_features
from sgcp_jax.nn.seq2seq.inputs import Example, Position
from sgcp_jax.syntax.amr import Graph, aligned, linearised
from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.inflection import base_forms, inflected
from sgcp_jax.syntax.tree import Tree

SEMANTICS = ("graph", "graph+words", "bag", "sentence")


class Meaning(NamedTuple):
    positions: list[Position]
    text: list[str]  # What a pretrained encoder reads.
    forms: dict[str, dict[str, str]]  # How the source spells each token, by tag.


class Reader(NamedTuple):
    semantics: str
    guided: bool  # Whether trees and graphs are folded into leaves and nodes, and words written without inflection.
    max_words: int
    max_parse: int  # In tokens, as is the next.
    max_graph: int

    @property
    def needs_graphs(self) -> bool:
        return self.semantics.startswith("graph")

    def check_words(self, count: int) -> None:
        if count > self.max_words:
            raise InputError(f"the sentence has {count} words, over the model's limit of {self.max_words}.")

    def check_shape(self, shape: Tree) -> None:
        sizes = {"leaves": (len(shape.leaves()), self.max_words), "tokens": (len(tree_tokens(shape)), self.max_parse)}
        for unit, (size, limit) in sizes.items():
            if size > limit:
                raise InputError(
                    f"the template has {size} {unit}, over the model's limit of {limit}. Use a smaller template or a "
                    "lower height."
                )

    def meaning(self, parse: Tree, graph: Graph | None, written: Sequence[str] | None = None) -> Meaning:
        """`written` are the words to write for those of the parse, where they differ, as placeholders do."""
        leaves, own = parse.leaves(), [word.lower() for word in parse.tokens()]
        self.check_words(len(own))
        words = base_forms(parse) if self.guided else own
        tokens = [word if old == new else new for word, old, new in zip(words, own, written or own, strict=True)]
        forms: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for token, leaf, form in zip(tokens, leaves, written or own, strict=True):
            forms[token].setdefault(plain_label(leaf.label), form)

        def word(at: int) -> Position:
            word_class = f"class {leaves[at].label[:2]}" if self.guided else ""
            return Position((*word_features(words[at]), word_class, ""), tokens[at], kind=WORD)

        if self.semantics == "sentence":
            return Meaning([word(at)._replace(place=at, in_text=at) for at in range(len(own))], own, forms)
        positions, text, loose = [], list[str](), set(range(len(own)))
        if self.needs_graphs:
            assert graph is not None
            (text, places), matches = linearised(graph), aligned(graph, words)
            if len(text) > self.max_graph:
                raise InputError(f"the graph has {len(text)} tokens, over the model's limit of {self.max_graph}.")
            for index, (node, at) in enumerate(zip(graph, matches, strict=True)):
                # A node is copied as the word that it stands for: "decision" for decide-01, "york" for "York".
                concept = node.word.lower().strip() or "_"
                found = Position((*word_features(concept), "", ""), concept) if at is None else word(at)
                features = (*found.features[:-1], f"role {node.role}{'' if node.is_instance else '='}" * self.guided)
                positions.append(Position(features, found.token, node.parent, index, NODE, places[index]))
            positions = positions if self.guided else _unfolded(positions, text)
            loose = loose.difference(matches) if self.semantics == "graph+words" else set()
        return Meaning(positions + sorted(map(word, loose)), text, forms)

    def example(self, meaning: Meaning, parse: Tree) -> Example:
        """The target is the parse's words, if it has any."""
        self.check_shape(parse)
        if not self.guided:
            shape = [Position((f"parse {token}",), place=place) for place, token in enumerate(tree_tokens(parse))]
            return Example((meaning.positions, shape), [word.lower() for word in parse.tokens()], meaning.text)
        rows = enumerate(zip(leaf_features(parse), heads(parse), strict=True))
        shape = [Position(features, parent=head, place=place) for place, (features, head) in rows]
        return Example((meaning.positions, shape), base_forms(parse), meaning.text)

    def words(self, tokens: Sequence[str], meaning: Meaning, parse: Tree) -> list[str]:
        if not self.guided:
            return list(tokens)
        tags = (plain_label(leaf.label) for leaf in parse.leaves())
        words = [inflected(token, tag, meaning.forms.get(token, {})) for token, tag in zip(tokens, tags, strict=False)]
        # Rebuilding a sentence teaches a model to copy its final mark.
        return [*words[:-1], "?"] if words[-1:] == ["."] and parse.children[0].label in ("SQ", "SBARQ") else words


def _unfolded(nodes: list[Position], text: list[str]) -> list[Position]:
    """A position for each token of the linearised graph."""
    at_place = {node.in_text: node for node in nodes}
    found = (at_place.get(place) or Position((f"graph {token}", "", "", "")) for place, token in enumerate(text))
    return [position._replace(parent=-1, place=place, in_text=place) for place, position in enumerate(found)]

"""What AMRPG and its baselines read of a sentence and a parse, and how their tokens become words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sgcp_jax.errors import InputError
from sgcp_jax.nn.seq2seq.arrays import NODE, WORD
from sgcp_jax.nn.seq2seq.features import concept_spelling, leaf_features, plain_label, tree_tokens, word_features
from sgcp_jax.nn.seq2seq.inputs import Example, Position
from sgcp_jax.syntax.amr import Graph, Node, aligned, linearised
from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.inflection import base_forms, inflected
from sgcp_jax.syntax.tree import Tree

# What a model may be told of a sentence's meaning: its AMR graph, the graph and the words that have no node in it,
# its words in no order, or its words in order.
SEMANTICS = ("graph", "graph+words", "bag", "sentence")

_QUESTIONS = ("SQ", "SBARQ")


class Meaning(NamedTuple):
    """What a model reads of a source sentence."""

    positions: list[Position]
    text: list[str]  # What a pretrained encoder reads.
    forms: dict[str, dict[str, str]]  # How the source spells each token, by tag.


class _Word(NamedTuple):
    """A word of the source, or a concept that stands for none."""

    spelling: str  # What the encoder reads.
    token: str  # What copying it writes.
    class_feature: str = ""

    def features(self, role_feature: str = "") -> tuple[str, ...]:
        """Returns the four features that every position of a meaning has. Only a graph's node has a role."""
        return (*word_features(self.spelling), self.class_feature, role_feature)


class Reader(NamedTuple):
    """Turns sentences, graphs and parses into a model's examples, and its output into words.

    >>> from sgcp_jax.syntax.amr import read_graph
    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> reader = Reader("graph", guided=True, max_words=40, max_parse=160, max_graph=250)
    >>> parse = read_tree("(S (NP (NNS dogs)) (VP (VBD barked)))")
    >>> meaning = reader.meaning(parse, read_graph("(b / bark-01 :ARG0 (d / dog))"))
    >>> [position.token for position in meaning.positions]
    ['bark', 'dog']
    >>> reader.example(meaning, parse).target
    ['dog', 'bark']
    >>> reader.words(["dog", "bark"], meaning, read_tree("(S (NP (NN)) (VP (VBZ)))"))
    ['dog', 'barks']
    """

    semantics: str  # One of `SEMANTICS`.
    guided: bool  # Whether trees and graphs are folded into leaves and nodes, and words written without inflection.
    max_words: int
    max_parse: int  # In tokens, as is the next.
    max_graph: int

    @property
    def needs_graphs(self) -> bool:
        """Returns whether `meaning` must be given the sentence's AMR graph."""
        return self.semantics.startswith("graph")

    def check_words(self, count: int) -> None:
        """Raises `InputError` if a sentence of `count` words is too long."""
        if count > self.max_words:
            raise InputError(f"the sentence has {count} words, over the model's limit of {self.max_words}.")

    def check_shape(self, shape: Tree) -> None:
        """Raises `InputError` if a template or parse is too large."""
        _check_template_size(len(shape.leaves()), "leaves", self.max_words)
        _check_template_size(len(tree_tokens(shape)), "tokens", self.max_parse)

    def meaning(self, parse: Tree, graph: Graph | None, written: Sequence[str] | None = None) -> Meaning:
        """Returns what the model reads of a sentence, or raises `InputError` if the sentence or graph is too long.

        `written` are the words to write for those of the parse, where they differ, as placeholders do.
        """
        lower_case = [word.lower() for word in parse.tokens()]
        self.check_words(len(lower_case))
        words, forms = self._source_words(parse, lower_case, written or lower_case)

        if self.semantics == "sentence":
            return Meaning(_sequence(words), lower_case, forms)
        if not self.needs_graphs:
            return Meaning(_bag(words), [], forms)
        assert graph is not None
        positions, text = self._read_graph(graph, words)
        return Meaning(positions, text, forms)

    def example(self, meaning: Meaning, parse: Tree) -> Example:
        """Returns the example of saying `meaning` in the shape of `parse`. Its target is the parse's words, if any."""
        self.check_shape(parse)
        if self.guided:
            shape = _folded_parse(parse)
            target = base_forms(parse)
        else:
            shape = [Position((f"parse {token}",), place=place) for place, token in enumerate(tree_tokens(parse))]
            target = [word.lower() for word in parse.tokens()]
        return Example((meaning.positions, shape), target, meaning.text)

    def words(self, tokens: Sequence[str], meaning: Meaning, parse: Tree) -> list[str]:
        """Returns the words for a model's output. A guided model's tokens are inflected to suit the parse's tags."""
        if not self.guided:
            return list(tokens)
        words = []
        for token, leaf in zip(tokens, parse.leaves(), strict=False):
            source_forms = meaning.forms.get(token, {})
            words.append(inflected(token, plain_label(leaf.label), source_forms))
        # Rebuilding a sentence teaches a model to copy its final mark.
        if words and words[-1] == "." and parse.children[0].label in _QUESTIONS:
            words[-1] = "?"
        return words

    def _source_words(
        self, parse: Tree, lower_case: list[str], written: Sequence[str]
    ) -> tuple[list[_Word], dict[str, dict[str, str]]]:
        """Returns the sentence's words, and `Meaning.forms`."""
        spellings = base_forms(parse) if self.guided else lower_case
        words = []
        forms: dict[str, dict[str, str]] = {}
        for leaf, parsed, spelling, form in zip(parse.leaves(), lower_case, spellings, written, strict=True):
            token = spelling if form == parsed else form
            class_feature = f"class {leaf.label[:2]}" if self.guided else ""  # VB for every tag of a verb.
            words.append(_Word(spelling, token, class_feature))
            forms_of_token = forms.setdefault(token, {})
            forms_of_token.setdefault(plain_label(leaf.label), form)
        return words, forms

    def _read_graph(self, graph: Graph, words: list[_Word]) -> tuple[list[Position], list[str]]:
        """Returns the positions of a graph, and its linearised text."""
        text, places_in_text = linearised(graph)
        if len(text) > self.max_graph:
            raise InputError(f"the graph has {len(text)} tokens, over the model's limit of {self.max_graph}.")

        word_indices = aligned(graph, [word.spelling for word in words])
        positions = []
        for index, (node, word_index) in enumerate(zip(graph, word_indices, strict=True)):
            # A node is copied as the word that it stands for: "decision" for decide-01, "york" for "York".
            word = _concept_as_word(node) if word_index is None else words[word_index]
            features = word.features(_role_feature(node) if self.guided else "")
            positions.append(
                Position(features, word.token, node.parent, place=index, kind=NODE, in_text=places_in_text[index])
            )
        if not self.guided:
            positions = _unfolded(positions, text)
        if self.semantics == "graph+words":
            positions += _bag(word for index, word in enumerate(words) if index not in word_indices)
        return positions, text


def _check_template_size(size: int, unit: str, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"the template has {size} {unit}, over the model's limit of {limit}. Use a smaller template or a "
            "lower height."
        )


def _sequence(words: Iterable[_Word]) -> list[Position]:
    """Returns a position for each word, with its place."""
    return [
        Position(word.features(), word.token, place=place, kind=WORD, in_text=place) for place, word in enumerate(words)
    ]


def _bag(words: Iterable[_Word]) -> list[Position]:
    """Returns a position for each word, sorted so that nothing tells their order in the sentence."""
    return sorted(Position(word.features(), word.token, kind=WORD) for word in words)


def _concept_as_word(node: Node) -> _Word:
    spelling = concept_spelling(node)
    return _Word(spelling, token=spelling)


def _role_feature(node: Node) -> str:
    """Returns the feature of the edge to a node. `=` marks an edge to a constant or a re-entrancy."""
    return f"role {node.role}" if node.is_instance else f"role {node.role}="


def _unfolded(nodes: list[Position], text: list[str]) -> list[Position]:
    """Returns a position for each token of the linearised graph, whose brackets and roles now tell its structure."""
    node_at = {node.in_text: node for node in nodes}
    positions = []
    for place, token in enumerate(text):
        if place in node_at:
            positions.append(node_at[place]._replace(parent=-1, place=place))
        else:
            positions.append(Position((f"graph {token}", "", "", ""), place=place, in_text=place))
    return positions


def _folded_parse(parse: Tree) -> list[Position]:
    """Returns a position for each leaf, linked to the leaf that it depends on."""
    positions = []
    for place, (features, head) in enumerate(zip(leaf_features(parse), heads(parse), strict=True)):
        positions.append(Position(features, parent=head, place=place))
    return positions

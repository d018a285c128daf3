"""AMR graphs as lists of nodes in PENMAN order: reading, writing, linearising and matching nodes with words."""

import json
import logging
import re
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import penman
from rapidfuzz.distance import Prefix

from sgcp_jax.errors import InputError

MAX_CHARACTERS = 100_000

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SENSE = re.compile(r"(?<=[^\W\d])-\d{2,3}$")
_ALIGNMENT = re.compile(r"~(?:[a-z]\.?)?\d+(?:,\d+)*$")
_BARE_CONSTANT = re.compile(r"[-+]|-?\d+(\.\d+)?|imperative|expressive|interrogative")
_NOT_IN_A_SYMBOL = re.compile(r'[\s"()/:~#]')
# A word stands for a concept if they share a beginning of about this many letters.
_SHORTEST_PREFIX = 3
_USUAL_PREFIX = 4

logging.getLogger("penman").setLevel(logging.ERROR)  # What it would warn of, we report with a file and a line.


class Node(NamedTuple):
    """One mention of a concept or a constant, with the edge that leads to it."""

    parent: int  # An earlier node, or -1 at the top.
    role: str  # Such as ":ARG0". The top has none.
    concept: str  # With any sense number. A constant has no quotation marks.
    is_instance: bool = True  # False for a constant, and for a re-entrancy, which repeats its concept.

    @property
    def word(self) -> str:
        """Holds the concept without its sense number: "want" for "want-01"."""
        return _SENSE.sub("", self.concept)


Graph = list[Node]

# In the penman library, a node is a variable and its edges, of which the first has the role "/" and the concept.
_Edges = list[tuple[str, Any]]


def on_one_line(text: str) -> str:
    """Returns a graph on one line, without its comment lines."""
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("#")]
    return " ".join(" ".join(lines).split())


def read_graph(text: str) -> Graph:
    """Reads one graph in PENMAN notation, less its links to Wikipedia, which parsers do not write.

    >>> for node in read_graph("(g / go-02 :polarity -)"):
    ...     print(node)
    Node(parent=-1, role='', concept='go-02', is_instance=True)
    Node(parent=0, role=':polarity', concept='-', is_instance=False)
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the graph has over {MAX_CHARACTERS:,} characters.")
    graph: Graph = []
    try:
        tree = _parse(on_one_line(text))
        concepts = {variable: _concept(variable, edges) for variable, edges in tree.nodes()}
        _add_nodes(graph, parent=-1, role="", target=tree.node, concepts=concepts)
    except penman.DecodeError as error:
        raise InputError(f"the graph is not PENMAN ({error.message}).") from None
    except RecursionError:
        raise InputError("the graph is nested too deeply.") from None
    return graph


def _parse(line: str) -> penman.Tree:
    without_strings = _STRING.sub("", line).strip()
    opening = without_strings.count("(")
    closing = without_strings.count(")")
    if opening != closing:
        raise InputError(f"the graph has {opening} '(' and {closing} ')'.")
    trees = list(penman.iterparse(line))
    if len(trees) != 1 or not without_strings.endswith(")"):
        raise InputError("the text is not one graph in PENMAN notation.")
    return trees[0]


def _concept(variable: str | None, edges: _Edges) -> str:
    if edges:
        role, concept = edges[0]
        if role == "/" and concept:
            return _plain(concept)
    raise InputError(f"the node {variable!r:.40} has no concept.")


def _add_nodes(graph: Graph, parent: int, role: str, target: Any, concepts: dict[str, str]) -> None:
    """Appends the target of an edge to the graph, and then all that is below it. `concepts` are by variable."""
    if target is None:
        raise InputError(f"the role {role:.40} leads to nothing.")
    if isinstance(target, str):  # A re-entrancy if it is a variable, and otherwise a constant.
        concept = concepts.get(_ALIGNMENT.sub("", target)) or _plain(target)
        graph.append(Node(parent, role, concept, is_instance=False))
        return
    variable, edges = target
    index = len(graph)
    graph.append(Node(parent, role, _concept(variable, edges)))
    for child_role, child in edges[1:]:
        if not child_role.startswith(":wiki"):
            _add_nodes(graph, index, _plain(child_role), child, concepts)


def _plain(symbol: str) -> str:
    """Returns a symbol without its alignment, quotation marks and escapes. An empty string becomes "_"."""
    symbol = _ALIGNMENT.sub("", symbol)
    if not symbol.startswith('"'):
        return symbol
    try:
        text = json.loads(symbol).encode("utf-8", "replace").decode()
    except ValueError:
        text = symbol[1:-1]
    return text or "_"


def write_graph(graph: Graph) -> str:
    """Returns valid PENMAN on one line, whatever the concepts. A re-entrancy is the nearest instance of its concept.

    >>> write_graph(read_graph("(w / wash-01 :ARG0 (c / cat) :ARG1 c)"))
    '(v0 / wash-01 :ARG0 (v1 / cat) :ARG1 v1)'
    """
    edges: dict[int, _Edges] = {}  # Those of each instance, by its index.
    for index, node in enumerate(graph):
        target: Any
        if node.is_instance:
            edges[index] = [("/", _NOT_IN_A_SYMBOL.sub("_", node.concept))]
            target = (f"v{index}", edges[index])
        else:
            target = _variable_or_constant(graph, index)
        edge = (node.role, target)
        if node.parent >= 0 and edge not in edges[node.parent]:
            edges[node.parent].append(edge)
    return penman.format(penman.Tree(("v0", edges[0])), indent=None)


def _variable_or_constant(graph: Graph, index: int) -> str:
    """Returns how to write a node that is no instance."""
    node = graph[index]
    instances = [
        place
        for place, other in enumerate(graph)
        if other.is_instance and other.concept == node.concept and place != node.parent
    ]
    if instances and graph[node.parent].concept != "name":
        nearest = min(instances, key=lambda place: abs(place - index))
        return f"v{nearest}"
    if _BARE_CONSTANT.fullmatch(node.concept):
        return node.concept
    return json.dumps(node.concept, ensure_ascii=False)


def linearised(graph: Graph) -> tuple[list[str], list[int]]:
    """Returns the tokens as Ribeiro et al. (2021) have them, and where each node's concept stands among them.

    >>> linearised(read_graph("(g / go-02 :ARG0 (b / boy))"))
    (['(', 'go', ':ARG0', '(', 'boy', ')', ')'], [1, 4])
    """
    concepts = {node.concept for node in graph if node.is_instance}
    tokens = []
    places = []
    unclosed: list[int] = []  # The instances whose brackets are open, outermost first.
    for index, node in enumerate(graph):
        while unclosed and unclosed[-1] != node.parent:
            tokens.append(")")
            unclosed.pop()
        if index > 0:
            tokens.append(node.role)
        if node.is_instance:
            tokens.append("(")
            unclosed.append(index)
        places.append(len(tokens))
        tokens.append(node.word if node.concept in concepts else node.concept)  # A constant has no sense number.
    tokens += [")"] * len(unclosed)
    return tokens, places


def aligned(graph: Graph, words: Sequence[str]) -> list[int | None]:
    """Returns, for each node, which lower-case word it stands for: an equal one, or else one that begins alike.

    >>> aligned(read_graph("(d / decide-01 :ARG0 (p / person) :ARG1 (c / cat))"), ["the", "cat", "decision"])
    [2, None, 1]
    """
    spellings = [node.word.lower() for node in graph]
    places: list[int | None] = []
    for spelling in spellings:
        places.append(_equal_word(spelling, words, taken=places))

    taken = set(places)
    for index, spelling in enumerate(spellings):
        if places[index] is None:
            places[index] = _similar_word(spelling, words, taken)
    return places


def _equal_word(spelling: str, words: Sequence[str], taken: Container[int | None]) -> int | None:
    """Returns the place of the first equal word that is not taken. If all are, the first is shared."""
    equal = [place for place, word in enumerate(words) if word == spelling]
    for place in equal:
        if place not in taken:
            return place
    return equal[0] if equal else None


def _similar_word(spelling: str, words: Sequence[str], taken: Container[int | None]) -> int | None:
    """Returns the place of the free word that shares the longest beginning with `spelling`, if that is long enough."""
    # A short concept may lose its last letter, as "make" does in "making". A long one must keep half of itself.
    length = min(_USUAL_PREFIX, len(spelling) - 1)
    half = (len(spelling) + 1) // 2
    length = max(length, _SHORTEST_PREFIX, half)
    prefix = spelling[:length]
    similar = [place for place, word in enumerate(words) if place not in taken and word[:length] == prefix]
    return max(similar, key=lambda place: Prefix.similarity(words[place], spelling), default=None)

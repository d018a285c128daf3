"""AMR graphs as lists of nodes in PENMAN order: reading, writing, linearising and matching nodes with words."""

import json
import logging
import re
from collections.abc import Sequence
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
_LEAST_PREFIX = 4

logging.getLogger("penman").setLevel(logging.ERROR)  # What it would warn of, we report with a file and a line.


class Node(NamedTuple):
    parent: int  # An earlier node, or -1 at the top.
    role: str  # Such as ":ARG0". The top has none.
    concept: str  # With any sense number. A constant has no quotation marks.
    is_instance: bool = True  # False for a constant, and for a re-entrancy, which repeats its concept.

    @property
    def word(self) -> str:
        return _SENSE.sub("", self.concept)


Graph = list[Node]


def on_one_line(text: str) -> str:
    """A graph without its comment lines."""
    return " ".join(word for line in text.split("\n") if not line.lstrip().startswith("#") for word in line.split())


def read_graph(text: str) -> Graph:
    """Reads one graph in PENMAN notation, less its links to Wikipedia, which parsers do not write."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the graph has over {MAX_CHARACTERS:,} characters.")
    text = on_one_line(text)
    bare = _STRING.sub("", text).strip()
    if bare.count("(") != bare.count(")"):
        raise InputError(f"the graph has {bare.count('(')} '(' and {bare.count(')')} ')'.")
    try:
        trees = list(penman.iterparse(text))
        if len(trees) != 1 or not bare.endswith(")"):
            raise InputError("the text is not one graph in PENMAN notation.")
        concepts = {variable: _concept(variable, edges) for variable, edges in trees[0].nodes()}
        graph: Graph = []
        _add(graph, -1, "", trees[0].node, concepts)
    except penman.DecodeError as error:
        raise InputError(f"the graph is not PENMAN ({error.message}).") from None
    except RecursionError:
        raise InputError("the graph is nested too deeply.") from None
    return graph


def _concept(variable: str | None, edges: list[tuple[str, Any]]) -> str:
    if not edges or edges[0][0] != "/" or not edges[0][1]:
        raise InputError(f"the node {variable!r:.40} has no concept.")
    return _plain(edges[0][1])


def _add(graph: Graph, parent: int, role: str, target: Any, concepts: dict[str, str]) -> None:
    if target is None:
        raise InputError(f"the role {role:.40} leads to nothing.")
    if isinstance(target, str):
        graph.append(Node(parent, role, concepts.get(_ALIGNMENT.sub("", target)) or _plain(target), False))
        return
    index = len(graph)
    graph.append(Node(parent, role, _concept(*target)))
    for own_role, below in target[1][1:]:
        if not own_role.startswith(":wiki"):
            _add(graph, index, _plain(own_role), below, concepts)


def _plain(symbol: str) -> str:
    symbol = _ALIGNMENT.sub("", symbol)
    if not symbol.startswith('"'):
        return symbol
    try:
        return json.loads(symbol).encode("utf-8", "replace").decode() or "_"
    except ValueError:
        return symbol[1:-1] or "_"


def write_graph(graph: Graph) -> str:
    """Valid PENMAN on one line, whatever the concepts. A re-entrancy is the nearest instance of its concept."""
    nodes: dict[int, tuple[str, list[tuple[str, Any]]]] = {}
    for index, (parent, role, concept, is_instance) in enumerate(graph):
        target: Any
        if is_instance:
            target = nodes[index] = (f"v{index}", [("/", _NOT_IN_A_SYMBOL.sub("_", concept))])
        else:
            same = [i for i, node in enumerate(graph) if node.is_instance and node.concept == concept and i != parent]
            if same and graph[parent].concept != "name":
                target = f"v{min(same, key=lambda other: abs(other - index))}"
            else:
                target = concept if _BARE_CONSTANT.fullmatch(concept) else json.dumps(concept, ensure_ascii=False)
        if parent >= 0 and (role, target) not in nodes[parent][1]:
            nodes[parent][1].append((role, target))
    return penman.format(penman.Tree(nodes[0]), indent=None)


def linearised(graph: Graph) -> tuple[list[str], list[int]]:
    """The tokens as Ribeiro et al. (2021) have them, and where each node's concept stands among them."""
    tokens: list[str] = []
    places, opened, concepts = [], [-1], {node.concept for node in graph if node.is_instance}
    for index, node in enumerate(graph):
        while opened[-1] != node.parent:
            tokens.append(")")
            opened.pop()
        tokens += [node.role] * (index > 0) + ["("] * node.is_instance
        opened += [index] * node.is_instance
        places.append(len(tokens))
        tokens.append(node.word if node.concept in concepts else node.concept)  # A constant has no sense number.
    return tokens + [")"] * (len(opened) - 1), places


def aligned(graph: Graph, words: Sequence[str]) -> list[int | None]:
    """For each node, which of the lower-case words it stands for: an equal one, or else one that begins alike."""
    spellings = [node.word.lower() for node in graph]
    found: list[int | None] = [None] * len(graph)
    for index, spelling in enumerate(spellings):
        if same := [place for place, word in enumerate(words) if word == spelling]:
            found[index] = next((place for place in same if place not in found), same[0])
    taken = set(found)
    for index, spelling in enumerate(spellings):
        if found[index] is None:
            least = max(min(_LEAST_PREFIX, max(3, len(spelling) - 1)), (len(spelling) + 1) // 2)
            like = [i for i, word in enumerate(words) if i not in taken and word[:least] == spelling[:least]]
            found[index] = max(like, key=lambda i: Prefix.similarity(words[i], spelling), default=None)
    return found

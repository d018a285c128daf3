"""What our AMR parser reads and writes.

It writes a graph's edges in PENMAN order, each as a role and a node, with the parent again first unless that was just
written. So it needs no brackets, and any sequence is a graph. A node is spelt as the word that it stands for, which
can be copied; a table learned in training turns that into a concept with its sense.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sgcp_jax.nn.seq2seq.arrays import WORD
from sgcp_jax.nn.seq2seq.features import concept_spelling, leaf_features, word_features
from sgcp_jax.nn.seq2seq.inputs import Example, Position
from sgcp_jax.syntax.amr import Graph, Node, aligned
from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.inflection import base_forms
from sgcp_jax.syntax.tree import Tree

CONCEPTS = "concepts.json"  # The table's file in an exported model.

# A role's token. The space sets it apart from every word; `=` leads to no new instance.
_ROLE = re.compile(r" (?P<role>:[\w-]+)(?P<no_instance>=?)")
_LEAST_COUNT = 2  # A concept that is seen less often stays out of the table.

# A key of the table is one of these kinds of node, followed by a spelling.
_CONSTANT = "="  # Or a re-entrancy.
_FRAME = "f"  # A node with arguments, such as :ARG0.
_PLAIN_CONCEPT = "c"


def example(parse: Tree, graph: Graph | None = None) -> Example:
    """Returns what the parser reads of a sentence, with the tokens of its graph, if given, as the target.

    >>> from sgcp_jax.syntax.amr import read_graph
    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> parse = read_tree("(S (NP (NNS dogs)) (VP (VBD chased) (NP (NNS cats))))")
    >>> example(parse, read_graph("(c / chase-01 :ARG0 (d / dog) :ARG1 (c2 / cat))")).target
    ['chase', ' :ARG0', 'dog', 'chase', ' :ARG1', 'cat']
    """
    words = base_forms(parse)
    positions = []
    for place, (word, of_leaf, head) in enumerate(zip(words, leaf_features(parse), heads(parse), strict=True)):
        features = (*word_features(word), *of_leaf)
        positions.append(Position(features, token=word, parent=head, place=place, kind=WORD))
    target = _graph_tokens(graph, words) if graph else []
    return Example((positions,), target)


def learn_concepts(sentences: Iterable[tuple[Tree, Graph]]) -> bytes:
    """Returns, as JSON, the table of the commonest concept of each spelling in each kind of node.

    It leaves out those that the rule for unknown spellings gets right.
    """
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for parse, graph in sentences:
        spellings = _spellings(graph, base_forms(parse))
        for node, key in zip(graph, _keys(graph, spellings), strict=True):
            counts[key][node.concept.lower()] += 1

    table = {}
    for key in sorted(counts):
        [(concept, count)] = counts[key].most_common(1)
        if count >= _LEAST_COUNT and concept != _guess_concept(key):
            table[key] = concept
    return json.dumps(table, separators=(",", ":")).encode()


def read_output(tokens: Sequence[str], concepts: dict[str, str]) -> Graph:
    """Returns the graph that the parser's tokens describe, given the table from `learn_concepts`.

    Tokens that make no sense where they stand are passed over. Without any node, the graph is `amr-empty`.

    >>> from sgcp_jax.syntax.amr import write_graph
    >>> write_graph(read_output(["run", " :ARG0", "dog"], {"frun": "run-02"}))
    '(v0 / run-02 :ARG0 (v1 / dog))'
    """
    graph = _read_tokens(tokens)
    if not graph:
        return [Node(-1, "", "amr-empty")]
    return _with_concepts(graph, concepts)


def _graph_tokens(graph: Graph, words: Sequence[str]) -> list[str]:
    """Writes a graph in the notation above. `_read_tokens` reads it."""
    spellings = _spellings(graph, words)
    tokens = []
    current = -1  # The node that an edge starts from, unless another is named first.
    for index, node in enumerate(graph):
        if index > 0:  # No edge leads to the top.
            if node.parent != current:
                tokens.append(spellings[node.parent])
            tokens.append(f" {node.role}" if node.is_instance else f" {node.role}=")
        tokens.append(spellings[index])
        current = index if node.is_instance else node.parent
    return tokens


def _read_tokens(tokens: Sequence[str]) -> Graph:
    """Returns the graph of the tokens, with each node's spelling in place of its concept."""
    graph: Graph = []
    current = 0  # The node that the next edge starts from.
    edge = None  # A role that still waits for its node.
    for token in tokens:
        if token.startswith(" "):
            edge = _ROLE.fullmatch(token)
            continue
        if not graph:
            graph.append(Node(-1, "", token))
        elif edge is None:
            current = _named_node(graph, current, token)
        else:
            node = Node(current, edge["role"], token, is_instance=not edge["no_instance"])
            graph.append(node)
            if node.is_instance:
                current = len(graph) - 1
        edge = None
    return graph


def _named_node(graph: Graph, current: int, spelling: str) -> int:
    """Returns the nearest ancestor of that spelling, or else the latest instance of it, or else the current node."""
    ancestor = graph[current].parent
    while ancestor >= 0:
        if graph[ancestor].concept == spelling:
            return ancestor
        ancestor = graph[ancestor].parent
    instances = [index for index, node in enumerate(graph) if node.is_instance and node.concept == spelling]
    return max(instances, default=current)


def _with_concepts(spelt: Graph, table: dict[str, str]) -> Graph:
    """Returns the graph with a concept in place of each spelling."""
    spellings = [node.concept for node in spelt]
    concepts = [table.get(key) or _guess_concept(key) for key in _keys(spelt, spellings)]

    instance_concepts = {}
    for node, spelling, concept in zip(spelt, spellings, concepts, strict=True):
        if node.is_instance:
            instance_concepts[spelling] = concept

    graph = []
    for node, spelling, concept in zip(spelt, spellings, concepts, strict=True):
        # A re-entrancy must repeat its instance's concept. A part of a name is a constant, whatever it spells.
        is_reentrant = not node.is_instance and spelling in instance_concepts and concepts[node.parent] != "name"
        graph.append(node._replace(concept=instance_concepts[spelling] if is_reentrant else concept))
    return graph


def _spellings(graph: Graph, words: Sequence[str]) -> list[str]:
    """Returns for each node the word that it stands for, or else its concept without the sense."""
    spellings = []
    for node, word_index in zip(graph, aligned(graph, words), strict=True):
        spellings.append(concept_spelling(node) if word_index is None else words[word_index])
    return spellings


def _keys(graph: Graph, spellings: Sequence[str]) -> list[str]:
    """Returns each node's key in the table of concepts."""
    frames = set()
    for index, node in enumerate(graph):
        if node.role.startswith(":ARG"):
            is_inverse = node.role.endswith("-of")  # Then it is the parent that is the argument.
            frames.add(index if is_inverse else node.parent)

    keys = []
    for index, (node, spelling) in enumerate(zip(graph, spellings, strict=True)):
        if not node.is_instance:
            kind = _CONSTANT
        elif index in frames:
            kind = _FRAME
        else:
            kind = _PLAIN_CONCEPT
        keys.append(kind + spelling)
    return keys


def _guess_concept(key: str) -> str:
    """Returns the concept of a key that the table lacks: its spelling, and for a frame the first sense.

    >>> _guess_concept("fchase"), _guess_concept("cdog")
    ('chase-01', 'dog')
    """
    kind = key[0]
    spelling = key[1:]
    ends_in_letter = key[-1].isalpha()
    return f"{spelling}-01" if kind == _FRAME and ends_in_letter else spelling

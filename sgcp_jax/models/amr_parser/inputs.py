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
from sgcp_jax.nn.seq2seq.features import leaf_features, word_features
from sgcp_jax.nn.seq2seq.inputs import Example, Position
from sgcp_jax.syntax.amr import Graph, Node, aligned
from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.inflection import base_forms
from sgcp_jax.syntax.tree import Tree

CONCEPTS = "concepts.json"

_ROLE = re.compile(r" (:[\w-]+)(=?)")  # The space sets it apart from every word; `=` leads to no new instance.
_LEAST_COUNT = 2


def example(parse: Tree, graph: Graph | None = None) -> Example:
    words = base_forms(parse)
    rows = enumerate(zip(words, leaf_features(parse), heads(parse), strict=True))
    side = [Position((*word_features(word), *leaf), word, head, place, WORD) for place, (word, leaf, head) in rows]
    target, spellings, latest = [], _spellings(graph or [], words), -1
    for index, node in enumerate(graph or []):
        if index:
            target += [spellings[node.parent]] * (node.parent != latest) + [
                f" {node.role}{'' if node.is_instance else '='}"
            ]
        target.append(spellings[index])
        latest = index if node.is_instance else node.parent
    return Example((side,), target)


def learn_concepts(sentences: Iterable[tuple[Tree, Graph]]) -> bytes:
    """The commonest concept of each spelling in each kind of node, where the rule for unknown ones would err."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for parse, graph in sentences:
        for node, key in zip(graph, _keys(graph, _spellings(graph, base_forms(parse))), strict=True):
            counts[key][node.concept.lower()] += 1
    best = ((key, *concepts.most_common(1)[0]) for key, concepts in sorted(counts.items()))
    table = {key: concept for key, concept, count in best if count >= _LEAST_COUNT and concept != _guess(key)}
    return json.dumps(table, separators=(",", ":")).encode()


def read_output(tokens: Sequence[str], concepts: dict[str, str]) -> Graph:
    """Tokens that make no sense where they stand are passed over. Without any node, the graph is `amr-empty`."""
    graph: Graph = []
    current, role = 0, None
    for token in tokens:
        if token.startswith(" "):
            role = _ROLE.fullmatch(token)
        elif not graph:
            graph, role = [Node(-1, "", token)], None
        elif role:
            graph.append(Node(current, role[1], token, not role[2]))
            current, role = current if role[2] else len(graph) - 1, None
        else:
            current = _named(graph, current, token)
    spellings = [node.concept for node in graph]
    found = [concepts.get(key) or _guess(key) for key in _keys(graph, spellings)]
    own = {
        spelling: concept for spelling, concept, node in zip(spellings, found, graph, strict=True) if node.is_instance
    }
    for index, node in enumerate(graph):
        is_reentrant = not node.is_instance and graph[node.parent].concept != "name" and node.concept in own
        graph[index] = node._replace(concept=own[node.concept] if is_reentrant else found[index])
    return graph or [Node(-1, "", "amr-empty")]


def _named(graph: Graph, current: int, spelling: str) -> int:
    """The nearest ancestor of that spelling, or else the latest instance."""
    above = graph[current].parent
    while above >= 0 and graph[above].concept != spelling:
        above = graph[above].parent
    same = (index for index, node in enumerate(graph) if node.is_instance and node.concept == spelling)
    return above if above >= 0 else max(same, default=current)


def _spellings(graph: Graph, words: Sequence[str]) -> list[str]:
    places = aligned(graph, words)
    return [
        node.word.lower().strip() or "_" if at is None else words[at] for node, at in zip(graph, places, strict=True)
    ]


def _keys(graph: Graph, spellings: Sequence[str]) -> list[str]:
    """A spelling, and whether its node is a constant, a frame with arguments or a plain concept."""
    inverse = [node.role.startswith(":ARG") and node.role.endswith("-of") for node in graph]
    frames = {i if inverse[i] else node.parent for i, node in enumerate(graph) if node.role.startswith(":ARG")}
    kinds = ("=" if not node.is_instance else "f" if index in frames else "c" for index, node in enumerate(graph))
    return [kind + spelling for kind, spelling in zip(kinds, spellings, strict=True)]


def _guess(key: str) -> str:
    return key[1:] + "-01" * (key[0] == "f" and key[-1].isalpha())

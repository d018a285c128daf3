"""What the parse generator reads and writes.

It reads a sentence's tags and a template. It writes the inside of each of the template's leaves in turn, with
`NEXT_TOKEN` after each, so the result always fits the template.
"""

import itertools
from collections.abc import Iterable, Sequence

from sgcp_jax.nn.seq2seq.arrays import WORD
from sgcp_jax.nn.seq2seq.features import leaf_features, plain_label, tree_tokens
from sgcp_jax.nn.seq2seq.inputs import NEXT_TOKEN, Example, Position
from sgcp_jax.syntax.graft import under_leaves
from sgcp_jax.syntax.labels import PHRASES, TAGS
from sgcp_jax.syntax.tree import Tree

_GREATEST_COUNT = 6  # A tag that occurs more often is described as if it did so this often.
# What fills a phrase that the model left empty. Any other gets a noun.
_USUAL_TAGS = {"VP": "VB", "ADJP": "JJ", "ADVP": "RB", "WHADVP": "WRB", "WHNP": "WP", "PP": "IN", "LST": "LS"}


def example(parse: Tree, template: Tree) -> Example:
    """Returns what the model reads to expand `template` for the sentence with that parse."""
    tags = sorted(plain_label(leaf.label) for leaf in parse.leaves())  # Their order would give the parse away.
    bag = [Position((f"tag {tag}", f"count {min(tags.count(tag), _GREATEST_COUNT)}"), tag, kind=WORD) for tag in tags]
    shape = [Position(features, place=place) for place, features in enumerate(leaf_features(template))]
    return Example((bag, shape))


def training_example(parse: Tree, height: int, source: Tree | None = None) -> Example:
    """Returns the example whose template is the parse cut at `height`, and whose target is the rest of it.

    The tags that it reads are those of `source`, or else the parse's own.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> training_example(read_tree("(S (NP (DT a) (NN dog)) (VP (VBD ran)))"), height=2).target
    ['DT', 'NN', ' next', 'VBD', ' next']
    """
    template = parse.pruned(height)
    target = []
    for phrase in under_leaves(template, parse):
        inside = tree_tokens(phrase)[1:-1]  # Without the phrase's own brackets.
        target += [*inside, NEXT_TOKEN]
    return example(source or parse, template)._replace(target=target)


def expanded(template: Tree, tokens: Sequence[str]) -> Tree:
    """Returns the template with the model's tokens under its leaves. It is a whole parse whatever the tokens are.

    >>> from sgcp_jax.syntax.brackets import read_tree, write_tree
    >>> write_tree(expanded(read_tree("(S (NP) (VP))"), ["DT", "NN", " next"]))
    '(ROOT (S (NP (DT) (NN)) (VP (VB))))'
    """
    remaining = iter(tokens)

    def fill(node: Tree) -> Tree:
        if node.children:
            return Tree(node.label, tuple(map(fill, node.children)))
        children = _read_nodes(itertools.takewhile(lambda token: token != NEXT_TOKEN, remaining))
        if node.label in TAGS:
            return Tree(node.label)
        return Tree(node.label, children or (Tree(_USUAL_TAGS.get(node.label, "NN")),))

    return fill(template)


def _read_nodes(tokens: Iterable[str]) -> tuple[Tree, ...]:
    """Balances the brackets, and drops a phrase that holds nothing."""
    open_labels: list[str] = []
    open_children: list[list[Tree]] = [[]]  # Of the leaf that is being filled, and then of each open phrase.

    def close() -> None:
        phrase = Tree(open_labels.pop(), tuple(open_children.pop()))
        if phrase.children:
            open_children[-1].append(phrase)

    for token in tokens:
        if token in TAGS:
            open_children[-1].append(Tree(token))
        elif token.startswith("(") and token[1:] in PHRASES:
            open_labels.append(token[1:])
            open_children.append([])
        elif open_labels:
            close()
    while open_labels:
        close()
    return tuple(open_children[0])

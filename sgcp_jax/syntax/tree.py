"""An immutable constituency tree. It stands in for `nltk.Tree`, whose import takes seconds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sgcp_jax.syntax.labels import CLAUSE_PARTS, ROOT, TAGS


class Tree(NamedTuple):
    """A node and all below it. Words are not nodes: a leaf holds the words that it spans, if any.

    >>> subject = Tree("NP", (Tree("DT", words=("the",)), Tree("NN", words=("tap",))))
    >>> subject.height, subject.tokens()
    (1, ('the', 'tap'))
    >>> subject.pruned(0)
    Tree(label='NP', children=(), words=('the', 'tap'))
    """

    label: str
    children: tuple["Tree", ...] = ()
    words: tuple[str, ...] = ()

    @property
    def height(self) -> int:
        """Counts the levels below this node, which for `ROOT` is the paper's H."""
        if not self.children:
            return 0
        return 1 + max(child.height for child in self.children)

    @property
    def is_whole(self) -> bool:
        """Tells whether the tree reaches a part-of-speech tag everywhere."""
        return all(leaf.label in TAGS for leaf in self.leaves())

    def leaves(self) -> list["Tree"]:
        """Returns the childless nodes from left to right, which is the order of the decoder's queue."""
        leaves = []
        waiting = [self]
        while waiting:
            node = waiting.pop()
            if node.children:
                waiting += node.children
            else:
                leaves.append(node)
        leaves.reverse()  # The stack gave them from right to left.
        return leaves

    def tokens(self) -> tuple[str, ...]:
        """Returns the words below this node, from left to right."""
        words: list[str] = []
        for leaf in self.leaves():
            words += leaf.words
        return tuple(words)

    def pruned(self, height: int) -> "Tree":
        """Returns the top `height` levels below this node. Each new leaf takes the words that lay under it."""
        if height == 0 or not self.children:
            return Tree(self.label, words=self.tokens())
        return Tree(self.label, tuple(child.pruned(height - 1) for child in self.children))

    def skeleton(self, open_levels: int = 2) -> "Tree":
        """Returns the tree without words, and without the insides of phrases that are no part of a clause's frame.

        NP is such a phrase. The nodes on the top `open_levels` levels keep their children, whatever they are.
        """
        if open_levels > 0 or self.label in CLAUSE_PARTS:
            return Tree(self.label, tuple(child.skeleton(open_levels - 1) for child in self.children))
        return Tree(self.label)

    def without_words(self) -> "Tree":
        """Returns the same nodes with no words at the leaves."""
        return Tree(self.label, tuple(child.without_words() for child in self.children))

    def with_words(self, words: Sequence[str]) -> "Tree":
        """Returns the same tree with one of `words` at each leaf."""
        if len(words) != len(self.leaves()):
            raise ValueError(f"{len(words)} words for {len(self.leaves())} leaves")
        return self._filled(iter(words))

    def _filled(self, words: Iterator[str]) -> "Tree":
        if not self.children:
            return Tree(self.label, words=(next(words),))
        return Tree(self.label, tuple(child._filled(words) for child in self.children))


def flat_parse(words: int) -> Tree:
    """Stands in for a parse that the parser did not find."""
    return Tree(ROOT, (Tree("X", (Tree("XX"),) * words),))

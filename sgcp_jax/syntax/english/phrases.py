"""Reads the words of a parse's phrases, and takes phrases apart."""

from collections.abc import Iterable, Iterator

from sgcp_jax.syntax.tree import Tree

Words = list[str]


def word_set(spaced: str) -> frozenset[str]:
    """Returns the words of a list that is written with spaces between them. An underscore is a space inside one."""
    return frozenset(word.replace("_", " ") for word in spaced.split())


def words_of(*parts: Tree | str | Iterable[Tree | str | None] | None) -> Words:
    """Returns the words of some phrases, single words and sequences of either, in their order.

    >>> words_of(leaf("PRP", "We"), None, ["left", "."])
    ['We', 'left', '.']
    """
    words: Words = []
    for part in parts:
        if isinstance(part, Tree):
            words += part.tokens()
        elif isinstance(part, str):
            words.append(part)
        elif part is not None:
            words += words_of(*part)
    return words


def leaf(tag: str, word: str) -> Tree:
    """Returns the leaf of one word."""
    return Tree(tag, words=(word,))


def lowered(*parts: Tree | Iterable[Tree] | None) -> Words:
    """Returns the words of some phrases in lower case."""
    return [word.lower() for word in words_of(*parts)]


def text(*parts: Tree | Iterable[Tree] | None) -> str:
    """Returns the words of some phrases in lower case, joined by spaces."""
    return " ".join(lowered(*parts))


def first_word(phrase: Tree) -> str:
    """Returns a phrase's first word in lower case."""
    return phrase.tokens()[0].lower()


def last_word(phrase: Tree) -> str:
    """Returns a phrase's last word in lower case."""
    return phrase.tokens()[-1].lower()


def labels(parts: Iterable[Tree]) -> list[str]:
    """Returns the label of each part."""
    return [part.label for part in parts]


def is_verb(node: Tree) -> bool:
    """Tells whether a node is one verb, which may be a modal."""
    return node.label.startswith(("VB", "MD"))


def nodes(*trees: Tree) -> Iterator[Tree]:
    """Yields each tree and all the nodes below it, each before its children."""
    for tree in trees:
        yield tree
        yield from nodes(*tree.children)


def right_edge(tree: Tree) -> Iterator[Tree]:
    """Yields a tree, its last child, the last child of that, and so on."""
    yield tree
    if tree.children:
        yield from right_edge(tree.children[-1])


def has_clause(*trees: Tree) -> bool:
    """Tells whether a clause or a verb phrase lies in any of the trees."""
    return any(node.label in ("S", "SBAR", "SQ", "SBARQ", "VP") for node in nodes(*trees))


def first_words(tree: Tree, count: int) -> Tree:
    """Returns the part of a tree that lies over its first `count` words, of which there is at least one."""
    if not tree.children:
        return tree
    kept = []
    for child in tree.children:
        if count > 0:
            kept.append(first_words(child, count))
        count -= len(child.tokens())
    if labels(kept) == [tree.label]:
        return kept[0]
    return tree._replace(children=tuple(kept))


def last_words(tree: Tree, count: int) -> Tree:
    """Returns the part of a tree that lies over its last `count` words, of which there is at least one."""
    return _mirrored(first_words(_mirrored(tree), count))


def phrases_from(tree: Tree, start: int) -> list[Tree]:
    """Returns the largest phrases that lie over a tree's words from the one at `start` on."""
    if start <= 0:
        return [tree]
    phrases = []
    for child in tree.children:
        phrases += phrases_from(child, start)
        start -= len(child.tokens())
    return phrases


def _mirrored(tree: Tree) -> Tree:
    return tree._replace(children=tuple(map(_mirrored, reversed(tree.children))))


def replaced(tree: Tree, old: Tree, new: Words) -> Words:
    """Returns a tree's words, with new ones in the place of one of its nodes."""
    if tree is old:
        return new
    return words_of(*(replaced(child, old, new) for child in tree.children), list(tree.words))


def without_commas(parts: Iterable[Tree]) -> list[Tree]:
    """Returns the parts that are no comma."""
    return [part for part in parts if part.label != ","]


def preposition_object(phrase: Tree) -> Tree | None:
    """Returns the noun phrase of a prepositional phrase, or None if it is no such phrase."""
    if phrase.label == "PP" and len(phrase.children) > 1 and phrase.children[-1].label == "NP":
        return phrase.children[-1]
    return None

"""Builds and inspects lower-cased parses, for the rewrites."""

from lemminflect import getInflection, getLemma

from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree

COMMA = Tree(",", words=(",",))
STOP = Tree(".", words=(".",))
QUESTION_MARK = Tree(".", words=("?",))

_OBJECTS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
_SUBJECTS = {object_: subject for subject, object_ in _OBJECTS.items()}
_PLURAL_PRONOUNS = ("we", "you", "they", "these", "those")
_CONTRACTED_VERBS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have"}


def phrase(label: str, *parts: Tree | str) -> Tree:
    """Returns a node with these children, any of which may be given in brackets.

    >>> text(phrase("NP", "(DT the)", word("NN", "dog")))
    'the dog'
    """
    children = [top(read_tree(part)) if isinstance(part, str) else part for part in parts]
    return Tree(label, tuple(children))


def word(tag: str, spelling: str) -> Tree:
    """Returns the leaf of one word."""
    return Tree(tag, words=(spelling,))


def top(parse: Tree) -> Tree:
    """Returns the node under a parse's ROOT."""
    return parse.children[0]


def child_labels(node: Tree) -> list[str]:
    """Returns the labels of a node's children."""
    return [child.label for child in node.children]


def shape(node: Tree) -> str:
    """Returns the labels of a node's children, joined by spaces.

    >>> shape(phrase("S", "(NP (PRP it))", "(VP (VBZ rains))"))
    'NP VP'
    """
    return " ".join(child_labels(node))


def text(node: Tree) -> str:
    """Returns the words under a node, joined by spaces."""
    return " ".join(node.tokens())


def first_word(node: Tree) -> str:
    """Returns the first word under a node."""
    return node.tokens()[0]


def lemma(verb: Tree) -> str:
    """Returns a verb's base form."""
    if text(verb) in _CONTRACTED_VERBS:
        return _CONTRACTED_VERBS[text(verb)]
    lemmas = getLemma(text(verb), "VERB")
    return lemmas[0]


def inflected(base: str, tag: str) -> Tree:
    """Returns the form of a verb that has this tag."""
    spellings = getInflection(base, tag)
    return word(tag, spellings[0])


def finite(base: str, subject: Tree, is_past: bool = False) -> Tree:
    """Returns the form of a verb that agrees with `subject`."""
    is_plural = _is_plural(subject)
    if is_past and base == "be":
        return word("VBD", "were" if is_plural else "was")
    if is_past:
        return inflected(base, "VBD")
    if not is_plural and text(subject) != "i":
        return inflected(base, "VBZ")
    if base == "be":
        return word("VBP", "are" if is_plural else "am")
    return word("VBP", base)


def as_subject(noun_phrase: Tree) -> Tree:
    """Returns a noun phrase in the form that a subject has: "she" for "her"."""
    return _pronoun(noun_phrase, _SUBJECTS)


def as_object(noun_phrase: Tree) -> Tree:
    """Returns a noun phrase in the form that an object has: "her" for "she"."""
    return _pronoun(noun_phrase, _OBJECTS)


def _pronoun(noun_phrase: Tree, forms: dict[str, str]) -> Tree:
    if text(noun_phrase) not in forms:
        return noun_phrase
    return phrase("NP", word("PRP", forms[text(noun_phrase)]))


def _is_plural(noun_phrase: Tree) -> bool:
    if "CC" in shape(noun_phrase) or text(noun_phrase) in _PLURAL_PRONOUNS:
        return True
    first = noun_phrase.children[0]
    if first.label == "NP" and not shape(first).endswith("POS"):  # It is the head, unless it is a possessor.
        return _is_plural(first)
    last = noun_phrase.children[-1]
    return last.label in ("NNS", "NNPS")

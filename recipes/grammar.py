"""Builds and inspects lower-cased parses, for the rewrites."""

from lemminflect import getInflection, getLemma

from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.tree import Tree

COMMA, STOP, QUESTION_MARK = Tree(",", (), (",",)), Tree(".", (), (".",)), Tree(".", (), ("?",))

_OBJECTS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
_SUBJECTS = {object_: subject for subject, object_ in _OBJECTS.items()}


def phrase(label: str, *parts: Tree | str) -> Tree:
    """A part may be given in brackets."""
    return Tree(label, tuple(read_tree(part).children[0] if isinstance(part, str) else part for part in parts))


def word(tag: str, spelling: str) -> Tree:
    return Tree(tag, (), (spelling,))


def shape(node: Tree) -> str:
    return " ".join(child.label for child in node.children)


def text(node: Tree) -> str:
    return " ".join(node.tokens())


def lemma(verb: Tree) -> str:
    return {"'s": "be", "'re": "be", "'m": "be", "'ve": "have"}.get(text(verb)) or getLemma(text(verb), "VERB")[0]


def inflected(base: str, tag: str) -> Tree:
    return word(tag, getInflection(base, tag)[0])


def finite(base: str, subject: Tree, is_past: bool = False) -> Tree:
    """The form of a verb that agrees with `subject`."""
    is_plural = _is_plural(subject)
    if base == "be" and is_past:
        return word("VBD", "were" if is_plural else "was")
    if is_past:
        return inflected(base, "VBD")
    if is_plural or text(subject) == "i":
        return word("VBP", base if base != "be" else "are" if is_plural else "am")
    return inflected(base, "VBZ")


def as_subject(noun_phrase: Tree) -> Tree:
    return _pronoun(noun_phrase, _SUBJECTS)


def as_object(noun_phrase: Tree) -> Tree:
    return _pronoun(noun_phrase, _OBJECTS)


def _pronoun(noun_phrase: Tree, forms: dict[str, str]) -> Tree:
    return phrase("NP", word("PRP", forms[text(noun_phrase)])) if text(noun_phrase) in forms else noun_phrase


def _is_plural(noun_phrase: Tree) -> bool:
    if "CC" in shape(noun_phrase) or text(noun_phrase) in ("we", "you", "they", "these", "those"):
        return True
    first, last = noun_phrase.children[0], noun_phrase.children[-1]
    if first.label == "NP" and not shape(first).endswith("POS"):
        return _is_plural(first)
    return last.label in ("NNS", "NNPS")

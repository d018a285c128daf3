"""Tells from two lower-cased parses whether who did what to whom has been swapped."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sgcp_jax.models.judge.meaning import BE, LINKS, is_content, stem
from sgcp_jax.syntax.tree import Tree

_PERSONS = {"i": "i", "me": "i", "we": "we", "us": "we", "you": "you"}
_DIRECTED = ("to", "from", "into", "than", "over")
_DETERMINERS = ("a", "an", "the", "my", "your", "our")
_SYMMETRIC = frozenset(["and", "or", "nor", ",", "&", "/", "vs", "vs.", "versus", "with"])
_COORDINATING = ("so", "but")  # The clause before these plays the part of the one after "because" and "although".
_PASSIVE_AUXILIARIES = BE | {"got", "get"}


class _Role(NamedTuple):
    """The part that a word plays in a sentence."""

    word: str
    part: str  # "agent", "patient", "subject" (of "be", or of no verb) or a preposition.
    verb: str = ""


def are_swapped(source: Tree, output: Tree) -> bool:
    """Returns whether the output seems to turn round who does what to whom, or which clause is the cause.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> source = read_tree("(S (NP (NNS dogs)) (VP (VBP chase) (NP (NNS cats))))")
    >>> are_swapped(source, source.with_words(["cats", "chase", "dogs"]))
    True
    """
    return (
        _have_changed_parts(source, output)
        or _has_a_reversed_link(source, output)
        or _have_traded_places(source.tokens(), output.tokens())
    )


def _have_changed_parts(source: Tree, output: Tree) -> bool:
    """Returns whether a verb's agent has become its patient or the reverse, or two parts have been exchanged."""
    source_roles = set(_roles(source))
    output_roles = set(_roles(output))
    changes = set()
    for old, new in itertools.product(source_roles - output_roles, output_roles - source_roles):
        if old.word != new.word or old.part == new.part:
            continue
        if old.verb == new.verb and {old.part, new.part} == {"agent", "patient"}:
            return True
        changes.add((old.part, new.part))
    return any((new_part, old_part) in changes for old_part, new_part in changes)


def _has_a_reversed_link(source: Tree, output: Tree) -> bool:
    """Returns whether a link such as "because" marks a wholly different clause in the output."""
    output_clauses = _linked_clauses(output)
    for link, stems in _linked_clauses(source).items():
        if link in output_clauses and stems.isdisjoint(output_clauses[link]):
            return True
    return False


def _have_traded_places(source: Sequence[str], output: Sequence[str]) -> bool:
    """Returns whether two content words each follow the word that the other did. This needs no parse."""
    output_predecessors = _predecessors(output)
    changes = set()
    for word, old in _predecessors(source).items():
        new = output_predecessors.get(word, old)
        if new != old and old not in _SYMMETRIC and new not in _SYMMETRIC:
            changes.add((old, new))
    return any((new, old) in changes for old, new in changes)


def _predecessors(words: Sequence[str]) -> dict[str, str]:
    """Returns the word before each content word that occurs once, passing over determiners."""
    words = [word for word in words if word not in _DETERMINERS]
    predecessors = {}
    for previous, word in itertools.pairwise(["", *words]):
        if is_content(word) and words.count(word) == 1:
            predecessors[word] = previous
    return predecessors


def _roles(node: Tree) -> Iterator[_Role]:
    """Yields the roles in all the clauses and directed phrases at or below a node."""
    if node.label in ("S", "SQ", "SINV"):
        yield from _clause_roles(node)
    elif node.label == "PP":
        preposition = _opening_word(node)
        if preposition in _DIRECTED:
            yield from _role_of(_child(node, "NP"), preposition)
    for child in node.children:
        yield from _roles(child)


def _clause_roles(clause: Tree) -> Iterator[_Role]:
    subject = _child(clause, "NP") or _child(clause, "LST")
    verbs, innermost = _verb_chain(clause)
    if not verbs or verbs[-1].words[0] in BE:
        yield from _role_of(subject, "subject")
        return

    if _is_passive(verbs):
        agent = _passive_agent(innermost)
        patient = subject
    else:
        agent = subject
        patient = _child(innermost, "NP")
    verb = stem(verbs[-1].words[0])
    yield from _role_of(agent, "agent", verb)
    if innermost is not clause:  # Without a verb phrase, the clause's first NP is its subject and no object.
        yield from _role_of(patient, "patient", verb)


def _verb_chain(clause: Tree) -> tuple[list[Tree], Tree]:
    """Returns a clause's verbs, with the main one last, and its innermost verb phrase, or itself if it has none."""
    verbs = []
    phrase = clause
    while True:
        verbs += [child for child in phrase.children if child.label.startswith("VB")]
        inner = _child(phrase, "VP")
        if inner is None:
            return verbs, phrase
        phrase = inner


def _is_passive(verbs: Sequence[Tree]) -> bool:
    if len(verbs) < 2:
        return False
    auxiliary, main = verbs[-2:]
    return main.label in ("VBN", "VBD") and auxiliary.words[0] in _PASSIVE_AUXILIARIES


def _passive_agent(verb_phrase: Tree) -> Tree | None:
    """Returns the noun phrase after "by", if there is one."""
    for child in verb_phrase.children:
        if child.label == "PP" and _opening_word(child) == "by":
            return _child(child, "NP")
    return None


def _role_of(phrase: Tree | None, part: str, verb: str = "") -> Iterator[_Role]:
    """Yields the role of the last content word or person in the phrase's core, if it has one."""
    if phrase is None:
        return
    for word in reversed(_core(phrase).tokens()):
        if word in _PERSONS or is_content(word):
            yield _Role(_PERSONS.get(word) or stem(word), part, verb)
            return


def _core(phrase: Tree) -> Tree:
    """Returns a noun phrase without what follows its noun: "the man" for "the man in the van"."""
    while phrase.children:
        first = phrase.children[0]
        if first.label != "NP" or _is_possessive(first):
            break
        phrase = first
    return phrase


def _is_possessive(phrase: Tree) -> bool:
    words = phrase.tokens()
    return words[-1] == "'s"


def _linked_clauses(parse: Tree) -> dict[str, set[str]]:
    """Returns the content of the cause, condition or concession that each link marks."""
    words = parse.tokens()
    clauses = {}
    for place, word in enumerate(words):
        if word not in LINKS:
            continue
        if word in _COORDINATING:
            clause = words[:place]
        else:
            following = _subordinate_clause(parse, word) or words[place + 1 :]
            clause = tuple(itertools.takewhile(lambda other: other != ",", following))
        stems = set(map(stem, filter(is_content, clause)))
        if stems:
            clauses[LINKS[word]] = stems
    return clauses


def _subordinate_clause(node: Tree, link: str) -> tuple[str, ...]:
    """Returns the words after `link` in the first clause that it opens, or none if it opens none."""
    if node.label == "SBAR":
        words = node.tokens()
        if words[0] == link:
            return words[1:]
    for child in node.children:
        if words := _subordinate_clause(child, link):
            return words
    return ()


def _child(node: Tree, label: str) -> Tree | None:
    """Returns the first child that has this label."""
    for child in node.children:
        if child.label == label:
            return child
    return None


def _opening_word(phrase: Tree) -> str:
    words = phrase.tokens()
    return words[0]

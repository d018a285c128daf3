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


class _Role(NamedTuple):
    word: str
    part: str  # "agent", "patient" or a preposition.
    verb: str = ""


def are_swapped(source: Tree, output: Tree) -> bool:
    before, after = set(_roles(source)), set(_roles(output))
    lost, gained = before - after, after - before
    moves = {(old.part, new.part, old.verb == new.verb) for old in lost for new in gained if old.word == new.word}
    turned = any({old, new} == {"agent", "patient"} and same_verb for old, new, same_verb in moves)
    exchanged = {(old, new) for old, new, _ in moves if old != new}
    clauses, others = _linked_clauses(source), _linked_clauses(output)
    reversed_link = any(link in others and words.isdisjoint(others[link]) for link, words in clauses.items())
    crossed = any((new, old) in exchanged for old, new in exchanged)
    return turned or reversed_link or crossed or _traded_places(source.tokens(), output.tokens())


def _traded_places(source: Sequence[str], output: Sequence[str]) -> bool:
    """Whether two content words each follow the word that the other did. This needs no parse."""
    before, after = _predecessors(source), _predecessors(output)
    moves = {(old, after[word]) for word, old in before.items() if after.get(word, old) != old}
    return any((new, old) in moves and _SYMMETRIC.isdisjoint([old, new]) for old, new in moves)


def _predecessors(words: Sequence[str]) -> dict[str, str]:
    """Of each content word that occurs once."""
    words = [word for word in words if word not in _DETERMINERS]
    return {word: old for old, word in itertools.pairwise(["", *words]) if is_content(word) and words.count(word) == 1}


def _roles(node: Tree) -> Iterator[_Role]:
    if node.label in ("S", "SQ", "SINV"):
        yield from _of_clause(node)
    elif node.label == "PP" and node.tokens()[0] in _DIRECTED:
        yield from (_Role(word, node.tokens()[0]) for word in _head(_first(node, "NP")))
    for child in node.children:
        yield from _roles(child)


def _of_clause(clause: Tree) -> Iterator[_Role]:
    subject, verbs, last = _first(clause, "NP") or _first(clause, "LST"), list[Tree](), clause
    inner: Tree | None = clause
    while inner:
        verbs += [child for child in inner.children if child.label.startswith("VB")]
        last, inner = inner, _first(inner, "VP")
    if not verbs or verbs[-1].words[0] in BE:
        yield from (_Role(word, "subject") for word in _head(subject))
        return
    is_passive = len(verbs) > 1 and verbs[-1].label in ("VBN", "VBD") and verbs[-2].words[0] in {*BE, "got", "get"}
    doer = next((child for child in last.children if child.label == "PP" and child.tokens()[0] == "by"), None)
    parts = (doer and _first(doer, "NP"), subject) if is_passive else (subject, _first(last, "NP"))
    for part, phrase in zip(("agent", "patient"), parts, strict=True):
        if part == "agent" or last is not clause:
            yield from (_Role(word, part, stem(verbs[-1].words[0])) for word in _head(phrase))


def _first(node: Tree, label: str) -> Tree | None:
    return next((child for child in node.children if child.label == label), None)


def _head(phrase: Tree | None) -> list[str]:
    """The last content word or person of the phrase's core, if it has one."""
    while (
        phrase and phrase.children[:1] and phrase.children[0].label == "NP" and phrase.children[0].tokens()[-1] != "'s"
    ):
        phrase = phrase.children[0]
    words = phrase.tokens() if phrase else ()
    return [_PERSONS.get(word) or stem(word) for word in words if word in _PERSONS or is_content(word)][-1:]


def _linked_clauses(parse: Tree) -> dict[str, set[str]]:
    """The content of the cause, condition or concession that each link marks."""
    words, found = parse.tokens(), {}
    for place, word in enumerate(words):
        if word in LINKS:
            is_after = word not in _COORDINATING
            rest = _subordinate(parse, word) or words[place + 1 :]
            clause = itertools.takewhile(lambda other: other != ",", rest) if is_after else words[:place]
            if stems := set(map(stem, filter(is_content, clause))):
                found[LINKS[word]] = stems
    return found


def _subordinate(node: Tree, link: str) -> tuple[str, ...]:
    """The words of the first clause that `link` opens."""
    if node.label == "SBAR" and node.tokens()[0] == link:
        return node.tokens()[1:]
    return next(filter(None, (_subordinate(child, link) for child in node.children)), ())

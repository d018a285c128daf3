"""Compares what two lower-cased parses say: their content words and how those are linked, negations and mood."""

import functools
import re
from collections import Counter
from typing import NamedTuple

from sgcp_jax.syntax.heads import heads
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text import stems
from sgcp_jax.text.placeholders import is_placeholder

BE = frozenset("be am is are was were been being 's 'm 're".split())  # noqa: SIM905
# Words that join clauses, by their sense.
LINKS = {
    **dict.fromkeys(["because", "since", "so"], "because"),
    **dict.fromkeys(["although", "though", "but"], "although"),
    **{link: link for link in ("if", "unless", "before", "after", "until")},
}

_NEGATIONS = frozenset(
    """not n't no never nothing nobody none neither nor nowhere cannot without unable hardly barely
    aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt
    """.split()  # noqa: SIM905
)
_NUMBERS = frozenset(
    """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion
    """.split()  # noqa: SIM905
)
# Function words, and those that frames such as "what is the best way to" and "i would like" bring with them.
_LIGHT = BE | _NEGATIONS | frozenset(
    """a an the some any this that these those there it its i me my we us our you your one someone do does did have has
    had 've 'd 'll can ca could will wo would shall should may might must ought to of in on at for from by with about
    as into and or what which how way ways best good possible able going get please want need like really ever then
    up out just""".split()  # noqa: SIM905
)  # fmt: skip
_SAME = {"him": "he", "her": "she", "them": "they", "whom": "who", "reason": "why", "reasons": "why", **LINKS}
_AUXILIARIES = BE.union("do does did has have can ca could will wo would should may must".split())  # noqa: SIM905
_QUESTION_WORDS = frozenset("what which how why who whom whose where".split())  # noqa: SIM905


class Content(NamedTuple):
    kept: float  # The share of the source's content words that the output has.
    founded: float  # The share of the output's that the source has, so a repeated word lowers it.


def stem(word: str) -> str:
    return _SAME.get(word) or stems.stem(word)


def is_content(word: str) -> bool:
    return word not in _LIGHT and (is_placeholder(word) or any(map(str.isalnum, word)))


def content(source: Tree, output: Tree) -> Content:
    before, after = (Counter(map(stem, filter(is_content, tree.tokens()))) for tree in (source, output))
    kept, founded = len(before.keys() & after.keys()), (before & after).total()
    return Content((kept + 1) / (len(before) + 1), (founded + 1) / (after.total() + 1))


def linked(source: Tree, output: Tree) -> float:
    """The share of the source's links between words that the output keeps, of those whose words it has."""
    present = set(map(stem, output.tokens()))
    links = {link for link in _links(source) if link <= present}
    return (len(links & _links(output)) + 1) / (len(links) + 1)


@functools.lru_cache(maxsize=256)
def _links(parse: Tree) -> set[frozenset[str]]:
    """Each pronoun with its head, and each content word with the nearest one above it, whatever their order."""
    leaves, above, found = parse.leaves(), heads(parse), set()
    for leaf, head in zip(leaves, above, strict=True):
        while head >= 0 and leaf.label != "PRP" and not is_content(leaves[head].words[0]):
            head = above[head]
        if head >= 0 and (leaf.label == "PRP" or is_content(leaf.words[0])):
            found.add(frozenset(map(stem, (*leaf.words, *leaves[head].words))))
    return found


def lost_numbers(source: Tree, output: Tree) -> list[str]:
    """Those written as words; digits are protected."""
    return sorted(_NUMBERS.intersection(source.tokens()).difference(output.tokens()))


def negations(parse: Tree) -> int:
    return sum(word in _NEGATIONS for word in parse.tokens())


def asks_yes_or_no(question: Tree) -> bool | None:
    """None for one like "is there a way to", which may be put either way."""
    words = question.tokens()
    if re.match(r"(is|are) there|\w+ (any|some)(one|body)|do you know", " ".join(words[:3])):
        return None
    return words[0] in _AUXILIARIES or _QUESTION_WORDS.union(["when"]).isdisjoint(words)


def mood(parse: Tree) -> str:
    """ "question", "statement", or "request", which may be written as either."""
    top, words = parse.children[0], parse.tokens()
    opening = " ".join(words[:4])
    if "please" in words or re.match(r"(can|could|would|will) you |i (need|want|would like) you", opening):
        return "request"
    if "?" in words or (words[0] in _QUESTION_WORDS and not _AUXILIARIES.isdisjoint(words[1:2])):
        return "question"
    if words[-1] not in (".", "!") and (top.label in ("SBARQ", "SQ") or words[0] in _QUESTION_WORDS):
        return "question"
    has_subject = words[0] == "i" or any(child.label in ("NP", "S") for child in top.children)
    return "statement" if has_subject else "request"

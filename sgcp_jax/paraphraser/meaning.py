"""Compares what two lower-cased parses say: their content words, their negations and their mood."""

import re
from collections import Counter
from typing import NamedTuple

from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.placeholders import is_placeholder

BE = frozenset("be am is are was were been being 's 'm 're".split())  # noqa: SIM905
# Words that join clauses, by their sense.
LINKS = {
    **dict.fromkeys(["because", "since", "so"], "because"),
    **dict.fromkeys(["although", "though", "but"], "although"),
    **{link: link for link in ("if", "unless", "before", "after", "until")},
}

_NEGATIONS = frozenset("not n't no never nothing nobody none neither nor nowhere cannot without".split())  # noqa: SIM905
# Function words, and those that frames such as "what is the best way to" and "i would like" bring with them.
_LIGHT = BE | _NEGATIONS | frozenset(
    """a an the some any this that these those there it its i me my we us our you your one someone do does did have has
    had 've 'd 'll can ca could will wo would shall should may might must ought to of in on at for from by with about
    as into and or what which how way ways best good possible able going get please want need like really ever then
    up out just""".split()  # noqa: SIM905
)  # fmt: skip
_SAME = {"him": "he", "her": "she", "them": "they", "whom": "who", "reason": "why", "reasons": "why", **LINKS}
_QUESTION_WORDS = frozenset("what which how why who whom whose where".split())  # noqa: SIM905
_ENDING = re.compile(r"(?<=...)(?:ing|ed|en|es|ly|s|e|y)$")


class Content(NamedTuple):
    kept: float  # The share of the source's content words that the output has.
    founded: float  # The share of the output's that the source has, so a repeated word lowers it.


def stem(word: str) -> str:
    return _SAME.get(word) or _ENDING.sub("", word)[:6]


def is_content(word: str) -> bool:
    return word not in _LIGHT and (is_placeholder(word) or any(map(str.isalnum, word)))


def content(source: Tree, output: Tree) -> Content:
    before, after = (Counter(map(stem, filter(is_content, tree.tokens()))) for tree in (source, output))
    # Irregular verbs, such as "saw" and "seen", share little more than their first letter.
    changed = _verb_initials(source, before - after) & _verb_initials(output, after - before)
    kept, founded = len(before.keys() & after.keys()) + changed.total(), (before & after).total() + changed.total()
    return Content(min(1, (kept + 1) / (len(before) + 1)), min(1, (founded + 1) / (after.total() + 1)))


def negations(parse: Tree) -> int:
    return sum(word in _NEGATIONS for word in parse.tokens())


def mood(parse: Tree) -> str:
    """ "question", "statement", or "request", which may be written as either."""
    top, words = parse.children[0], parse.tokens()
    opening = " ".join(words[:4])
    if "please" in words or re.match(r"(can|could|would|will) you |i (need|want|would like) you", opening):
        return "request"
    if "?" in words:
        return "question"
    if words[-1] not in (".", "!") and (top.label in ("SBARQ", "SQ") or words[0] in _QUESTION_WORDS):
        return "question"
    return "statement" if any(child.label in ("NP", "S") for child in top.children) else "request"


def _verb_initials(parse: Tree, stems: Counter[str]) -> Counter[str]:
    verbs = (leaf.words[0] for leaf in parse.leaves() if leaf.label.startswith("VB"))
    return Counter(verb[0] for verb in verbs if is_content(verb) and stem(verb) in stems)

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
NUMBERS = frozenset(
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
_QUESTION_WORDS_AND_WHEN = _QUESTION_WORDS | {"when"}
_OPEN_QUESTION = re.compile(r"(is|are) there|\w+ (any|some)(one|body)|do you know")
_REQUEST = re.compile(r"(can|could|would|will) you |i (need|want|would like) you")


class Content(NamedTuple):
    """How far the content words of a source and an output agree."""

    kept: float  # The share of the source's content words that the output has.
    founded: float  # The share of the output's that the source has, so a repeated word lowers it.


def stem(word: str) -> str:
    """Returns a key that the forms of a word share, as do links of one sense.

    >>> stem("him"), stem("since")
    ('he', 'because')
    """
    return _SAME.get(word) or stems.stem(word.removesuffix(".") or word)  # "U.S." has no dot of its own at the end.


def is_content(word: str) -> bool:
    """Returns whether a word carries meaning, unlike punctuation and function words.

    >>> [word for word in "how do i fix a tap ?".split() if is_content(word)]
    ['fix', 'tap']
    """
    return word not in _LIGHT and (is_placeholder(word) or any(map(str.isalnum, word)))


def content(source: Tree, output: Tree) -> Content:
    """Compares the content words of two parses."""
    source_stems = _content_stems(source)
    output_stems = _content_stems(output)
    kept = len(source_stems.keys() & output_stems.keys())
    founded = (source_stems & output_stems).total()
    return Content(
        kept=_smoothed_share(kept, len(source_stems)),
        founded=_smoothed_share(founded, output_stems.total()),
    )


def _content_stems(parse: Tree) -> Counter[str]:
    return Counter(map(stem, filter(is_content, parse.tokens())))


def _smoothed_share(part: int, whole: int) -> float:
    """Returns a share that is never 0, and is 1 if there is nothing to count."""
    return (part + 1) / (whole + 1)


def linked(source: Tree, output: Tree) -> float:
    """Returns the share of the source's links between words that the output keeps, of those whose words it has."""
    output_stems = set(map(stem, output.tokens()))
    possible = {link for link in _links(source) if link <= output_stems}
    kept = possible & _links(output)
    return _smoothed_share(len(kept), len(possible))


@functools.lru_cache(maxsize=256)
def _links(parse: Tree) -> set[frozenset[str]]:
    """Pairs each pronoun with its head, and each content word with the nearest one above it, whatever their order."""
    leaves = parse.leaves()
    governors = heads(parse)
    links = set()
    for leaf, head in zip(leaves, governors, strict=True):
        if head < 0:
            continue
        if leaf.label != "PRP":
            if not is_content(leaf.words[0]):
                continue
            while head >= 0 and not is_content(leaves[head].words[0]):
                head = governors[head]
        if head >= 0:
            links.add(frozenset(map(stem, leaf.words + leaves[head].words)))
    return links


def lost_numbers(source: Tree, output: Tree) -> list[str]:
    """Returns the numbers that the source writes as words and the output lacks. Digits are protected anyway."""
    source_numbers = NUMBERS.intersection(source.tokens())
    return sorted(source_numbers.difference(output.tokens()))


def negations(parse: Tree) -> int:
    """Counts the words such as "not" and "never"."""
    return len([word for word in parse.tokens() if word in _NEGATIONS])


def asks_yes_or_no(question: Tree) -> bool | None:
    """Returns whether a question asks for yes or no.

    The answer is None for one like "is there a way to", which may be put either way.
    """
    words = question.tokens()
    opening = " ".join(words[:3])
    if _OPEN_QUESTION.match(opening):
        return None
    return words[0] in _AUXILIARIES or _QUESTION_WORDS_AND_WHEN.isdisjoint(words)


def mood(parse: Tree) -> str:
    """Returns "question", "statement", or "request", which may be written as either.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> mood(read_tree("(S (VP (VB close) (NP (PRP it))) (. .))"))
    'request'
    """
    clause = parse.children[0]
    words = parse.tokens()
    opening = " ".join(words[:4])
    if "please" in words or _REQUEST.match(opening):
        return "request"
    if _is_question(clause, words):
        return "question"
    has_subject = words[0] == "i" or any(child.label in ("NP", "S") for child in clause.children)
    return "statement" if has_subject else "request"


def change_of_mood(source: Tree, output: Tree) -> str:
    """Says how the output asks or tells something else than the source, or returns "" if it does not."""
    source_mood = mood(source)
    output_mood = mood(output)
    moods = {source_mood, output_mood}
    if moods == {"question", "statement"}:
        return f"it turns a {source_mood} into a {output_mood}"
    if moods == {"question"} and {asks_yes_or_no(source), asks_yes_or_no(output)} == {True, False}:
        return "only one of the two questions asks for yes or no"
    return ""


def _is_question(clause: Tree, words: tuple[str, ...]) -> bool:
    if "?" in words:
        return True
    opens_with_a_question_word = words[0] in _QUESTION_WORDS
    if opens_with_a_question_word and len(words) > 1 and words[1] in _AUXILIARIES:
        return True
    if words[-1] in (".", "!"):
        return False
    return opens_with_a_question_word or clause.label in ("SBARQ", "SQ")

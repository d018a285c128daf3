"""The text that goes to CoreNLP and comes back, whichever way it is reached."""

import re
from collections.abc import Callable, Sequence

from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.syntax.brackets import escape, read_tree
from sgcp_jax.syntax.tree import Tree

# Java and Python disagree on which invisible characters are spaces.
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u180e\u200b]")


def parse_by_lines(sentences: Sequence[Sequence[str]], exchange: Callable[[list[str]], list[str]]) -> list[Tree | None]:
    """Does the work of `Parser.parse`, given a function from lines of space-separated tokens to bracketed trees.

    A sentence that is empty or too long is not sent, and has no tree.

    >>> thanks, empty = parse_by_lines([["Thanks"], []], lambda lines: [f"(NP (NNS {line}))" for line in lines])
    >>> thanks.tokens(), empty
    (('Thanks',), None)
    """
    trees: list[Tree | None] = [None] * len(sentences)
    sent_indices = [index for index, words in enumerate(sentences) if 0 < len(words) <= MAX_WORDS]
    if not sent_indices:
        return trees
    answers = exchange([_as_line(sentences[index]) for index in sent_indices])
    for index, answer in zip(sent_indices, answers, strict=True):
        trees[index] = _as_tree(answer, sentences[index])
    return trees


def _as_line(words: Sequence[str]) -> str:
    return " ".join(_INVISIBLE.sub("_", escape(word)) for word in words)


def _as_tree(answer: str, words: Sequence[str]) -> Tree | None:
    """Returns CoreNLP's tree with the words in their original spelling, or None if the answer is no tree of them."""
    try:
        return read_tree(answer).with_words(words)
    except ValueError:
        return None

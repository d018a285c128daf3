"""The text that goes to CoreNLP and comes back, whichever way it is reached."""

import re
from collections.abc import Callable, Sequence

from sgcp_jax.contracts import MAX_WORDS
from sgcp_jax.syntax.brackets import escape, read_tree
from sgcp_jax.syntax.tree import Tree


def parse_by_lines(sentences: Sequence[Sequence[str]], exchange: Callable[[list[str]], list[str]]) -> list[Tree | None]:
    """`Parser.parse`, given a function from lines of space-separated tokens to bracketed trees."""
    sent = [index for index, words in enumerate(sentences) if 0 < len(words) <= MAX_WORDS]
    trees: list[Tree | None] = [None] * len(sentences)
    if sent:
        answers = exchange([" ".join(map(_token, sentences[index])) for index in sent])
        for index, answer in zip(sent, answers, strict=True):
            trees[index] = _tree(answer, sentences[index])
    return trees


def _token(word: str) -> str:
    # Java and Python disagree on which invisible characters are spaces.
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f\u180e\u200b]", "_", escape(word))


def _tree(answer: str, words: Sequence[str]) -> Tree | None:
    try:
        return read_tree(answer).with_words(words)
    except ValueError:
        return None

"""Decides which of a text's paraphrases are worth adding beside it."""

from collections.abc import Sequence


def candidates_wanted(n: int) -> int:
    """Returns how many paraphrases to ask for, so that `n` are likely to be left."""
    return n


def adds_variety(source: str, paraphrase: str, siblings: Sequence[str]) -> bool:
    """Tells whether a paraphrase differs enough from its source, and from those that have been added already."""
    return paraphrase not in (source, *siblings)

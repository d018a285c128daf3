"""Spaces a rewrite as its source is spaced, so that no label changes for the spacing alone."""

import re

from sgcp_jax.augmentation.annotations.tokenized import Tokens

_LONE_MARK = re.compile(r"\s(?:[.,?!]|n't|'(?:s|m|re|ve|ll|d))(?!\S)")
_ATTACHED_MARK = re.compile(r"\w[,?!](?!\S)|\w\.$")


class JoinedTokens(str):
    """A text that was given as a list of tokens is marked by this type, since its looks may not tell."""


def spaced_like(source: str, rewrite: str) -> str:
    """Returns the rewrite, split into tokens if its source is.

    >>> spaced_like("Ana did n't go on Monday .", "On Monday, Ana didn't go.")
    "On Monday , Ana did n't go ."
    >>> spaced_like("Ana didn't go on Monday.", "On Monday, Ana didn't go.")
    "On Monday, Ana didn't go."
    """
    if isinstance(source, JoinedTokens) or (_LONE_MARK.search(source) and not _ATTACHED_MARK.search(source)):
        return " ".join(Tokens(source.split()).split(rewrite))
    return rewrite

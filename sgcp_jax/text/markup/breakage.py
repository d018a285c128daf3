"""Finds broken markup in an output that was written without stand-ins, by another tool."""

import re

from sgcp_jax.text.markup.inline import UNNUMBERED, Role, find_pieces

# Another tool may fairly reword a quotation, an aside or a unit, and a judge can tell whether it did so well.
_READ_BY_PROGRAMS = re.compile(r"[{%$<\[*]|`(?!`)")


def broken_markup(source: str, output: str) -> str:
    """Says how the output has broken the source's placeholders, tags or code, or returns "" if it has not.

    >>> broken_markup("Move %d files to %s.", "To %s, move %d files.")
    'placeholders without a name or number have changed their order.'
    """
    for piece in find_pieces(source):
        markup = source[piece.start : piece.end]
        is_strict = piece.role != Role.ASIDE and _READ_BY_PROGRAMS.match(markup)
        if is_strict and output.count(markup) != source.count(markup):
            return f"the markup {markup[:40]!r} is lost, altered or repeated."
    if UNNUMBERED.findall(source) != UNNUMBERED.findall(output):
        return "placeholders without a name or number have changed their order."
    return ""

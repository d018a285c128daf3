"""Splits a paragraph into sentences."""

import re

from sgcp_jax.text.tokens import ABBREVIATIONS

_BREAK = re.compile(r"""(?<![.?!])([.?!]+)["'”’)\]]*(\s+)|(?<!\s)(\s*\n[^\S\n]*\n\s*)""")
_LAST_WORD = re.compile(r"[\w.]*$")
_BEFORE_NUMBERS = frozenset("no fig vol approx jan feb mar apr jun jul aug sep sept oct nov dec".split())  # noqa: SIM905
_LONGEST_ABBREVIATION = 12


def split_sentences(text: str) -> list[str]:
    """Sentences at the even places, and the white space between them at the odd ones."""
    parts, start = [], 0
    for match in _BREAK.finditer(text):
        gap_start, gap_end = match.span(3 if match[3] else 2)
        if text[start:gap_start].strip() and gap_end < len(text) and (match[3] or _ends_a_sentence(text, start, match)):
            parts += [text[start:gap_start], text[gap_start:gap_end]]
            start = gap_end
    return [*parts, text[start:]]


def _ends_a_sentence(text: str, start: int, match: re.Match[str]) -> bool:
    before, following = text[max(start, match.start() - _LONGEST_ABBREVIATION) : match.start()], text[match.end()]
    if match.end(1) < match.start(2) or len(match[1]) > 1:  # After a quotation or an ellipsis, only a capital tells.
        return not following.islower()
    if match[1] != ".":
        return not (following.islower() and before.rpartition(" ")[2].istitle())  # "Yahoo! said"
    word = _LAST_WORD.findall(before)[0]
    is_initial = bool(re.fullmatch(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[A-HJ-Z]", word))
    is_list_number = word.isdecimal() and before.strip() == word
    is_counted = word.lower() in _BEFORE_NUMBERS and following.isdigit()
    return not (word.lower() in ABBREVIATIONS or is_initial or is_list_number or is_counted)

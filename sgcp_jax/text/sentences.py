"""Splits a paragraph into sentences."""

import re

from sgcp_jax.text.tokens import ABBREVIATIONS, DOTTED, FINAL_ABBREVIATIONS

_BREAK = re.compile(r"""(?<![.?!])([.?!]+)["'”’)\]]*(\s+)|(?<!\s)(\s*\n[^\S\n]*\n\s*)""")
_LAST_WORD = re.compile(r"[\w.]*$")
_BEFORE_NUMBERS = frozenset("no p pp fig vol approx jan feb mar apr jun jul aug sep sept oct nov dec".split())  # noqa: SIM905
_OPENING = re.compile(r"(?:It|The|He|She|They|We|Then|This|There|But|How|What|Why)\b")
_LONGEST_ABBREVIATION, _USUAL_ABBREVIATION = 12, 4
_LONGEST_QUOTATION = 300  # Further from a sentence's start, a quote or bracket that is still open is a stray one.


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
    if match.start(2) - start < _LONGEST_QUOTATION and _is_inside(text[start : match.start(2)], text, match.end()):
        return False
    if match.end(1) < match.start(2) or len(match[1]) > 1:  # After a quotation or an ellipsis, only a capital tells.
        return not following.islower()
    if match[1] != ".":
        return not (following.islower() and before.rpartition(" ")[2].istitle())  # "Yahoo! said"
    word = _LAST_WORD.findall(before)[0]
    if word.lower() in FINAL_ABBREVIATIONS or (DOTTED.fullmatch(word) and word not in ("e.g", "i.e")):
        return bool(_OPENING.match(text, match.end()))
    is_initial = DOTTED.fullmatch(word) or re.fullmatch("[A-HJ-Z]", word) or before.endswith("et al")
    is_list_number = word.isdecimal() and before.strip() == word
    is_counted = word.lower() in _BEFORE_NUMBERS and following.isdigit()
    # Who opens a sentence with a capital would open the next with one too.
    is_short = len(word) <= _USUAL_ABBREVIATION or word == "approx"
    goes_on = is_short and following.islower() and text[start].isupper()
    return not (word.lower() in ABBREVIATIONS or is_initial or is_list_number or is_counted or goes_on)


def _is_inside(sentence: str, text: str, place: int) -> bool:
    """Whether `sentence` leaves open a quote or bracket that `text` closes soon after `place`."""
    surplus = {'"': sentence.count('"') % 2}
    surplus |= {close: sentence.count(opening) - sentence.count(close) for opening, close in ("“”", "()")}
    return any(count > 0 and close in text[place : place + _LONGEST_QUOTATION] for close, count in surplus.items())

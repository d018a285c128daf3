"""Splits a paragraph into sentences, with the sentencex library."""

import re

import sentencex

_GAP = re.compile(r"(?<=\S)\s+(?=\S)")
_SPACE = re.compile(r"[^\S\n]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# The library has no option to drop these from its abbreviations ("Me." for Maine). They often end a sentence.
_ORDINARY_LAST_WORD = re.compile(r"(?:\b(?:me|ill|no|art|ok|fed|may|miss)|['’][dmst])(?=\.\s+\D)")
# Nor to add these, which it takes for the end of a sentence.
_TITLE = re.compile(r"\bM[sx](?=\.)")


def split_sentences(text: str) -> list[str]:
    """Returns the sentences at the even places of a list, and the white space between them at the odd ones.

    The parts add up to `text`. It is cut only at white space, so that a name like `REPORT.DOC` stays whole,
    and always at a blank line.

    >>> split_sentences("We tried plan B.  It failed.")
    ['We tried plan B.', '  ', 'It failed.']
    """
    boundaries = _boundaries(text)
    parts = []
    start = 0
    for gap in _GAP.finditer(text):
        has_blank_line = gap.group().count("\n") > 1
        if has_blank_line or not boundaries.isdisjoint(range(gap.start(), gap.end() + 1)):
            parts.append(text[start : gap.start()])
            parts.append(gap.group())
            start = gap.end()
    parts.append(text[start:])
    return parts


def _boundaries(text: str) -> set[int]:
    """Returns the offsets at which sentencex ends a sentence."""
    # It sees a copy of the same length, since it raises on half of a surrogate pair and on some wide spaces.
    plain = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", _SPACE.sub(" ", text))
    plain = _ORDINARY_LAST_WORD.sub(lambda word: "z" * len(word.group()), plain)
    plain = _TITLE.sub("Mr", plain)
    plain = plain.replace("[", "(").replace("]", ")")  # It takes "et al. [2011]" for a footnote after a sentence.
    return {sentence["end_index"] for sentence in sentencex.get_sentence_boundaries("en", plain)}

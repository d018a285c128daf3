"""Cuts a text into the sentences that are rewritten, and what stays between them: bullets, block tags and so on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sgcp_jax.text.dictionary import is_ordinary_word
from sgcp_jax.text.markup.inline import Piece, Role, find_pieces, masked, outermost
from sgcp_jax.text.protect import OPENERS
from sgcp_jax.text.sentences import split_sentences

# A piece such as a quotation may hold the stop of the sentence around it.
INNER_STOP = re.compile(r"""[.?!…](?:["'”’»)*_~]|</\w+>|&quot;)+\Z""")

_BULLET = r"[-*+–—]|[•‣·\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]\ufe0f?"
_MARKER = rf"{_BULLET}|\d{{1,3}}(?:\.\d+)*[.):]|\d{{1,2}}\ -|[a-z][.)]|[A-Z]\)|[ivx]{{2,4}}[.)]|\#{{1,6}}|Step\ \d+:"
# These are markers only if a capital follows. Without a space, "-5" and "1.5" are numbers.
_CLOSE_MARKER = rf"(?:(?![*+])(?:{_BULLET})|\d{{1,2}}[.)]|\d{{1,2}}(?:\.\d{{1,2}})+\ )(?=[A-Z][a-z\ ])"
_MARKED_LINE = re.compile(
    rf"^(?P<markers>[ \t]*(?:(?:{_MARKER})[ \t]+|>[ \t]*|{_CLOSE_MARKER})+)(?P<rest>.*)", re.M | re.VERBOSE
)
_MARKER_AFTER_A_STOP = re.compile(r"(?<=[.?!] )(?:\d{1,2}\)|[-•]) (?=[A-Z])")
_CAPTION = re.compile(r"^[ \t]*[A-Z]\w*(?: [A-Z\d]\w*)?:(?= )", re.M)  # Such as "Note:" or "Agent 2:".
_LEADING_LABEL = re.compile(r"(?:\[[ xX]\]|\((?:\d{1,2}|[a-z]|[ivx]{2,4})\))(?=[ \t])")  # A check box, or "(a)".
_CAPITALISED_WORD = re.compile(r"[ \t]*([A-Z][a-z]*)\b")
_RULE = re.compile(r"^[ \t]*[-=*_]{3,}[ \t]*\r?$", re.M)
_TABLE_ROW = re.compile(r"^[ \t]*\|.*", re.M)
_CELL_BORDER = re.compile(r"\|(?:[ \t:]*-+[ \t:]*\|)*")
_ADDRESSEES = re.compile(
    r"""^[ \t]*(?:RT[ ])?@\w+(?:[ ]@\w+){0,30}
    (?: [,:](?=[ ])
      | (?=[ ](?:[A-Z]|(?:i|you|we|it|my|your|our|the|this|there|please|hi|hey|wh\w+|how)\b))  # A sentence begins.
      | (?=[ ][^\n.!]{0,300}\?)  # A question follows.
    )""",
    re.M | re.VERBOSE,
)
_GREETING = re.compile(
    r"^[ \t]*(?i:hi|hello|hey|dear|good (?:morning|evening)),?(?: (?!I\b)[A-Z$%][\w.]*){1,3},(?=\s)", re.M
)
_TAGS_AFTER_THE_END = re.compile(
    r"(?:(?<=[.?!])(?:[ \t](?:[#@]\w+|https?://\S+)){1,30}|(?: #[^\W\d]\w*){2,30})(?=[ \t]*(?:\r?\n|\Z))"
)
_LIST_MARKER = re.compile(rf"(?:(?:^|\s)(?:{_MARKER})(?:\ \[[\ xX]\])?|<li\b[^<>]*>)\s*\Z", re.VERBOSE)
# Quotation marks around a whole text quote nobody, and a tag around a whole sentence marks no words in it.
_WRAPPERS = (
    re.compile(r'(?P<opening>\s*["“])(?P<content>[^"“”]+)(?P<closing>["”]\s*)'),
    re.compile(r"(?P<opening>\s*<(?!code|pre|script)(\w+)[^<>]*>)(?P<content>[^<>]+[.?!])(?P<closing></\2>\s*)"),
    re.compile(r"(?P<opening>\s*(\*{1,3}|_{1,3}))(?P<content>[^\s*_][^*_]*[.?!])(?P<closing>\2\s*)"),
)
_NEXT_CHARACTER = re.compile(r"\s*(\S?)")


class Layout(NamedTuple):
    """A text is its first gap, its first sentence, its second gap, and so on. It ends with a gap."""

    sentences: list[str]
    gaps: list[str]

    @classmethod
    def of_one_sentence(cls, text: str) -> "Layout":
        """Returns the layout in which a text is not cut at all."""
        return cls([text], ["", ""])

    def is_list_item(self, index: int) -> bool:
        """Tells whether the sentence at `index` stands behind a bullet, a number or a heading's mark."""
        return _LIST_MARKER.search(self.gaps[index][-100:]) is not None


def lay_out(text: str) -> Layout:
    r"""Cuts a text into at least one sentence. No cut goes through a piece of markup.

    >>> lay_out('1. Say "Stop. Wait." to him.\n2. Go.<br>')
    Layout(sentences=['Say "Stop. Wait." to him.', 'Go.'], gaps=['1. ', '\n2. ', '<br>'])
    """
    if wrapped := next(filter(None, (wrapper.fullmatch(text) for wrapper in _WRAPPERS)), None):
        sentences, (first, *inner, last) = lay_out(wrapped["content"])
        return Layout(sentences, [wrapped["opening"] + first, *inner, last + wrapped["closing"]])

    pieces = find_pieces(text)
    plain = masked(text, pieces, lambda piece: _mask(piece, text))
    breaks = [piece for piece in pieces if _parts_sentences(piece, text)]
    breaks += [Piece(start, end, Role.BREAK) for start, end in _line_breaks(plain)]

    sentences = []
    gaps = []
    sentence_end = 0
    block_start = 0
    for gap in [*outermost(breaks), Piece(len(text), len(text), Role.BREAK)]:
        for start, end in _sentences(plain, block_start, gap.start):
            gaps.append(text[sentence_end:start])
            sentences.append(text[start:end])
            sentence_end = end
        block_start = gap.end
    gaps.append(text[sentence_end:])
    if not sentences or (len(sentences) == 1 and not "".join(gaps).strip()):
        return Layout.of_one_sentence(text)
    return Layout(sentences, gaps)


def _mask(piece: Piece, text: str) -> str:
    """Returns a word of the piece's length, with a stop if the piece ends its sentence."""
    word = "X".ljust(piece.end - piece.start, "x")
    follows_a_stop = text[max(piece.start - 1, 0) : piece.start] in (".", "?", "!")
    if follows_a_stop and _next_character(text, piece.end).isupper():
        return word[:-1] + "."
    if INNER_STOP.search(text[piece.start : piece.end]) and not _next_character(text, piece.end).islower():
        return word[:-1] + "."
    return word


def _parts_sentences(piece: Piece, text: str) -> bool:
    """A separator in the middle of a sentence, as in "What does <br> mean?", parts nothing."""
    earlier = text[max(piece.start - 200, 0) : piece.start]
    opens_its_line = not earlier.rpartition("\n")[2].strip(" \t-*+")
    if opens_its_line and (_LEADING_LABEL.match(text, piece.start) or _is_before_a_sentence(piece, text)):
        return True
    if piece.role != Role.BREAK:
        return False
    follows_a_word = earlier.rstrip(" ")[-1:].isalnum() or earlier.rstrip(" ").endswith(",")
    is_line_break = text[piece.start : piece.start + 3].lower() == "<br"
    is_in_a_sentence = is_line_break or re.search(r"\b[A-Z][a-z]", earlier) is not None
    is_separator = text.startswith(("[", "|", "\\"), piece.start)
    return is_separator or not (follows_a_word and is_in_a_sentence and _next_character(text, piece.end).islower())


def _is_before_a_sentence(piece: Piece, text: str) -> bool:
    """Tells "[INFO] We left" and "**Note:** we left" from "{name} left" and "{name} Smith left"."""
    if piece.role == Role.WORDS:
        return piece.words.endswith(":")
    following = _CAPITALISED_WORD.match(text, piece.end)
    return following is not None and (following[1].lower() in OPENERS or is_ordinary_word(following[1]))


def _line_breaks(plain: str) -> Iterator[tuple[int, int]]:
    """Yields the stretches that stay where they are because of their place in a line."""
    for line in _MARKED_LINE.finditer(plain):
        yield line.span("markers")
        is_heading = "#" in line["markers"]
        if is_heading or not _next_character(plain, line.end()).islower():  # An item may run on in the next line.
            yield line.end(), line.end()
    for row in _TABLE_ROW.finditer(plain):
        yield from (border.span() for border in _CELL_BORDER.finditer(plain, *row.span()))
    for pattern in (_RULE, _MARKER_AFTER_A_STOP, _CAPTION, _ADDRESSEES, _GREETING, _TAGS_AFTER_THE_END):
        yield from (match.span() for match in pattern.finditer(plain))


def _sentences(plain: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yields the place of each sentence between two breaks, without the white space around it."""
    block = plain[start:end]
    if not block.strip():
        return
    start += len(block) - len(block.lstrip())
    for index, part in enumerate(split_sentences(block.strip())):
        if index % 2 == 0:
            yield start, start + len(part)
        start += len(part)


def _next_character(text: str, start: int) -> str:
    """Returns the first character from `start` on that is no white space, or nothing."""
    match = _NEXT_CHARACTER.match(text, start)
    return match[1] if match else ""

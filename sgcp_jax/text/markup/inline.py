"""Finds the pieces of a text that must come back byte for byte: code, tags, placeholders, quotations and the like."""

import enum
import html
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sgcp_jax.text.markup import units


class Role(enum.Enum):
    """What a piece is to the sentence around it."""

    WORDS = enum.auto()  # It reads as ordinary words, as a link reads as its text.
    THING = enum.auto()  # It names something, as a placeholder or a quotation does.
    ASIDE = enum.auto()  # It belongs to the word before it, and the sentence reads well without it.
    BREAK = enum.auto()  # It parts sentences, as a block's tag does.


class Piece(NamedTuple):
    """A piece of markup has its place in a text, and any words that it reads as."""

    start: int
    end: int
    role: Role
    words: str = ""


_Finder = Callable[[str], Iterable[Piece]]

_CONVERSION = r"[-+#0']*(?:\d+|\*)?(?:\.(?:\d+|\*))?[A-Za-z@]"  # Of printf, after its percent sign.
UNNUMBERED = re.compile(
    rf"(?<![\d%])%{_CONVERSION}(?![A-Z_]*%)|\{{(?:[:!][^{{}}]*)?\}}"
)  # Filled in from left to right.

_INDENTED_CODE = r"(?<=\n\n)(?:(?: {4}|\t)[ \t]*[^-*+\dA-Z\s].*\n?)+"
_FENCED_CODE = r"(?ms)^[ \t]*(```|~~~)[^`\n]*\n.*?(?:^[ \t]*\1[ \t]*$|\Z)"
_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"
_CODE = r"(?<!`)(`{1,3})(?!`)(?:[^\n]{1,500}?)(?<!`)\1(?!`)"
_FORMULA = r"(?<![\w$])\$\$?(?=[^\s\d$])[^$\n]{0,200}[^\s$]\$\$?(?![\w{])"
_SEPARATOR = (
    r"\[(?:SEP|CLS|/?INST)\]|<\|\w+\|>|(?i:<(?:sep|eos|bos)>)|\|\|\|"
    r"|\{%[^{}]*%\}|\{\{ ?(?:[#/^]|else\b)[^{}]*\}\}"  # The statements of a template.
    r"|(?<=[.?!])(?:\[\^?\d+\]|&nbsp;|\\[nrt])+"  # A footnote or a space after a stop.
    r"|(?<![A-Z]:)(?:\\[nrt])+(?=[A-Z\s]|\Z)"  # A line break as a program spells it.
)
_ANNOTATED = (  # [text](address), [value]{"entity": ...}, [text][reference] and [slot : value]
    r"(?<!!)\[(?P<words>[^\[\]\n]+)\](?:\((?:[^()\n]|\([^()\n]*\))*\)|\{[^{}\n]*\}|\[[^\[\]\n]*\])"
    r"|\[\w+ ?: (?P<value>[^\[\]\n]+)\]"
)
_TELEPHONE_NUMBER = r"(?:\+\d+ )?\(\d{2,5}\) ?\d[\d-]+(?: \d{3,4}\b)?"
_QUOTATION = (
    r'(?<!\w)"[^"]+"|“[^“”]+”|„[^„“”]+[“”]|«[^«»]+»|&quot;(?:(?!&quot;).)+&quot;|``[^`]+?\'\''
    r"|(?<![\w'’])['‘](?=\S)(?!(?:s|m|d|re|ve|ll|em|\d\ds?)\b)(?:[^'‘’\n]|(?<=\w)['’](?=\w))+['’](?!\w)"
)
_EMPHASIS = r"(?<![\w*~])(\*{1,3}|_{1,3}|~~|==)(?P<words>[^\s*_~=](?:[^\n]{0,300}?[^\s*_~])??)\1(?![\w*~])"
_PLACEHOLDER = (
    rf"%[A-Z_]{{2,}}%|(?<![\d%])%(?:\d+\$|\(\w+\))?{_CONVERSION}|(?<![\w%])%\d\b"
    r"|\$[A-Za-z_]\w+|(?<![\w:]):[a-z_]\w+:?"
)
_CITATION = r"(?<= )et al\b\.?(?:,? (?:19|20)\d\d\b)?"

_TAG = re.compile(r"<(?P<closes>/?)(?P<name>[A-Za-z][\w:.-]*|\d+)(?:\s[^<>]*)?/?>")
_SQUARE_TAG = re.compile(r"\[(?P<closes>/?)(?P<name>[A-Za-z]\w*)(?:[= ][^\[\]]*)?\]")  # As in BBCode.
_NEVER_PLACEHOLDERS = re.compile(r"h\d|p|br|hr|div|li|[ou]l|t[dhr]")
_BLOCK_TAGS = frozenset(
    """article aside blockquote body br caption dd div dl dt figcaption footer h1 h2 h3 h4 h5 h6 head header hr html li
    main nav ol p s section speak table tbody td tfoot th thead title tr ul""".split()  # noqa: SIM905
)
_CODE_TAGS = frozenset(["code", "kbd", "math", "pre", "samp", "script", "style", "tt", "var"])
_BRACKET = re.compile(r"[()\[\]{}]")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_REFERENCE = re.compile(r"\[(?:\^\w+|\d[\d,;–\s-]*|sic)\]")
_ENTITY = re.compile(r"&(?:[A-Za-z]\w+|#\d+|#x[\dA-Fa-f]+);")
_PLAIN_WORDS = re.compile(r"(?=.*\w)[^<>\[\]{}()`\"“”*_~\n\0]+")
_INNER_MARKS = re.compile(r"</?[A-Za-z][^<>]*>|^[*_~]+|[*_~]+$")
_MOST_READ = 1000  # Characters between two tags. More than that counts as one thing.
_MASK = "\0"


def find_pieces(text: str) -> list[Piece]:
    """Returns the pieces of a text from left to right. One that lies inside another is left out.

    >>> text = "Send **all {count}** files (if any) to [the desk](desk)."
    >>> [(text[piece.start : piece.end], piece.role.name) for piece in find_pieces(text)]
    [('**all {count}**', 'THING'), ('(if any)', 'ASIDE'), ('[the desk](desk)', 'WORDS')]
    """
    pieces: list[Piece] = []
    for finder in _FINDERS:
        found = list(finder(text))
        # Later finders must not pair a mark inside a piece with one outside it.
        text = masked(text, outermost(found), lambda piece: _MASK * (piece.end - piece.start))
        pieces += found
    return outermost(pieces)


def outermost(pieces: Iterable[Piece]) -> list[Piece]:
    """Returns the pieces in order, without those inside others. Two that cross become one."""
    outer: list[Piece] = []
    for piece in sorted(pieces, key=lambda piece: (piece.start, -piece.end)):
        if not outer or outer[-1].end <= piece.start:
            outer.append(piece)
        elif outer[-1].end < piece.end:
            outer[-1] = Piece(outer[-1].start, piece.end, Role.THING)
    return outer


def masked(text: str, pieces: Iterable[Piece], mask: Callable[[Piece], str]) -> str:
    """Returns the text with the mask of each piece in its place. The pieces must be in order and apart."""
    parts = []
    end = 0
    for piece in pieces:
        parts += [text[end : piece.start], mask(piece)]
        end = piece.end
    return "".join(parts) + text[end:]


def _matches(pattern: str, role: Role) -> _Finder:
    compiled = re.compile(pattern)
    return lambda text: (Piece(*match.span(), role) for match in compiled.finditer(text))


def _wrapped_words(pattern: str) -> _Finder:
    """The pattern's last group that matched holds the words."""
    compiled = re.compile(pattern)
    return lambda text: (_around(*match.span(), match[match.lastindex or 0]) for match in compiled.finditer(text))


def _around(start: int, end: int, content: str) -> Piece:
    words = html.unescape(_INNER_MARKS.sub("", content)).strip()
    return Piece(start, end, Role.WORDS, words) if _PLAIN_WORDS.fullmatch(words) else Piece(start, end, Role.THING)


def _tags(text: str) -> Iterator[Piece]:
    """Yields each tag, and each pair of inline tags together with what it encloses."""
    inline_tags = []
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        # A tag such as <TITLE> or <Table> is a placeholder, and <s> may strike out words as well as open a sentence.
        is_block = tag["name"] in _BLOCK_TAGS or _NEVER_PLACEHOLDERS.fullmatch(name)
        yield Piece(*tag.span(), Role.BREAK if is_block else Role.THING)
        if not is_block or (name == "s" and tag.start() > 0):
            inline_tags.append(tag)
    yield from _pairs(inline_tags, text)
    yield from _pairs(_SQUARE_TAG.finditer(text), text)


def _pairs(tags: Iterable[re.Match[str]], text: str) -> Iterator[Piece]:
    unclosed: dict[str, list[re.Match[str]]] = {}
    for tag in tags:
        name = tag["name"].lower()
        if not tag["closes"]:
            unclosed.setdefault(name, []).append(tag)
        elif unclosed.get(name):
            opening = unclosed[name].pop()
            is_readable = name not in _CODE_TAGS and tag.start() - opening.end() <= _MOST_READ
            yield _around(opening.start(), tag.end(), text[opening.end() : tag.start()] if is_readable else "")


def _brackets(text: str) -> Iterator[Piece]:
    unclosed: dict[str, list[int]] = {opener: [] for opener in _OPENER_OF.values()}
    for bracket in _BRACKET.finditer(text):
        mark = bracket.group()
        if mark in unclosed:
            unclosed[mark].append(bracket.start())
        elif starts := unclosed[_OPENER_OF[mark]]:
            start = starts.pop()
            is_attached = start > 0 and not text[start - 1].isspace()
            is_aside = (mark == ")" and not is_attached) or _REFERENCE.fullmatch(text, start, bracket.end())
            if text[start : bracket.end() + 1].startswith(("(s)", "(es)")) and is_attached:
                continue  # The tokeniser keeps "paper(s)" whole, and a model can read it.
            yield Piece(start, bracket.end(), Role.ASIDE if is_aside else Role.THING)


def _entities(text: str) -> Iterator[Piece]:
    for entity in _ENTITY.finditer(text):
        character = html.unescape(entity.group())
        if character != entity.group():
            yield Piece(*entity.span(), Role.WORDS, " " if character.isspace() else character)


def _measures(text: str) -> Iterator[Piece]:
    for match, words in units.measures(text):
        yield Piece(*match.span(), Role.WORDS, words)


_FINDERS: tuple[_Finder, ...] = (
    _matches(_FENCED_CODE, Role.BREAK),
    _matches(_INDENTED_CODE, Role.BREAK),
    _matches(_CODE, Role.THING),
    _matches(_COMMENT, Role.BREAK),
    _matches(_FORMULA, Role.THING),
    _matches(_SEPARATOR, Role.BREAK),
    _tags,
    _wrapped_words(_ANNOTATED),
    _matches(_TELEPHONE_NUMBER, Role.THING),
    _matches(_PLACEHOLDER, Role.THING),
    _brackets,
    _matches(_QUOTATION, Role.THING),
    _wrapped_words(_EMPHASIS),
    _entities,
    _matches(_CITATION, Role.ASIDE),
    _measures,
)

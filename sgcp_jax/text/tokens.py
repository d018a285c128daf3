"""Splits a sentence into Treebank tokens."""

import functools
import re
import unicodedata
from typing import Any, NamedTuple

MAX_CHARACTERS = 10_000  # Callers refuse a longer sentence without tokenising it.
MAX_LINE = 100_000  # Of a text that may hold many sentences.
LINE_TOO_LONG = f"the text is over the limit of {MAX_LINE:,} characters. Give one paragraph at a time."

PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
# Stretches that the Treebank's rules would cut up: addresses, `paper(s)`, `A1:A3`, `<tag>`, `R&D`, `C#`, `--force`.
_WHOLE = re.compile(
    r"(?:\bhttps?://|\bwww\.)(?:[^\s()]|\([^\s()]*\))*(?:[\w/]|\([^\s()]*\))|(?<![\w.+-])[\w.+-]+@\w[\w.-]*\w"
    r"|</?\w+>|(?<=\w)\(e?s\)|(?<=\w)[&:](?=\w)|#(?=\w)|(?<=\w)#|(?<!\S)--(?=[a-z])|\b(?i:gonna|wanna|gotta)\b"
)
_TITLES = "mr mrs ms dr prof st mt vs rs gen gov sen rep capt lt sgt col cmdr rev cf"
FINAL_ABBREVIATIONS = frozenset("jr sr etc inc ltd co corp dept ave blvd lbs".split())  # noqa: SIM905 (may end a sentence)
ABBREVIATIONS = FINAL_ABBREVIATIONS.union(_TITLES.split())
DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")  # Such as U.S. and p.m., without the last dot.


class Token(NamedTuple):
    word: str  # In the Treebank's spelling, which has `` and '' for quotation marks. Case is kept.
    start: int  # Where it stands in the sentence.
    end: int


def tokenize(sentence: str, tokenized: bool = False) -> tuple[str, ...]:
    """The words of a sentence. With `tokenized`, the sentence is already split on spaces."""
    return tuple(sentence.split()) if tokenized else tuple(token.word for token in locate_tokens(sentence))


def gist(text: str) -> str:
    """The same for texts that differ only in case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


@functools.cache
def _treebank() -> Any:
    from nltk.tokenize import NLTKWordTokenizer  # Its imports are slow.

    return NLTKWordTokenizer()


def locate_tokens(sentence: str) -> list[Token]:
    plain = sentence.translate(PLAIN_QUOTES)
    # NLTK sees a copy of the same length, masked so that it rewrites nothing and its tokens can be located.
    masked = _WHOLE.sub(lambda match: "x" * len(match[0]), plain)
    masked = re.sub(r'(?<=\S)"(?!\w)', ")", masked)  # A closing quote, which a final full stop may precede.
    masked = masked.replace('"', ";").replace("''", "--").replace("``", "--")
    masked = re.sub(r"(?<![\w'])'(?!(?:s|m|d|re|ve|ll|em|\d\ds?)\b)", ";", masked)  # An opening quote.
    masked = re.sub(r"(?<![\w.])(\w\w+)\.(?=[)']*\s)", _mask_full_stop, masked)
    tokens, end = [], 0
    for piece in _treebank().tokenize(masked):
        start = masked.index(piece, end)
        end = start + len(piece)
        word = unicodedata.normalize("NFC", plain[start:end])
        opens = (start == 0 or plain[start - 1] in " \t([{\"'") and plain[end : end + 1].strip() != ""
        if word == '"':
            word = "``" if opens else "''"
        elif word == "'" and opens:
            word = "`"
        tokens.append(Token(word, start, end))
    return tokens


def _mask_full_stop(match: re.Match[str]) -> str:
    """NLTK splits off only a line's last full stop; this makes it split those inside the line too."""
    return match[0] if match[1].lower() in ABBREVIATIONS else match[1] + ";"

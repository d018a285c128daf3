"""Gives the models a sentence with ordinary words in place of its markup, and puts the markup back into outputs."""

import bisect
import enum
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sgcp_jax.text.following import Stretch, follow, is_miscased
from sgcp_jax.text.markup.inline import UNNUMBERED, Piece, Role, find_pieces, outermost
from sgcp_jax.text.markup.layout import INNER_STOP
from sgcp_jax.text.markup.units import spelt_units
from sgcp_jax.text.protect import occurrences

# They name no person, place or time, so no model takes them for one, and each is a word that BART copies with ease.
_NAMES = ("Sigma", "Omega", "Gamma", "Kappa", "Lambda", "Zeta", "Theta", "Epsilon")
_FIRST_NUMBER = 37
_COUNTS_SOMETHING = re.compile(
    r"%\S*[dif]|\W+(?i:n|(?:\w+_)?(?:count|num|number|total|amount|quantity|qty)|n(?:um)?_\w+)(?:[:,].*|\W+)|.*:.*[df]\}"
)
_ATTACHED_BEFORE = re.compile(r"(?:[\w$£€#@%\\/=+~-]|(?<=\w)[.:'’]|!(?=\Z)(?<!\S!))*\Z")
_ATTACHED_AFTER = re.compile(r"(?:(?:[-./:=+@?&]*|['’](?!s\b))\w)*[%/]?")
_LONGEST_WORD = 100
_LAST_WORD = re.compile(r"\S+\s*\Z")
_GLUED_TO_A_STOP = re.compile(r"\w[.?!][{%$<\[]")
_WORD = re.compile(r"\w+")
_INNER_COMMA = re.compile(r""",["'”’»]\Z""")
_OPENING_HANDLE = re.compile(r"@\w+(?: @\w+)*(?= )")
_CLOSING_HASHTAGS = re.compile(r"(?<= )#[^\W\d]\w*(?: #\w+)*\Z")


class _Anchor(enum.Enum):
    """Where a piece has to stay."""

    ANYWHERE = enum.auto()
    START = enum.auto()
    END = enum.auto()
    BETWEEN = enum.auto()  # No word may cross it.


class _StandIn(NamedTuple):
    place: Stretch  # In the plain sentence.
    markup: str
    is_made_up: bool
    anchor: _Anchor = _Anchor.ANYWHERE


class PlainSentence:
    """A sentence as the models and the judge read it.

    >>> plain = PlainSentence("Send {count} cards (by post) to [my aunt](person).")
    >>> plain.text, plain.keep
    ('Send 37 cards to my aunt.', ['37', 'cards', 'my aunt'])
    >>> "".join(plain.marked_up(["Send", " my aunt", " 37", " cards", "."]))
    'Send [my aunt](person) {count} cards (by post).'
    """

    def __init__(self, sentence: str, keep: Sequence[str] = (), finds_markup: bool = True) -> None:
        self.text = sentence
        self.keep = list(keep)  # The phrases that a model is to copy whole.
        self._stand_ins: list[_StandIn] = []
        if not finds_markup:
            return
        if pieces := _whole_words(sentence.strip(), keep):
            self._replace(sentence.strip(), pieces)
        # A model reads and writes these as it does any word, but may not change them.
        for unit in spelt_units(self.text):
            if all(unit.end() <= place.start or place.end <= unit.start() for place, *_ in self._stand_ins):
                self._stand_ins.append(_StandIn(Stretch(*unit.span()), unit.group(), is_made_up=False))

    @property
    def has_markup(self) -> bool:
        """Whether anything stands in for something else."""
        return any(item.place.of(self.text) != item.markup for item in self._stand_ins)

    def marked_up(self, written: Sequence[str]) -> list[str] | None:
        """Returns the words of an output with the markup in place, or None if the output has no right place for it."""
        if not self._stand_ins:
            return list(written)
        output = "".join(written)
        places = follow([item.place for item in self._stand_ins], self.text, output)
        if places is None:
            return None
        moves = list(zip(self._stand_ins, places, strict=True))
        if not all(self._suits(item, place, output) for item, place in moves):
            return None
        unnumbered = [place for item, place in moves if UNNUMBERED.search(item.markup)]
        if unnumbered != sorted(unnumbered):  # They are filled in from left to right.
            return None

        characters = list(output)
        for item, place in moves:
            characters[place.start : place.end] = [item.markup, *[""] * (place.end - place.start - 1)]
        ends = itertools.accumulate(map(len, written), initial=0)
        return ["".join(characters[start:end]) for start, end in itertools.pairwise(ends)]

    def explained(self, message: str) -> str:
        """Returns a message about the plain sentence, with the markup in place of each made-up word."""
        markup_of = {item.place.of(self.text).rstrip(".,").lower(): item.markup for item in self._stand_ins}
        made_up = {item.markup for item in self._stand_ins if item.is_made_up}

        def original(word: re.Match[str]) -> str:
            markup = markup_of.get(word.group().lower())
            return markup[:40] if markup in made_up else word.group()

        return re.sub(r"\w+", original, message)

    def _suits(self, item: _StandIn, place: Stretch, output: str) -> bool:
        if item.anchor == _Anchor.START and output[: place.start].strip():
            return False
        if item.anchor == _Anchor.END and output[place.end :].strip():
            return False
        if item.anchor == _Anchor.BETWEEN and _is_crossed(item.place, self.text, place, output):
            return False
        return item.is_made_up or not is_miscased(item.place, self.text, place, output)

    def _replace(self, sentence: str, pieces: list[Piece]) -> None:
        unmarked = [sentence[left.end : right.start] for left, right in itertools.pairwise(pieces)]
        readable = " ".join([sentence[: pieces[0].start], *unmarked, sentence[pieces[-1].end :]])
        names = _unused(_names(readable, opens_the_sentence=pieces[0].start == 0), sentence)
        numbers = _unused(map(str, itertools.count(_FIRST_NUMBER)), sentence)

        self.text = ""
        end = 0
        for piece in pieces:
            markup = sentence[piece.start : piece.end]
            words = piece.words or next(numbers if _COUNTS_SOMETHING.fullmatch(markup) else names)
            self.keep.append(words.rstrip(".?!"))
            anchor = _anchor(piece, sentence)
            if anchor == _Anchor.END and INNER_STOP.search(markup) and not words.endswith((".", "?", "!")):
                words += "."
            elif _INNER_COMMA.search(markup):
                words += ","
            self.text += sentence[end : piece.start]
            place = Stretch(len(self.text), len(self.text) + len(words))
            self._stand_ins.append(_StandIn(place, markup, is_made_up=not piece.words, anchor=anchor))
            self.text += words
            end = piece.end
        self.text += sentence[end:]


def _anchor(piece: Piece, sentence: str) -> _Anchor:
    markup = sentence[piece.start : piece.end]
    holds_the_stop = INNER_STOP.search(markup) or _GLUED_TO_A_STOP.search(markup)
    if piece.end == len(sentence) and (holds_the_stop or _CLOSING_HASHTAGS.search(sentence, piece.start)):
        return _Anchor.END
    if any(inner.role == Role.BREAK for inner in find_pieces(markup)):
        return _Anchor.BETWEEN
    # Neither a handle's grammar is known, nor what an opening remark in brackets is about.
    return _Anchor.START if piece.start == 0 and markup.startswith(("@", "(")) else _Anchor.ANYWHERE


def _is_crossed(old: Stretch, source: str, new: Stretch, output: str) -> bool:
    """Tells whether a word of the source stands on the other side of a stretch in the output."""
    left, right, new_left, new_right = [
        set(_WORD.findall(part.lower()))
        for part in (source[: old.start], source[old.end :], output[: new.start], output[new.end :])
    ]
    return bool((left - right) & new_right or (right - left) & new_left)


def _whole_words(sentence: str, keep: Sequence[str]) -> list[Piece]:
    """Returns the sentence's pieces, each grown to take in what must move with it."""
    pieces = find_pieces(sentence)
    for match in filter(None, (_OPENING_HANDLE.match(sentence), _CLOSING_HASHTAGS.search(sentence))):
        pieces = outermost([*pieces, Piece(*match.span(), Role.WORDS, match.group())])
    if not pieces:
        return []
    for start, end in itertools.chain.from_iterable(occurrences(phrase, sentence) for phrase in keep):
        if any(start < piece.end and piece.start < end for piece in pieces):
            pieces = outermost([*pieces, Piece(start, end, Role.THING)])

    reaches = outermost(_reach(piece, sentence) for piece in pieces)
    return [_as_one(reach, pieces, sentence) for reach in _joined_where_they_touch(reaches)]


def _reach(piece: Piece, sentence: str) -> Piece:
    """Widens a piece over the characters that are written with it, and an aside over the word before it."""
    start = piece.start
    earlier = sentence[max(start - _LONGEST_WORD, 0) : start]
    is_aside = piece.role in (Role.ASIDE, Role.BREAK)
    if attached := (_LAST_WORD if is_aside else _ATTACHED_BEFORE).search(earlier):
        start -= len(attached.group())
    later = _ATTACHED_AFTER.match(sentence, piece.end)
    return Piece(start, later.end() if later else piece.end, Role.THING)


def _joined_where_they_touch(reaches: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for reach in reaches:
        if joined and joined[-1].end == reach.start:
            joined[-1] = joined[-1]._replace(end=reach.end)
        else:
            joined.append(reach)
    return joined


def _as_one(reach: Piece, pieces: list[Piece], sentence: str) -> Piece:
    """Returns a stretch as the words that its pieces and its other text read as, unless one piece names a thing."""
    inside = pieces[bisect.bisect(pieces, (reach.start,)) : bisect.bisect(pieces, (reach.end,))]
    if any(piece.role == Role.THING for piece in inside):
        return reach
    parts = []
    end = reach.start
    for piece in inside:
        parts += [sentence[end : piece.start], piece.words if piece.role == Role.WORDS else " "]
        end = piece.end
    words = " ".join(("".join(parts) + sentence[end : reach.end]).split())
    return reach._replace(role=Role.WORDS, words=words) if words else reach


def _names(readable: str, opens_the_sentence: bool) -> Iterator[str]:
    """Yields names in the case of the text around them, whose style a capital would otherwise belie."""
    is_formal = not readable.islower() or (opens_the_sentence and readable.rstrip().endswith((".", "?", "!")))
    for suffix in itertools.chain([""], map(str, itertools.count(2))):
        for name in _NAMES:
            cased = name.upper() if readable.isupper() else name
            yield (cased if is_formal else name.lower()) + suffix


def _unused(words: Iterator[str], sentence: str) -> Iterator[str]:
    lowered = sentence.lower()
    return (word for word in words if word.lower() not in lowered)

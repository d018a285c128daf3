"""Joins a row's tokens into the running text that a model reads best, and splits a paraphrase as the row was split."""

import bisect
import itertools
import re
from collections.abc import Collection, Sequence

from sgcp_jax.text.detokenize import CLITICS, are_spaced
from sgcp_jax.text.following import Stretch
from sgcp_jax.text.tokens import DOTTED, FINAL_ABBREVIATIONS, PLAIN_QUOTES

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_SPELLINGS = {"``": '"', "''": '"', "`": "'", **_BRACKETS, **{name.lower(): mark for name, mark in _BRACKETS.items()}}
_OPENING = {'"': "``", "'": "`"}
_CLOSING = {'"': "''"}
_ENDINGS = ("s", "m", "re", "ve", "ll", "d", "t")  # Of contractions.
_CLITICS = CLITICS | {"'t"}
_STOPS = frozenset(".?!")
_PUNCTUATION = frozenset(".?!,;:")
_INSIDE_A_WORD = frozenset("-'./&:_@")
_OTHER_PIECES = r"[\w\u0300-\u036f]+|\.{2,}|-{2,}|\S"
_TREEBANK_PIECE = re.compile(rf"\w+?(?=n't\b)|n't\b|(?<=[\w.])'(?:s|m|re|ve|ll|d)\b|{_OTHER_PIECES}", re.IGNORECASE)
_APOSTROPHE_PIECE = re.compile(rf"(?<=[\w.])'(?:{'|'.join(_ENDINGS)})\b|{_OTHER_PIECES}", re.IGNORECASE)
_PLAIN_PIECE = re.compile(_OTHER_PIECES)


class Tokens:
    """The tokens of a row, and where each stands in `spaced`, the text that has one space between every two.

    >>> tokens = Tokens(["Ana", "did", "n't", "go", "."])
    >>> tokens.running, tokens.split("Ana wasn't going.")
    ("Ana didn't go.", ['Ana', 'was', "n't", 'going', '.'])
    """

    def __init__(self, words: Sequence[str], spaced: str | None = None) -> None:
        """`spaced` is given where the row has its tokens in one string, whatever white space parts them."""
        self.words = list(words)
        self.spaced = " ".join(words) if spaced is None else spaced
        self._starts = []
        end = 0
        for word in words:
            self._starts.append(self.spaced.index(word, end))
            end = self._starts[-1] + len(word)
        self._keys = [_key(word) for word in words]
        self._has_whole_hyphens = any(re.search(r"\w-\w", key) for key in self._keys)
        self._spellings = self._spelt()
        self.running = "".join(self._spellings).strip()

    def stretch(self, places: range) -> Stretch:
        """Returns where some tokens stand in `spaced`."""
        return Stretch(self._starts[places[0]], self._starts[places[-1]] + len(self.words[places[-1]]))

    def places(self, stretch: Stretch) -> range:
        """Returns the places of the tokens that a stretch of `spaced` touches."""
        first = max(bisect.bisect_right(self._starts, stretch.start) - 1, 0)
        return range(first, max(bisect.bisect_left(self._starts, stretch.end), first + 1))

    def phrase(self, places: range) -> str:
        """Returns some tokens as `running` has them."""
        return "".join(self._spellings[places.start : places.stop]).strip()

    def split(self, paraphrase: str, fixed: Collection[str] = ()) -> list[str]:
        """Returns the tokens of a paraphrase of `running`. Nothing is joined to a token that is among the `fixed`.

        A token of the row stays whole. New contractions, hyphens and punctuation are cut as the row's are, and as in
        the Treebank if it has none. If it has no punctuation at all, as in a transcript, the paraphrase gets no
        commas and no final stop either.
        """
        units = self._units(paraphrase)
        joints = self._joints(units, paraphrase, fixed)
        words: list[str] = []
        for unit, is_joined in zip(units, joints, strict=True):
            if is_joined:
                words[-1] += unit.of(paraphrase)
            else:
                words.append(self._as_token(unit, paraphrase))

        if not self._has_lone_punctuation() and not self._has_attached_punctuation():
            words = [word for word in words if word != ","]
            return words[:-1] if words and words[-1] in _STOPS else words
        if self.words[-1] == "." and words and words[-1].endswith(".") and words[-1].strip("."):
            words.append(".")  # The dot of a last abbreviation served as the stop too.
        return words

    def _spelt(self) -> list[str]:
        """Returns each token as it stands in running text, with any space before it."""
        roles = self._roles()
        spellings = []
        for index, word in enumerate(self.words):
            previous = roles[index - 1] if index else ""
            spelling = _SPELLINGS.get(word, word).strip()
            if word == "." and index == len(self.words) - 1 and previous.endswith(".") and previous.strip("."):
                spelling = ""
            is_spaced = are_spaced(previous, roles[index]) and "joint" not in (previous, roles[index])
            spellings.append(f" {spelling}" if spelling and is_spaced else spelling)
        return spellings

    def _roles(self) -> list[str]:
        """Returns for each token the Treebank's token that is spaced like it, or "joint" if no space is beside it."""
        roles = []
        open_quotes = set()
        padded = ["", *self._keys, ""]
        for index, word in enumerate(self.words):
            previous, key, following = padded[index : index + 3]
            is_between_words = previous[-1:].isalnum() and following[:1].isalnum()
            is_hyphen = key == "-" and not self._has_whole_hyphens
            is_unopened_quote = key in _OPENING and word not in ("''", "”", "’") and key not in open_quotes
            if is_between_words and (is_hyphen or (key == "'" and following in _ENDINGS)):
                role = "joint"
            elif word in ("``", "`", "“", "‘", "£", "€") or (is_unopened_quote and key in self._keys[index + 1 :]):
                role = "``"
                open_quotes.add(key)
            elif key in _OPENING or key in _CLITICS or (key and not key.strip(".?!")):
                role = "''"
                open_quotes.discard(key)
            else:
                role = key or "blank"
            roles.append(role)
        return roles

    def _units(self, paraphrase: str) -> list[Stretch]:
        """Cuts a paraphrase into the smallest pieces, but for those that together are one of the row's tokens."""
        plain = paraphrase.translate(PLAIN_QUOTES)
        pieces = [Stretch(*match.span()) for match in self._piece_pattern().finditer(plain)]
        known = set(self._keys)
        longest = max(map(len, known))
        units = []
        first = 0
        while first < len(pieces):
            start = pieces[first].start
            last = first
            for candidate in range(first + 1, len(pieces)):
                if pieces[candidate].end - start > longest:
                    break
                if plain[start : pieces[candidate].end].lower() in known:
                    last = candidate
            units.append(Stretch(start, pieces[last].end))
            first = last + 1
        return units

    def _piece_pattern(self) -> re.Pattern[str]:
        if self._has_lone_apostrophes():
            return _PLAIN_PIECE
        return _APOSTROPHE_PIECE if "'t" in self._keys else _TREEBANK_PIECE

    def _joints(self, units: Sequence[Stretch], paraphrase: str, fixed: Collection[str]) -> list[bool]:
        """Tells of each unit whether it is one token with the unit before it."""
        known = set(self._keys)
        attaches_punctuation = self._has_attached_punctuation() and not self._has_lone_punctuation()
        has_whole_contractions = any(re.search(rf"\w'(?:{'|'.join(_ENDINGS)})\b", key) for key in known - _CLITICS)
        attaches_clitics = known.isdisjoint(_CLITICS) and (has_whole_contractions or attaches_punctuation)
        inside_a_word = _INSIDE_A_WORD - (known & {"'"} if self._has_lone_apostrophes() else set())
        if "-" in known and not self._has_whole_hyphens:
            inside_a_word -= {"-"}

        def is_inside_a_word(unit: Stretch) -> bool:
            around = paraphrase[max(unit.start - 1, 0) : unit.end + 1]
            return _key(unit.of(paraphrase)) in inside_a_word and re.fullmatch(r"\w.\w", around) is not None

        joints = [False] if units else []
        for left, right in itertools.pairwise(units):
            if left.end < right.start or left.of(paraphrase) in fixed or right.of(paraphrase) in fixed:
                joints.append(False)
            elif _key(right.of(paraphrase)) in _CLITICS:
                joints.append(attaches_clitics)
            else:
                joints.append(attaches_punctuation or is_inside_a_word(left) or is_inside_a_word(right))
        return joints

    def _as_token(self, unit: Stretch, paraphrase: str) -> str:
        """Returns a unit in the row's spelling, which may be the Treebank's for quotation marks and brackets."""
        word = unit.of(paraphrase)
        if word in _OPENING:
            opens = unit.start == 0 or paraphrase[unit.start - 1] in " \n([{"
            spelling = (_OPENING if opens else _CLOSING).get(word, word)
            return spelling if spelling in self.words else word
        if word in _BRACKETS.values():
            return next((token for token in self.words if _SPELLINGS.get(token) == word), word)
        return word

    def _has_lone_punctuation(self) -> bool:
        return any(key and _PUNCTUATION.issuperset(key) for key in self._keys)

    def _has_attached_punctuation(self) -> bool:
        has_a_final_stop = ends_with_a_stop(self._keys[-1].rstrip("\"')"))
        return has_a_final_stop or any(re.search(r".[,;:?!][\"')]*$", key) for key in self._keys)

    def _has_lone_apostrophes(self) -> bool:
        return any(left == "'" and right in _ENDINGS for left, right in itertools.pairwise(self._keys))


def ends_with_a_stop(phrase: str) -> bool:
    """Tells whether a phrase ends with a question mark, an exclamation mark, or a dot that is no abbreviation's.

    >>> ends_with_a_stop("to Faro."), ends_with_a_stop("the U.S.")
    (True, False)
    """
    stem = phrase.rpartition(" ")[-1].removesuffix(".").lower()
    return phrase[-1:] in _STOPS and stem not in FINAL_ABBREVIATIONS and not DOTTED.fullmatch(stem)


def _key(word: str) -> str:
    """Returns a token as running text has it, in lower case and with plain quotation marks."""
    return _SPELLINGS.get(word, word).strip().translate(PLAIN_QUOTES).lower()

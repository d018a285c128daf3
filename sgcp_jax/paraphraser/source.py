"""A sentence to rewrite: what the model reads of it, and how the model's words become text again."""

import functools
import itertools
import re
from collections.abc import Sequence

from sgcp_jax.contracts import Parser
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.text.placeholders import is_placeholder, placeholder
from sgcp_jax.text.protect import first_word, might_open_with_a_name, protected
from sgcp_jax.text.restore import Restorer
from sgcp_jax.text.tokens import DOTTED, FINAL_ABBREVIATIONS, Token, locate_tokens


class Source:
    def __init__(self, text: str, tokenized: bool) -> None:
        self._is_tokenized = tokenized
        self._text = unescape(text) if tokenized else text  # As in training.
        spaced = (Token(match[0], *match.span()) for match in re.finditer(r"\S+", self._text))
        self._tokens = list(spaced) if tokenized else _with_a_final_abbreviation(locate_tokens(text))
        self._opens_with_a_name = might_open_with_a_name(self._tokens)
        self._phrases: dict[str, str] = {}  # By their placeholders, as are the next.
        self._stand_ins: dict[str, str] = {}
        self._kept: list[str] = []  # The phrases that an output must hold, as it would spell them.

    @property
    def word_count(self) -> int:
        return sum(is_placeholder(token.word) or any(map(str.isalnum, token.word)) for token in self._tokens)

    @property
    def words(self) -> list[str]:
        return [token.word.lower() for token in self._tokens]

    def protect(self, keep: Sequence[str], placeholders: bool) -> None:
        """Finds the phrases to keep. With `placeholders`, each becomes one word."""
        tokens, masks = list(self._tokens), dict[str, str]()
        found = protected(self._text, tokens, keep, self._opens_with_a_name)
        phrases = [self._text[tokens[places[0]].start : tokens[places[-1]].end] for places in found]
        self._kept = [" ".join(phrase.lower().split()) if self._is_tokenized else phrase for phrase in phrases]
        if placeholders:
            for phrase in self._kept:
                masks.setdefault(phrase, placeholder(len(masks)))
            for places, phrase in reversed(list(zip(found, self._kept, strict=True))):
                own = tokens[places.start : places.stop]
                tokens[places.start : places.stop] = [Token(masks[phrase], own[0].start, own[-1].end)]
                longest = max((token.word for token in own), key=len)
                self._stand_ins[masks[phrase]] = longest.lower() if self._is_tokenized else longest
            self._tokens = tokens
        self._phrases = {mask: phrase for phrase, mask in masks.items()}

    def lost_from(self, text: str) -> list[str]:
        """The kept phrases that an output lacks, or has only as part of a longer word or number."""

        def is_in(phrase: str) -> bool:
            return any(
                not ((phrase[0].isalnum() and before[-1:].isalnum()) or (phrase[-1].isalnum() and after[:1].isalnum()))
                for before, after in itertools.pairwise(text.split(phrase))
            )

        return [phrase for phrase in dict.fromkeys(self._kept) if not is_in(phrase)]

    def for_parser(self, words: Sequence[str]) -> list[str]:
        """With one word of its phrase for each placeholder. Its capital tells the parser that it is a name."""
        return [self._stand_ins.get(word, word) for word in words]

    def write(self, words: Sequence[str]) -> list[str]:
        """Each word as it is to be written, with any space before it."""
        if self._is_tokenized:
            return [f" {self._phrases.get(word, word)}" for word in words]
        return self._restorer.write(words)

    @functools.cached_property
    def _restorer(self) -> Restorer:
        return Restorer(self._text, self._tokens, self._opens_with_a_name)

    @staticmethod
    def settle_first_words(sources: Sequence["Source"], parser: Parser) -> None:
        """Asks the parser whether a doubtful first word is a name."""
        doubtful = [source for source in sources if source._opens_with_a_name]
        parses = parser.parse([[token.word for token in source._tokens] for source in doubtful])
        for source, parse in zip(doubtful, parses, strict=True):
            if parse:
                first, *later = parse.leaves()[first_word(source._tokens) :]
                is_repeated = any(leaf.words == first.words for leaf in later)
                source._opens_with_a_name = first.label.startswith("NNP") or is_repeated


def _with_a_final_abbreviation(tokens: list[Token]) -> list[Token]:
    """The dot that ends "in the U.S." belongs to the word as well as to the sentence."""
    if len(tokens) > 1 and tokens[-1].word == "." and (last := tokens[-2]).end == tokens[-1].start:
        is_abbreviation = last.word.lower() in FINAL_ABBREVIATIONS or DOTTED.fullmatch(last.word)
        tokens[-2] = Token(f"{last.word}.", last.start, last.end + 1) if is_abbreviation else last
    return tokens

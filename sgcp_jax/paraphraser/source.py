"""A sentence to rewrite: what the model reads of it, and how the model's words become text again."""

import functools
import re
from collections.abc import Mapping, Sequence

from sgcp_jax.contracts import Parser
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.syntax.tree import Tree, flat_parse
from sgcp_jax.text.dictionary import is_ordinary_word
from sgcp_jax.text.placeholders import is_placeholder, placeholder
from sgcp_jax.text.protect import first_word, might_open_with_a_name, protected
from sgcp_jax.text.restore import Restorer
from sgcp_jax.text.tokens import DOTTED, FINAL_ABBREVIATIONS, Token, locate_tokens


class Source:
    """A sentence as the model reads it, with all that is needed to write the model's words in its style.

    With `tokenized`, the text is already split on spaces, and outputs stay so.

    >>> source = Source("The dog bit Tom.", tokenized=False)
    >>> source.protect(keep=[], placeholders=False)
    >>> source.words
    ['the', 'dog', 'bit', 'tom', '.']
    >>> "".join(source.write("tom was bitten by the dog .".split()))
    'Tom was bitten by the dog.'
    >>> source.lost_from("The dog bit him.")
    ['Tom']
    """

    def __init__(self, text: str, tokenized: bool) -> None:
        self._is_tokenized = tokenized
        if tokenized:
            self._text = unescape(text)  # As in training.
            self._tokens = [Token(match.group(), *match.span()) for match in re.finditer(r"\S+", self._text)]
        else:
            self._text = text
            self._tokens = _with_a_final_abbreviation(locate_tokens(text))
        self.cased_words = [token.word for token in self._tokens]  # Without placeholders.
        self._opens_with_a_name = might_open_with_a_name(self._tokens)
        self._kept: list[str] = []  # The phrases that an output must hold, as it would spell them.
        self._phrases: dict[str, str] = {}  # For each placeholder, the phrase that it stands for.
        self._parser_words: dict[str, str] = {}  # For each placeholder, the word that the parser sees in its place.
        self._placeholders: dict[tuple[str, ...], str] = {}  # For the cased words of each phrase.

    @property
    def word_count(self) -> int:
        """Counts the tokens that are not punctuation."""
        words = [token for token in self._tokens if is_placeholder(token.word) or any(map(str.isalnum, token.word))]
        return len(words)

    @property
    def words(self) -> list[str]:
        """Holds the lower-cased tokens that the model reads, with any placeholders."""
        return [token.word.lower() for token in self._tokens]

    @property
    def phrases(self) -> Mapping[str, str]:
        """Holds, for each placeholder, the phrase that it stands for."""
        return self._phrases

    def protect(self, keep: Sequence[str], placeholders: bool) -> None:
        """Finds the phrases to keep. With `placeholders`, each becomes one word."""
        spans = protected(self._text, self._tokens, keep, self._opens_with_a_name)
        self._kept = [self._phrase_at(span) for span in spans]
        self._phrases = {}
        if placeholders:
            self._replace_with_placeholders(spans)

    def lost_from(self, text: str) -> list[str]:
        """Returns the kept phrases that an output lacks, or has only as part of a longer word or number."""
        return [phrase for phrase in dict.fromkeys(self._kept) if not _stands_in(text, phrase)]

    def for_parser(self, words: Sequence[str]) -> list[str]:
        """Returns the words with one word of its phrase for each placeholder.

        That word's capital tells the parser that it is a name.
        """
        return [self._parser_words.get(word, word) for word in words]

    def as_read(self, cased_words: Sequence[str]) -> list[str]:
        """Returns a rewrite of `cased_words` as a model would write it: in lower case, and with any placeholders."""
        longest_first = sorted(self._placeholders, key=len, reverse=True)
        words = []
        place = 0
        while place < len(cased_words):
            fitting = (phrase for phrase in longest_first if tuple(cased_words[place : place + len(phrase)]) == phrase)
            phrase = next(fitting, None)
            words.append(self._placeholders[phrase] if phrase else cased_words[place].lower())
            place += len(phrase) if phrase else 1
        return words

    def write(self, words: Sequence[str]) -> list[str]:
        """Returns each word as it is to be written, with any space before it."""
        if self._is_tokenized:
            return [f" {self._phrases.get(word, word.lower())}" for word in words]
        return self._restorer.write(words)

    @staticmethod
    def settle_first_words(sources: Sequence["Source"], parser: Parser) -> None:
        """Asks the parser whether a doubtful first word is a name."""
        doubtful = [source for source in sources if source._opens_with_a_name]
        cased = [source.cased_words for source in doubtful]
        parses = parser.parse(cased)
        uncased_parses = parser.parse([[first.lower(), *later] for first, *later in cased])
        for source, parse, uncased_parse in zip(doubtful, parses, uncased_parses, strict=True):
            if parse and uncased_parse:
                source._opens_with_a_name = _is_a_name(first_word(source._tokens) or 0, parse, uncased_parse)

    @functools.cached_property
    def _restorer(self) -> Restorer:
        return Restorer(self._text, self._tokens, self._opens_with_a_name)

    def _phrase_at(self, span: range) -> str:
        """Returns the text of some tokens, as an output would spell it."""
        first = self._tokens[span.start]
        last = self._tokens[span.stop - 1]
        phrase = self._text[first.start : last.end]
        return " ".join(phrase.lower().split()) if self._is_tokenized else phrase

    def _replace_with_placeholders(self, spans: Sequence[range]) -> None:
        """Makes one token of each kept phrase. Equal phrases share a placeholder."""
        placeholders = {phrase: placeholder(number) for number, phrase in enumerate(dict.fromkeys(self._kept))}
        self._phrases = {symbol: phrase for phrase, symbol in placeholders.items()}
        # From right to left, so that the spans still to come stay where they are.
        for span, phrase in zip(reversed(spans), reversed(self._kept), strict=True):
            symbol = placeholders[phrase]
            replaced = self._tokens[span.start : span.stop]
            self._tokens[span.start : span.stop] = [Token(symbol, replaced[0].start, replaced[-1].end)]
            self._placeholders[tuple(token.word for token in replaced)] = symbol
            longest = max((token.word for token in replaced), key=len)
            self._parser_words[symbol] = longest.lower() if self._is_tokenized else longest


def parses_of(sentences: Sequence[tuple[Source, Sequence[str]]], parser: Parser) -> list[Tree]:
    """Parses a source's words or an output's. The parser sees stand-ins, and the trees have the placeholders."""
    plain_sentences = [tuple(source.for_parser(words)) for source, words in sentences]
    distinct = list(dict.fromkeys(plain_sentences))
    parse_of = dict(zip(distinct, parser.parse(distinct), strict=True))
    parses = []
    for plain, (_, words) in zip(plain_sentences, sentences, strict=True):
        parse = parse_of[plain] or flat_parse(len(words))
        parses.append(parse.with_words(words))
    return parses


def _is_a_name(start: int, parse: Tree, uncased_parse: Tree) -> bool:
    """Decides on a sentence's first word. The parser alone takes most rare words with a capital for names."""
    first, *later = parse.tokens()[start:]
    if first in later:
        return True
    if not parse.leaves()[start].label.startswith("NNP"):
        return False
    if not is_ordinary_word(first):
        return True
    # "New York is big" opens with a name, and "Put Tom on the list" with a verb.
    is_before_a_capital = bool(later) and later[0][0].isupper() and later[0] != "I"
    return is_before_a_capital and not uncased_parse.leaves()[start].label.startswith("VB")


def _stands_in(text: str, phrase: str) -> bool:
    """Returns whether the text has the phrase, other than as part of a longer word or number."""
    pattern = re.escape(phrase)
    if phrase[0].isalnum():
        pattern = rf"(?<![^\W_]){pattern}"
    if phrase[-1].isalnum():
        pattern = rf"{pattern}(?![^\W_])"
    # "5" is not in "1.5" or "$5", nor in "5,000" or "5%".
    if phrase[0].isdigit():
        pattern = rf"(?<!\d[.,:])(?<![$£€]){pattern}"
    if phrase[-1].isdigit():
        pattern = rf"{pattern}(?![.,:]\d|%)"
    return re.search(pattern, text) is not None


def _with_a_final_abbreviation(tokens: list[Token]) -> list[Token]:
    """The dot that ends "in the U.S." belongs to the word as well as to the sentence."""
    if len(tokens) < 2:
        return tokens
    *earlier, last, stop = tokens
    if stop.word != "." or last.end != stop.start:
        return tokens
    if last.word.lower() in FINAL_ABBREVIATIONS or DOTTED.fullmatch(last.word):
        return [*earlier, Token(f"{last.word}.", last.start, last.end + 1), stop]
    return tokens

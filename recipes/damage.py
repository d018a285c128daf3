"""Spoils a right paraphrase in one small way, so that a small judge is shown faults of every kind."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lemminflect import getInflection, getLemma
from slips import slips

from sgcp_jax.models.judge import meaning
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.phrases import Words, is_verb, nodes, text
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.detokenize import detokenize
from sgcp_jax.text.tokens import gist, tokenize

# For each kind of fault, the tags that it concerns and groups of words of which none can stand in for another.
_UNLIKE = {
    "question word": (("WRB", "WP", "WP$"), ["what who where when why how whose"]),
    "person": (("PRP",), ["i you he she we they", "me you him her us them"]),
    "possessive": (("PRP$",), ["my your his her our their"]),
    "modal": (("MD",), ["can must will might", "could should will", "may must", "would must"]),
    "particle": (("RP", "RB"), ["up down off out on back away"]),
    "preposition": (("IN", "TO"), ["to from with", "for by against", "before after", "in near under", "with without"]),
    "conjunction": (("IN", "WRB", "CC"), ["if unless because although", "when before until because", "and or"]),
    "quantifier": (("DT", "JJS", "JJR", "RB"), ["all some no most", "more less", "always never often", "many much"]),
}
_MODALS = ("can", "must", "might", "should")
_OTHER_TENSE = {"is": "was", "are": "were", "am": "was", "was": "is", "were": "are", "did": "will", "will": "did"}
_OTHER_TENSE |= {"do": "did", "does": "did"}
_NEEDED = ("the", "a", "an", "to", "of", "by", "is", "are", "was", "were", "be", "been", "do", "does", "did", "'s")
_SLIGHT = ("please", "really", "just", "very", "actually", "also", "then", "so", "exactly", "ever", "yet")


class Damaged(NamedTuple):
    """A spoilt sentence, with its labels: "1", "0", or empty where that is not known."""

    text: str
    same_meaning: str
    grammatical: str


class _Span(NamedTuple):
    node: Tree
    start: int
    end: int


class Damager:
    """Draws faults. A word that it puts in comes from `parses`."""

    def __init__(self, parses: Iterable[Tree], rng: random.Random) -> None:
        self._rng = rng
        self._words_by_tag = defaultdict(list)
        for parse in parses:
            for leaf in parse.leaves()[1:]:
                self._words_by_tag[leaf.label].append(leaf.words[0])
        self._of_meaning = [
            *(self._exchange_of(*unlike) for unlike in _UNLIKE.values()),
            *(self._other_word, self._other_tense, self._added_modal, self._other_polarity, self._dropped_phrase),
            *(self._dropped_phrase, self._dropped_word, self._swapped_nouns, self._swapped_nouns, self._moved_phrase),
            self._added_word,
        ]
        self._of_grammar = [
            self._wrong_verb,
            self._wrong_verb,
            self._wrong_case,
            self._gap,
            self._repeat,
            self._disorder,
        ]

    def damaged(self, parse: Tree) -> Damaged | None:
        """Returns the sentence with one fault of a random kind, or None if it allows none."""
        kinds = self._of_meaning + self._of_grammar
        for kind in self._rng.sample(kinds, len(kinds)):
            versions = [words for words in kind(parse) if words and gist(" ".join(words)) != gist(text(parse))]
            if versions:
                sentence = _written(self._rng.choice(versions), parse)
                return Damaged(sentence, "0", "") if kind in self._of_meaning else Damaged(sentence, "", "0")
        return None

    def _exchange_of(self, tags: tuple[str, ...], groups: list[str]) -> Callable[[Tree], Iterator[Words]]:
        def exchange(parse: Tree) -> Iterator[Words]:
            for span in _spans(parse):
                word = text(span.node)
                for group in map(str.split, groups):
                    if span.node.label in tags and word in group:
                        yield _with(parse, span, [self._rng.choice([other for other in group if other != word])])

        return exchange

    def _other_word(self, parse: Tree) -> Iterator[Words]:
        for span in _spans(parse):
            if span.node.label.startswith(("NN", "JJ", "VB", "CD")) and meaning.is_content(text(span.node)):
                yield _with(parse, span, [self._rng.choice(self._words_by_tag[span.node.label] or ["one"])])

    def _added_word(self, parse: Tree) -> Iterator[Words]:
        for span in _spans(parse):
            if span.node.label in ("NN", "NNS") and span.start:
                yield _with(parse, span, [self._rng.choice(self._words_by_tag["JJ"]), *span.node.words])

    def _other_tense(self, parse: Tree) -> Iterator[Words]:
        verb = next((span for span in _spans(parse) if is_verb(span.node)), None)
        if verb is None:
            return
        word = text(verb.node)
        if word in _OTHER_TENSE:
            yield _with(parse, verb, [_OTHER_TENSE[word]])
        elif verb.node.label in ("VBZ", "VBP") and word.isalpha():
            yield _with(parse, verb, list(getInflection(getLemma(word, "VERB")[0], "VBD")[:1]))
        elif verb.node.label == "VBD" and word.isalpha():
            yield _with(parse, verb, ["will", getLemma(word, "VERB")[0]])

    def _added_modal(self, parse: Tree) -> Iterator[Words]:
        verb = next((span for span in _spans(parse) if is_verb(span.node)), None)
        modal = self._rng.choice(_MODALS)
        if verb is None or not text(verb.node).isalpha():
            return
        if verb.node.label == "MD" and parse.tokens()[-1] == "?" and "you" not in parse.tokens():
            yield _with(parse, verb, ["did"])
        elif verb.node.label in ("VBZ", "VBP", "VBD") and parse.tokens()[-1] != "?":
            yield _with(parse, verb, [modal, getLemma(text(verb.node), "VERB")[0]])

    def _other_polarity(self, parse: Tree) -> Iterator[Words]:
        for span in _spans(parse):
            if span.node.label == "RB" and text(span.node) in ("not", "never"):
                yield _with(parse, span, [])
            elif span.node.label == "MD" or (is_verb(span.node) and text(span.node) in _OTHER_TENSE):
                yield _with(parse, span, [*span.node.words, "not"])

    def _dropped_phrase(self, parse: Tree) -> Iterator[Words]:
        for span in _spans(parse):
            is_needed = any(meaning.is_content(word.lower()) and word not in _SLIGHT for word in span.node.tokens())
            is_final_noun = span.node.label == "NP" and span.end >= len(parse.tokens()) - 1
            if (span.node.label in ("PP", "ADVP", "SBAR") or is_final_noun) and is_needed and span.start:
                yield _with(parse, span, [])

    def _dropped_word(self, parse: Tree) -> Iterator[Words]:
        for span in _spans(parse):
            if span.node.label in ("JJ", "NN", "NNP", "CD", "RP") and span.start:
                yield _with(parse, span, [])
            elif span.node.label == "PRP$":
                yield _with(parse, span, ["the"])

    def _swapped_nouns(self, parse: Tree) -> Iterator[Words]:
        words = _uncapitalised(parse)
        plain = [span for span in _spans(parse) if span.node.label == "NP" and span.node.height == 1]
        for first, second in itertools.pairwise(plain):
            between = words[first.end : second.start]
            if between and not {"and", "or", ",", "is", "are", "was", "with"}.issuperset(between):
                first_words = nouns.in_object_case(first.node.with_words(words[first.start : first.end])).tokens()
                second_words = nouns.in_subject_case(second.node).tokens()
                yield [*words[: first.start], *second_words, *between, *first_words, *words[second.end :]]

    def _moved_phrase(self, parse: Tree) -> Iterator[Words]:
        """Hangs a phrase that says which one on another noun."""
        words = list(parse.tokens())
        spans = list(_spans(parse))
        subject = next((span for span in spans if span.node.label == "NP" and span.start == 0), None)
        for phrase in spans:
            if subject and phrase.node.label == "PP" and phrase.start > subject.end + 1 and words[phrase.start] != "by":
                moved = words[phrase.start : phrase.end]
                yield [*words[: subject.end], *moved, *words[subject.end : phrase.start], *words[phrase.end :]]

    def _wrong_verb(self, parse: Tree) -> Iterator[Words]:
        return (list(tokenize(sentence)) for sentence in slips(detokenize(parse.tokens()), parse))

    def _wrong_case(self, parse: Tree) -> Iterator[Words]:
        other_case = nouns.OBJECT_CASE | nouns.SUBJECT_CASE
        for span in _spans(parse):
            if span.node.label == "PRP" and text(span.node) in other_case:
                yield _with(parse, span, [other_case[text(span.node)]])

    def _gap(self, parse: Tree) -> Iterator[Words]:
        for span in _spans(parse):
            if not span.node.children and text(span.node) in _NEEDED and (span.start or text(span.node) != "the"):
                yield _with(parse, span, [])

    def _repeat(self, parse: Tree) -> Iterator[Words]:
        words = list(parse.tokens())
        for span in _spans(parse):
            if span.end - span.start <= 3 and span.start and span.node.label[0].isalpha():
                place = self._rng.randrange(span.end, len(words) + 1)
                place = min(place, len(words) - 1) if not words[-1].isalnum() else place
                yield [*words[:place], *span.node.tokens(), *words[place:]]

    def _disorder(self, parse: Tree) -> Iterator[Words]:
        """Exchanges a head with what follows it."""
        words = _uncapitalised(parse)
        for span in _spans(parse):
            parts = span.node.children
            if (
                span.node.label in ("VP", "PP", "SBARQ", "SBAR")
                and len(parts) > 1
                and parts[1].label not in ("PP", "ADVP")
            ):
                middle = span.start + len(parts[0].tokens())
                end = middle + len(parts[1].tokens())
                yield [*words[: span.start], *words[middle:end], *words[span.start : middle], *words[end:]]


def _spans(parse: Tree) -> Iterator[_Span]:
    starts = {id(leaf): place for place, leaf in enumerate(parse.leaves())}
    for node in nodes(*parse.children):
        leaves = node.leaves()
        yield _Span(node, starts[id(leaves[0])], starts[id(leaves[0])] + len(leaves))


def _with(parse: Tree, span: _Span, new_words: Words) -> Words:
    words = parse.tokens()
    return [*words[: span.start], *new_words, *words[span.end :]]


def _uncapitalised(parse: Tree) -> Words:
    first, *later = parse.leaves()
    word = first.words[0] if first.label.startswith("NNP") else text(first)
    return [word, *(leaf.words[0] for leaf in later)]


def _written(words: Words, parse: Tree) -> str:
    sentence = detokenize(words)
    return sentence[0].upper() + sentence[1:] if parse.tokens()[0][0].isupper() else sentence

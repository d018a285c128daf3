"""Moves a phrase of time, place or circumstance to the other end of its clause."""

import dataclasses
import re
from collections.abc import Sequence

from sgcp_jax.models.rewrites import lexicon
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.models.rewrites.subordinate import fronted
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    first_words,
    has_clause,
    labels,
    lowered,
    preposition_object,
    text,
    without_commas,
    word_set,
)
from sgcp_jax.syntax.tree import Tree

_OF_PLACE = word_set(
    "in at on behind near under beside outside inside across along throughout beneath above below over"
)
_OF_CIRCUMSTANCE = re.compile(r"(?:despite|because of|due to|thanks to|according to|in spite of|instead of|without) ")
# With these, a time says for when and not when: "book a table at eight".
_ARRANGING = word_set(
    """book reserve schedule set arrange plan make get find show tell give check play need want like remind add put
    cancel remove delete look search see move change postpone"""
)
_STRAINED_AT_THE_START = word_set("until till by without")
_SENTENCE_ADVERBS = word_set("unfortunately fortunately luckily sadly apparently hopefully actually usually sometimes")
_NO_PHRASE = "it ends in no phrase of time or place that could move"


def phrase_first(sentence: Sentence) -> Words:
    """Turns "The bakery opens at six." into "At six, the bakery opens."."""
    clause = sentence.clause()
    if any(part.label in ("PP", "SBAR", "NP") for part in clause.opening):
        raise NotApplicableError("it opens with a phrase already")
    parts = [piece for part in without_commas(clause.rest) for piece in _with_place_apart(part)]
    if not parts or has_clause(*parts[:-1]) or not _may_move(parts[-1], clause, is_alone=len(parts) == 1):
        raise NotApplicableError(_NO_PHRASE)
    phrase = parts[-1]
    is_measured = first_word(phrase) in ("before", "after") and len(parts) > 1 and times.is_period(parts[-2])
    if is_measured or text(phrase) == "at a time":  # "An hour before dawn" and "one at a time" are each one phrase.
        raise NotApplicableError(_NO_PHRASE)
    main = first_words(sentence.body, len(sentence.body.tokens()) - len(phrase.tokens()))
    return sentence.ended(fronted(phrase, main))


def time_first(sentence: Sentence) -> Words:
    """Is `phrase_first` for a time or a circumstance, which unlike a place is seldom strained there."""
    clause = sentence.clause()
    if not clause.rest or not (times.says_when(clause.rest[-1]) or _OF_CIRCUMSTANCE.match(text(clause.rest[-1]))):
        raise NotApplicableError(_NO_PHRASE)
    if first_word(clause.rest[-1]) in _STRAINED_AT_THE_START:
        raise NotApplicableError("its phrase would be strained at the start")
    is_about_an_event = clause.mood == "command" and clause.verb.lemma in _ARRANGING
    if (
        is_about_an_event
        or clause.mood == "question"
        or clause.opening
        or clause.verb.lemma in ("need", "want", "like")
    ):
        raise NotApplicableError("the time may be that of what is asked for")
    return phrase_first(sentence)


def phrase_last(sentence: Sentence) -> Words:
    """Turns "In June, we moved." into "We moved in June."."""
    clause = sentence.clause()
    opening = without_commas(clause.opening)
    if len(opening) != 1 or has_clause(*clause.rest) or "," in lowered(clause.rest):
        raise NotApplicableError("it opens with no phrase that could move")
    [phrase] = opening
    is_place = phrase.label == "PP" and first_word(phrase) in _OF_PLACE and len(phrase.tokens()) > 2
    if not (times.says_when(phrase) or is_place or _OF_CIRCUMSTANCE.match(text(phrase))):
        raise NotApplicableError("it opens with no phrase that could move")
    return sentence.ended(dataclasses.replace(clause, opening=(), rest=(*clause.rest, phrase)).words())


def adverb_first(sentence: Sentence) -> Words:
    """Turns "We usually walk." into "Usually, we walk."."""
    clause = sentence.clause()
    adverbs = (*clause.early_adverbs, *clause.adverbs)
    is_under_negation = bool(clause.negation and clause.adverbs)
    if clause.mood != "statement" or clause.opening or len(adverbs) != 1 or is_under_negation:
        raise NotApplicableError("it has no adverb that could move")
    if text(adverbs[0]) not in _SENTENCE_ADVERBS and not times.says_when(adverbs[0]):
        raise NotApplicableError("it has no adverb that could move")
    return sentence.ended(adverbs[0], ",", dataclasses.replace(clause, early_adverbs=(), adverbs=()).words())


def _with_place_apart(part: Tree) -> Sequence[Tree]:
    """Takes a phrase off an object that it can hardly describe, as in "grows tomatoes behind the garage"."""
    if part.label != "NP" or labels(part.children) != ["NP", "PP"] or first_word(part) == "the":
        return [part]
    return part.children if first_word(part.children[1]) in _OF_PLACE else [part]


def _may_move(phrase: Tree, clause: Clause, is_alone: bool) -> bool:
    verb = clause.verb.lemma
    if f"{verb} {first_word(phrase)}" in lexicon.PREPOSITIONAL or (is_alone and verb in ("be", "last", "take", "do")):
        return False
    is_record = any(text(leaf) == "first" or leaf.label == "JJS" for part in clause.rest[:-1] for leaf in part.leaves())
    if is_record and first_word(phrase) in ("in", "since"):  # "Its first win in ten years".
        return False
    if times.says_when(phrase) or _OF_CIRCUMSTANCE.match(text(phrase)):
        return not (verb == "name" and first_word(phrase) == "after")
    noun_phrase = preposition_object(phrase)
    if noun_phrase is None or nouns.is_pronoun(noun_phrase):
        return False
    if first_word(phrase) == "for":
        return times.is_time(noun_phrase) and verb not in _ARRANGING
    return first_word(phrase) in _OF_PLACE and verb not in lexicon.NEEDING_A_PLACE

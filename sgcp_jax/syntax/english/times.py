"""Recognises phrases of time, which a parser often hangs on the noun before them."""

import re

from sgcp_jax.syntax.english.nouns import core, head_word, singular
from sgcp_jax.syntax.english.phrases import (
    first_word,
    first_words,
    has_clause,
    labels,
    last_word,
    lowered,
    preposition_object,
    right_edge,
    text,
    word_set,
)
from sgcp_jax.syntax.tree import Tree

_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april may june july august september october november december"
_PERIODS = """second minute hour day week fortnight month year decade century morning afternoon evening night weekend
    weekday season term semester quarter spring summer autumn fall winter time"""
_DATES = word_set(f"{_DAYS} {_MONTHS}")
_UNITS = word_set(_PERIODS)
_MOMENTS = word_set(
    """today tomorrow yesterday tonight noon midday midnight dawn dusk sunrise sunset daybreak nightfall lunchtime
    bedtime o'clock am pm a.m. p.m. a.m p.m christmas easter half-time moment deadline then now meantime future past"""
)
_ADVERBS = word_set(
    """today tomorrow yesterday tonight now later recently sometimes usually eventually finally suddenly currently
    soon afterwards nowadays lately occasionally normally overnight earlier meanwhile"""
)
_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_YEAR = re.compile(r"(?:the )?(?:early |late |mid-)?(?:1\d|20)\d\ds?(?: bc| ad)?|\d+ (?:bc|ad)")
_CLOCK = re.compile(
    rf"(?:half past )?(?:{_HOURS}|\d\d?(?:[:.]\d\d)?(?:am|pm)?)(?: thirty| sharp)?|the \d\d?(?:st|nd|rd|th)"
)
_PREPOSITIONS = word_set("in on at by until till since within throughout around over towards")
_ALWAYS_OF_TIME = word_set("during before after until till")
_UNIT = "|".join(f"{_PERIODS} {_DAYS} {_MONTHS}".split())
_BARE_TIME = re.compile(
    r"(?<!\S)(?:(?:early|late|earlier|later) )?"
    rf"(?:(?:yesterday|tomorrow)(?: (?:{_UNIT}))?|today|tonight|(?:last|next|this|every|each)(?: (?:{_UNIT}))+)$"
)
# After one of these, a time may say which one is meant: "cancel the meeting on Monday".
_EVENTS = word_set(
    """meeting appointment reservation booking flight party match game concert class lesson lecture exam test event
    wedding show trip table alarm reminder call session interview deadline payment transaction charge weather forecast
    train bus ticket visit"""
)


def is_time(phrase: Tree) -> bool:
    """Tells whether a noun phrase names a moment or a period."""
    words = lowered(core(phrase))
    noun = head_word(phrase)
    is_date = any(word in _DATES for word in words) and all(word in _DATES or not word.isalpha() for word in words)
    if is_date or _YEAR.fullmatch(" ".join(words)) or words[-1] == "ago" or last_word(phrase) == "ago":
        return True
    if noun in ("end", "start", "beginning", "middle") and len(phrase.children) == 2:
        whole = preposition_object(phrase.children[1])
        return whole is not None and is_time(whole)
    return noun in _MOMENTS or singular(noun) in _UNITS | _DATES or noun.removesuffix("s") in _DATES


def says_when(phrase: Tree) -> bool:
    """Tells whether a phrase, standing by itself in a clause, says when.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> says_when(read_tree("(PP (IN around) (NP (CD 1600)))").children[0])
    True
    """
    if last_word(phrase) == "ago" and not has_clause(phrase):
        return first_word(phrase) not in ("from", "of", "the")
    if phrase.label in ("NP", "ADVP") and _BARE_TIME.fullmatch(text(phrase)):
        return True
    if phrase.label == "ADVP":
        return text(phrase) in _ADVERBS or (last_word(phrase) in ("later", "earlier") and len(phrase.tokens()) > 2)
    noun_phrase = preposition_object(phrase)
    if noun_phrase is None:
        return False
    preposition = last_word(phrase.children[-2])
    if preposition in _ALWAYS_OF_TIME or (preposition == "for" and _is_duration(noun_phrase)):
        return True
    if text(noun_phrase) in ("breakfast", "lunch", "dinner"):
        return preposition in ("since", "by", "at")
    is_clock_time = preposition in ("at", "by", "around", "on") and bool(_CLOCK.fullmatch(text(noun_phrase)))
    return preposition in _PREPOSITIONS and (is_clock_time or is_time(noun_phrase))


def is_period(phrase: Tree) -> bool:
    """Tells whether a phrase ends in a unit of time, as "an hour" does."""
    return singular(last_word(phrase)) in _UNITS


def _is_duration(phrase: Tree) -> bool:
    noun = head_word(phrase)
    return singular(noun) in _UNITS and singular(noun) != noun and first_word(phrase) != "the"


def with_time_apart(phrase: Tree) -> list[Tree]:
    """Returns a noun phrase or a prepositional one, followed by any phrases of time that were taken off its end."""
    if phrase.label == "PP" and phrase.children[0].label == "PP" and "CC" not in labels(phrase.children):
        return list(phrase.children)
    if phrase.label == "PP" and labels(phrase.children)[1:] == ["NP", "ADVP"]:
        return [phrase._replace(children=phrase.children[:2]), phrase.children[2]]
    noun_phrase = preposition_object(phrase) or phrase
    if noun_phrase.label != "NP" or has_clause(phrase) or (is_time(noun_phrase) and says_when(phrase)):
        return [phrase]
    tail = _final_time(phrase)
    if tail is None:
        return [phrase]
    rest = first_words(phrase, len(phrase.tokens()) - len(tail.tokens()))
    last = rest.leaves()[-1]
    follows_a_noun = last.label.startswith(("NN", "PRP", "CD")) and last.label != "PRP$"
    if not follows_a_noun or (tail.label == "PP" and singular(text(last)) in _EVENTS):
        return [phrase]
    return [*with_time_apart(rest), tail]


def _final_time(phrase: Tree) -> Tree | None:
    _whole, *inner = right_edge(phrase)
    for node in inner:
        if node.label in ("PP", "ADVP") and (says_when(node) or text(node) in ("yet", "again")):
            return node
    bare = _BARE_TIME.search(text(phrase))
    if bare is None or bare.start() == 0:
        return None
    return Tree("NP", tuple(phrase.leaves()[-len(bare.group().split()) :]))

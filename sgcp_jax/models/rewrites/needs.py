"""Says in another kind of sentence that the speaker wants a thing."""

import re

from sgcp_jax.models.rewrites.openings import POLITELY, WANTING
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import Words, first_word, first_words, last_word, lowered, word_set, words_of
from sgcp_jax.syntax.english.verbs import Form, read_verb, spelt
from sgcp_jax.syntax.tree import Tree

_FINDING = re.compile(rf"{POLITELY}(?:(?:help me )?find(?: me)?(?! out)|(?:search|look) for)")
_SHOWING = re.compile(rf"{POLITELY}(?:show me|show(?= the | my )|display|pull up)")
_HANDING = re.compile(rf"(?:please )?(?:give|get) me|{WANTING}")
_HELPING = re.compile(rf"{POLITELY}help me(?: to)?")
# What names no task, and what may be the first half of a verb, as in "jump start".
_NO_TASK = word_set("be have out please up with cross deep double fact jump spell test")
_SECOND_THOUGHTS = word_set(", and but so because how what")


def search(sentence: Sentence) -> Words:
    """Turns "Find me a plumber." into "I'm looking for a plumber."."""
    return words_of("I", "'m", "looking", "for", _thing_after(_FINDING, sentence), "." if sentence.stop else None)


def viewing(sentence: Sentence) -> Words:
    """Turns "Show me the menu." into "Can I see the menu?"."""
    thing = _thing_after(_SHOWING, sentence)
    if "to" in lowered(thing):
        raise NotApplicableError("it may be for another to see")
    return words_of("can", "I", "see", thing, sentence.closing, "?")


def having(sentence: Sentence) -> Words:
    """Turns "I need a new card." into "Can I get a new card?"."""
    thing = _thing_after(_HANDING, sentence)
    is_for_a_deed = any(part.label == "S" for part in thing) or "to be" in " ".join(lowered(thing))
    if is_for_a_deed or last_word(thing[-1]) in ("badly", "too", "desperately"):
        raise NotApplicableError("it asks for no thing")
    return words_of("can", "I", "get", thing, sentence.closing, "?")


def help_needed(sentence: Sentence) -> Words:
    """Turns "Can you help me pay the fee?" into "I need help paying the fee."."""
    first, *rest = words_of(sentence.phrases_after(_HELPING))
    verb = read_verb(first, [Form.BASE])
    # After "and" there may be a second verb, which would need the same form.
    if verb is None or first in _NO_TASK or not {",", "and", "but", "or", "then"}.isdisjoint(rest):
        raise NotApplicableError("it asks for help with no single task")
    task = spelt(verb.as_form(Form.GERUND), nouns.Agreement.SINGULAR)
    return words_of("I", "need", "help", task, rest, sentence.closing, "." if sentence.stop else None)


def _thing_after(opening: re.Pattern[str], sentence: Sentence) -> list[Tree]:
    """Returns the noun phrase after an opening, with the phrases that follow it."""
    thing, *later = sentence.phrases_after(opening)
    goes_on = any(part.label == "VP" or first_word(part) in _SECOND_THOUGHTS for part in later)
    has_question = any(mark in " ".join(lowered(thing, later)) for mark in (", how ", ", wh", ", can "))
    if thing.label != "NP" or nouns.is_pronoun(thing) or goes_on or has_question:
        raise NotApplicableError("it asks for no thing")
    if lowered(thing, later)[-2:] == ["for", "me"]:
        return [first_words(Tree("NP", (thing, *later)), len(lowered(thing, later)) - 2)]
    return [thing, *later]

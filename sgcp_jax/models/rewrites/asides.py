"""Makes a sentence of its own from an aside about a noun: "Tom, who is ill," or "Titan, a moon of Saturn,"."""

import dataclasses

from sgcp_jax.models.rewrites.pronouns import mentioned_again
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    first_words,
    has_clause,
    is_verb,
    labels,
    leaf,
    lowered,
    right_edge,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import Form, Verb, spelt
from sgcp_jax.syntax.tree import Tree

# After "which", these usually speak of the whole clause before it.
_OF_A_FACT = word_set(
    """mean make surprise cause annoy upset delay please worry force lead allow help explain shock save leave
    disappoint delight amuse anger give let reduce"""
)
_POSSESSIVES = {"he": "his", "she": "her", "it": "its", "they": "their", "we": "our"}
_BEFORE_A_DESCRIPTION = word_set("a an the my our your his her their its one")


def aside_apart(body: Tree) -> list[Words]:
    """Returns the two sentences, or nothing if neither the subject nor the last noun has an aside."""
    return _subject_aside(body) or _final_aside(body)


def _subject_aside(body: Tree) -> list[Words]:
    place = next((place for place, part in enumerate(body.children) if "," in labels(part.children)), None)
    if place is None or body.children[place].label != "NP" or "VP" not in labels(body.children[place:]):
        return []
    parts = body.children[place].children
    if labels(parts) not in (["NP", ",", "SBAR", ","], ["NP", ",", "NP", ","]):
        return []
    noun_phrase, _, aside, _ = parts
    opening = body.children[:place]
    predicate = body.children[place + 1 :]
    if aside.label == "SBAR":
        return [words_of(opening, noun_phrase, predicate), _relative_as_sentence(aside, noun_phrase)]

    if first_word(aside) not in _BEFORE_A_DESCRIPTION and not nouns.is_name(aside):
        return []
    if nouns.is_name(aside) and nouns.is_name(noun_phrase):
        return []  # "Paris, Texas,".
    is_past = body.children[-1].leaves()[0].label == "VBD" and not _is_lasting(aside)
    be = spelt(Verb("be", Form.PAST if is_past else Form.PRESENT), nouns.agreement(noun_phrase))
    name = aside if nouns.is_name(aside) else noun_phrase
    gender = nouns.gendered_pronoun(noun_phrase) or nouns.gendered_pronoun(aside)
    again = [gender] if gender and nouns.agreement(name) == Agreement.SINGULAR else mentioned_again(name)
    return [words_of(noun_phrase, be, aside), words_of(opening, again, predicate)]


def _is_lasting(description: Tree) -> bool:
    """Tells whether a description is likely to hold still, as "my neighbour" is, in a sentence about the past."""
    return first_word(description) in ("my", "our", "your") or not nouns.is_person(description)


def _final_aside(body: Tree) -> list[Words]:
    words = lowered(body)
    _whole, *edge = right_edge(body)
    for aside in edge:
        start = len(words) - len(aside.tokens())
        if aside.label == "SBAR" and start > 2 and words[start - 1] == "," and first_word(aside).startswith("wh"):
            main = first_words(body, start - 1)
            if not any(map(is_verb, main.leaves())):
                break
            if first_word(aside) == "where" and labels(aside.children) == ["WHADVP", "S"]:
                return [words_of(main), words_of(aside.children[1], "there")]
            noun_phrase = _antecedent(main, aside)
            if noun_phrase is not None and first_word(aside) in ("who", "whom", "which", "whose"):
                return [words_of(main), _relative_as_sentence(aside, noun_phrase)]
    return []


def _antecedent(main: Tree, aside: Tree) -> Tree | None:
    """Returns the noun phrase at the end of a clause that a relative clause is about, or "this" for all of it."""
    phrases = [node for node in right_edge(main) if node.label == "NP" and not times.is_time(node)]
    if first_word(aside) != "which":
        people = [phrase for phrase in phrases if nouns.is_person(phrase)]
        return next(reversed(people or phrases), None)
    clause = read_clause(Tree("S", (Tree("NP", (leaf("DT", "this"),)), *aside.children[-1].children[-1:])))
    if not phrases or (clause.verb.lemma in _OF_A_FACT and not clause.is_passive):
        return Tree("NP", (leaf("DT", "this"),))
    shows_plural = clause.agreement == Agreement.PLURAL and "NP" not in labels(aside.children[-1].children)
    plural = [phrase for phrase in phrases if nouns.agreement(phrase) == Agreement.PLURAL]
    return plural[-1] if shows_plural and plural else phrases[-1]


def _relative_as_sentence(relative: Tree, noun_phrase: Tree) -> Words:
    """Returns "it opened in 1962" for "which opened in 1962", and "we bought it" for "which we bought"."""
    if labels(relative.children) != ["WHNP", "S"] or first_word(relative) not in ("who", "whom", "which", "whose"):
        raise NotApplicableError("its aside cannot stand alone")
    asked, inner = relative.children
    again = ["this"] if lowered(noun_phrase) == ["this"] else mentioned_again(noun_phrase)
    is_thing = first_word(relative) == "which" and nouns.agreement(noun_phrase) == Agreement.SINGULAR
    if is_thing and again != ["this"]:
        again = ["it"]
    elif again == ["it"] and first_word(relative) in ("who", "whom"):
        again = words_of("the", nouns.head(noun_phrase))
    if first_word(relative) == "whose":
        again = words_of(_POSSESSIVES.get(again[0]) or [*again, "'s"], list(asked.tokens()[1:]))
    if "NP" not in labels(inner.children):
        return words_of(again, inner)

    clause = read_clause(inner)
    if has_clause(*clause.rest):
        raise NotApplicableError("its aside cannot stand alone")
    patient = Tree("NP", tuple(leaf("NN", nouns.OBJECT_CASE.get(word, word)) for word in again))
    stranded = [place for place, part in enumerate(clause.rest) if part.label == "PP" and len(part.tokens()) == 1]
    place = stranded[0] + 1 if stranded else 0
    return dataclasses.replace(clause, rest=(*clause.rest[:place], patient, *clause.rest[place:])).words()

"""Joins two clauses in another way: by another conjunction, or with the speaker at the other end."""

from sgcp_jax.models.rewrites.pronouns import with_noun_first
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.models.rewrites.splitting import linked_clauses
from sgcp_jax.models.rewrites.subordinate import conjunction, main_and_final_clause, opening_clause_and_main
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import (
    Words,
    first_word,
    has_clause,
    labels,
    lowered,
    text,
    without_commas,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import Form, read_verb, spelt
from sgcp_jax.syntax.tree import Tree

_SUBORDINATING = {"so": "because", "but": "although"}
_COORDINATING = {"because": "so", "although": "but", "though": "but"}
_PRONOUNS_OF_OTHERS = word_set("he him his she her it its they them their")
# What one may still be doing during the next deed.
_LASTING = word_set(
    """be have do wear try spend make sit stand lie rest stay live take bear write tell feel look smile hold keep use
    own like love know want need work run teach"""
)
_OF_SAYING = word_set("said says reported announced explained think believe guess")


def subordinated(sentence: Sentence) -> Words:
    """Turns "It was late, so we left." into "Because it was late, we left."."""
    first, link, second = linked_clauses(sentence.body) or (None, "", None)
    if first is None or second is None or link not in _SUBORDINATING or sentence.stop == "?":
        raise NotApplicableError("it joins no clauses by 'so' or 'but'")
    is_purpose = (
        link == "so"
        and not {"can", "could", "ca", "wo"}.isdisjoint(lowered(second))
        and "," not in lowered(sentence.body)
    )
    clause = read_clause(first)
    if clause.mood != "statement" or clause.opening or is_purpose or "sorry" in lowered(first):
        raise NotApplicableError("its first half cannot be subordinate")
    return sentence.ended(_SUBORDINATING[link], first, ",", second)


def coordinated(sentence: Sentence) -> Words:
    """Turns "Although it was late, we stayed." into "It was late, but we stayed."."""
    if conjunction(sentence.body.children[0]):
        clause, main = opening_clause_and_main(sentence)
        main_words = words_of(main)
        clause_words = words_of(clause)
    else:
        main, clause = main_and_final_clause(sentence)
        reading = read_clause(main)
        has_later_pronoun = not _PRONOUNS_OF_OTHERS.isdisjoint(lowered(clause)[2:])
        is_hedged = reading.verbs[0].form == Form.MODAL or main.leaves()[-1].label == "RB"
        if first_word(clause) != "because" or reading.negation or reading.opening or is_hedged or has_later_pronoun:
            raise NotApplicableError("its main clause must stay first")
        clause_words, main_words = with_noun_first(main, clause)
    if first_word(clause) not in _COORDINATING or sentence.stop == "?":
        raise NotApplicableError("it has no clause with 'because' or 'although'")
    return sentence.ended(clause_words[1:], ",", _COORDINATING[first_word(clause)], main_words)


def one_after_another(sentence: Sentence) -> Words:
    """Turns "She locked the door and left." into "After locking the door, she left."."""
    parts = sentence.body.children
    actions = without_commas(parts[-1].children) if labels(parts) == ["NP", "VP"] else []
    if labels(actions) != ["VP", "CC", "VP"] or text(actions[1]) != "and" or sentence.stop == "?":
        raise NotApplicableError("it tells of no two deeds")
    first, _and, second = actions
    verb = read_verb(first_word(first), [Form.PAST])
    is_short = len(first.tokens()) > 1 and not has_clause(*first.children)
    if verb is None or verb.lemma in _LASTING or not is_short or second.leaves()[0].label != "VBD":
        raise NotApplicableError("its first deed may not be over before the second")
    gerund = spelt(verb.as_form(Form.GERUND), Agreement.SINGULAR)
    return sentence.ended("after", gerund, list(first.tokens()[1:]), ",", parts[0], second)


def speaker_moved(sentence: Sentence) -> Words:
    """Turns "It works, she said." into "She said that it works.", and the other way round."""
    parts = sentence.body.children
    if labels(parts) == ["S", ",", "NP", "VP"] and text(parts[3]) in _OF_SAYING and "``" not in lowered(parts):
        statement, _comma, speaker, verb = parts
        return sentence.ended(speaker, verb, "that", statement)
    if labels(parts) == ["NP", "VP"] and labels(parts[1].children)[1:] == ["SBAR"] and sentence.stop != "?":
        speaker, predicate = parts
        verb, report = predicate.children
        statement = report.children[-1]
        is_plain = text(report.children[:-1]) in ("", "that") and labels(statement.children) == ["NP", "VP"]
        if (
            is_plain
            and "," not in lowered(statement)
            and text(verb) in _OF_SAYING
            and not _needs_speaker_first(speaker, statement)
        ):
            return sentence.ended(statement, ",", speaker, verb)
    raise NotApplicableError("it reports nobody's words")


def _needs_speaker_first(speaker: Tree, statement: Tree) -> bool:
    has_pronoun = not _PRONOUNS_OF_OTHERS.isdisjoint(lowered(statement))
    return first_word(speaker) in ("no", "nobody", "few") or (has_pronoun and text(speaker) not in ("i", "we"))

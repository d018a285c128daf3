"""Reads a `Clause` from a parse, and mends the parser's usual mistakes on the way."""

import dataclasses
import re
from collections import deque
from collections.abc import Iterator, Sequence

from sgcp_jax.syntax.english import nouns, particles, times
from sgcp_jax.syntax.english.clause import Clause, Mood, NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import (
    first_word,
    first_words,
    is_verb,
    labels,
    last_words,
    lowered,
    text,
    word_set,
    words_of,
)
from sgcp_jax.syntax.english.verbs import BE, IN_FULL, MODALS, Form, Verb, agreement_shown, read_verb
from sgcp_jax.syntax.tree import Tree

UNCLEAR = "its subject and verb could not be made out"

_ONLY_FINITE = word_set("is are am was were does did has")
_FINITE = ("VBZ", "VBD", "VBP", "MD")
_NEGATIONS = ("not", "n't")
_FLOATING_QUANTIFIERS = ("all", "both", "each")
# Verbs that pass their subject on to an infinitive, and so belong to the chain: "is going to pay", "has to pay".
_BEFORE_TO = word_set("going have has had ought used supposed seem seems seemed appear appears appeared tend tends")
# After these, "her to leave" is an object and an infinitive.
_OBJECT_THEN_TO = word_set(
    """ask tell order persuade allow force advise invite expect encourage remind warn urge instruct teach convince
    require permit hire pay send choose train help use"""
)
_GIVING_A_TITLE = ("appoint", "elect", "name", "make", "crown")
_TITLES = tuple(word_set("captain chair chairman president treasurer secretary leader mayor king queen head manager"))
_DEFINITE_OPENINGS = word_set("the my your his her its our their this that these those a an")


def read_clause(node: Tree) -> Clause:
    """Reads a main clause that has no final stop.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> clause = read_clause(read_tree("(SQ (VBD Did) (NP (PRP she)) (VP (VB pay) (NP (PRP it))))").children[0])
    >>> dataclasses.replace(clause, mood="statement").words()
    ['she', 'paid', 'it']
    """
    opening, question_phrase, parts = _question_phrase_and_parts(node)
    start = next((place for place, part in enumerate(parts) if is_verb(part) or part.label == "VP"), None)
    if start is None:
        raise NotApplicableError(UNCLEAR)
    before = parts[:start]
    after = deque(parts[start:])

    mood: Mood = "statement" if question_phrase is None else "question"
    subject, before, adverbs = _subject_among(before)
    if subject is None and (subject := _take_inverted_subject(after, question_phrase)):
        mood = "question"
    elif subject is None and question_phrase is not None:
        subject = question_phrase
        question_phrase = None
    elif subject is None:
        mood = "command"
    elif question_phrase is not None:
        raise NotApplicableError(UNCLEAR)

    clause = Clause(mood, (), subject, opening=(*opening, *before), question_phrase=question_phrase)
    if subject is not None:
        clause = dataclasses.replace(clause, agreement=nouns.agreement(subject))
    return _with_predicate(clause, adverbs, after)


def _question_phrase_and_parts(node: Tree) -> tuple[list[Tree], Tree | None, list[Tree]]:
    """Returns what comes before a question phrase, that phrase if there is one, and the parts of the clause proper."""
    parts = list(node.children)
    if node.label == "S" and labels(parts) == ["VP"] and first_word(node) in _ONLY_FINITE:
        return [], None, list(parts[0].children)  # A question that was taken for a command.
    if node.label not in ("S", "SQ", "SBARQ", "SINV"):
        raise NotApplicableError("it does not seem to be a whole sentence")
    for place, part in enumerate(parts[:-1]):
        following = parts[place + 1]
        if part.label.startswith("WH") and following.label in ("SQ", "S", "SINV"):
            return parts[:place], part, [*following.children, *parts[place + 2 :]]
    if parts[-1].label in ("SQ", "SBARQ") and not any(is_verb(part) or part.label == "VP" for part in parts):
        opening, question_phrase, inner = _question_phrase_and_parts(parts[-1])
        return [*parts[:-1], *opening], question_phrase, inner
    return [], None, parts


def _subject_among(parts: list[Tree]) -> tuple[Tree | None, list[Tree], list[Tree]]:
    """Returns the subject among the parts before the first verb, the parts before it, and the adverbs after it."""
    end = len(parts)
    while end and parts[end - 1].label in ("ADVP", "RB"):
        end -= 1
    if end and (parts[end - 1].label == "DT" or text(parts[end - 1]) in _FLOATING_QUANTIFIERS) and end > 1:
        raise NotApplicableError(UNCLEAR)
    if end and parts[end - 1].label in ("NP", "S", "SBAR"):
        subject = parts[end - 1]
        is_adjunct = subject.label == "SBAR" and not first_word(subject).startswith(("wh", "that", "how"))
        if subject.leaves()[0].label == "VB":
            raise NotApplicableError(UNCLEAR)
        if not is_adjunct and not (end == 1 and text(subject) in ("please", "today", "tomorrow")):
            return subject, parts[: end - 1], parts[end:]
    return None, parts, []


def _take_inverted_subject(parts: deque[Tree], question_phrase: Tree | None) -> Tree | None:
    """Takes the subject from behind the first verb, if it stands there."""
    if parts[0].label == "VP" and question_phrase is not None and _in_full(parts[0].leaves()[0], []) in BE:
        parts.extendleft(reversed(parts.popleft().children))
    if not is_verb(parts[0]):
        return None
    place = 2 if len(parts) > 1 and text(parts[1]) in _NEGATIONS else 1
    if place >= len(parts) or parts[place].label != "NP":
        return None
    subject = parts[place]
    is_last = place == len(parts) - 1
    if is_last and question_phrase is not None and question_phrase.label == "WHNP":
        is_definite = first_word(subject) in _DEFINITE_OPENINGS or nouns.is_pronoun(subject) or nouns.is_name(subject)
        if not is_definite or _in_full(parts[0], []) not in BE:
            return None
    del parts[place]
    return subject


def _with_predicate(clause: Clause, early_adverbs: list[Tree], parts: deque[Tree]) -> Clause:
    """Reads the verbs, the negation and the adverbs among them, and the rest."""
    verbs: list[Verb] = []
    adverbs: list[Tree] = []
    negation = ""
    while not verbs or _goes_on(verbs[-1], parts):
        if not parts:
            raise NotApplicableError(UNCLEAR)
        part = parts.popleft()
        if part.label in ("VP", "S", "ADJP"):
            parts.extendleft(reversed(_parts_of_one_verb(part)))
        elif text(part) in _NEGATIONS and len(verbs) == 1 and not negation:
            negation = text(part)
        elif part.label in ("ADVP", "RB") and text(part) not in _NEGATIONS:
            (adverbs if verbs else early_adverbs).append(part)
        else:
            verbs.append(_verb(part, verbs, parts, clause))

    if len(verbs) == 1 and verbs[0].lemma == "be" and parts and text(parts[0]) in _NEGATIONS:
        negation = text(parts.popleft())
    if "CC" in labels(parts):
        raise NotApplicableError("it has several verbs that share a subject")
    is_misread = any(part.leaves()[0].label in _FINITE for part in parts if part.label in ("VP", "S", *_FINITE))
    if clause.is_inverted and len(verbs) == 1:
        is_misread |= verbs[0].lemma != "be" or _has_a_stray_participle(clause.subject, *parts)
    if clause.asks_for_subject and len(verbs) == 1 and verbs[0].lemma == "do":  # "What did the chef cook?"
        is_misread |= text(clause.subject) != "who"
    if verbs[-1].form == Form.MODAL or is_misread:
        raise NotApplicableError(UNCLEAR)
    shown = agreement_shown(verbs[0])
    agreement = clause.agreement if clause.agreement in shown else min(shown, key=lambda item: -item.value)
    if len(verbs) == 1 and verbs[0].lemma != "be":
        adverbs = early_adverbs + adverbs
        early_adverbs = []
    return dataclasses.replace(
        clause,
        verbs=_without_do(verbs, is_needed=bool(negation) or clause.is_inverted),
        agreement=agreement,
        negation=negation,
        early_adverbs=tuple(early_adverbs),
        adverbs=tuple(adverbs),
        rest=tuple(_rest(verbs[-1], list(parts))),
    )


def _has_a_stray_participle(*parts: Tree | None) -> bool:
    """Tells whether a question with "be" alone holds what may be its real verb, as in "Why was a payment refused?"."""
    tags = [leaf.label for part in parts if part is not None for leaf in part.leaves()]
    triples = zip(["", *tags], tags, [*tags[1:], ""], strict=False)
    return any(
        tag in ("VBG", "VBN") and before != "IN" and not after.startswith("NN") for before, tag, after in triples
    )


def _parts_of_one_verb(phrase: Tree) -> Sequence[Tree]:
    """Returns the children of a verb phrase. "And me" at its end joins the noun before it, wherever that is."""
    parts = phrase.children
    if len(parts) > 2 and labels(parts[-2:]) == ["CC", "NP"]:
        shorter = first_words(phrase, len(phrase.tokens()) - len(words_of(parts[-2:])))
        return _with_conjunct(shorter, parts[-2:]).children
    if "CC" in labels(parts) or labels(parts).count("VP") > 1:
        raise NotApplicableError("it has several verbs that share a subject")
    return parts


def _with_conjunct(phrase: Tree, conjunct: Sequence[Tree]) -> Tree:
    if phrase.label == "NP":
        return Tree("NP", (phrase, *conjunct))
    if not phrase.children:
        raise NotApplicableError(UNCLEAR)
    return phrase._replace(children=(*phrase.children[:-1], _with_conjunct(phrase.children[-1], conjunct)))


def _goes_on(verb: Verb, parts: Sequence[Tree]) -> bool:
    """Tells whether a verb is an auxiliary, with another verb of its chain still to come."""
    following = next((part for part in parts if part.label not in ("ADVP", "RB")), None)
    if verb.form == Form.TO:
        return True
    if following is None:
        return False
    if verb.spelling in _BEFORE_TO and following.label in ("S", "VP", "TO") and following.leaves()[0].label == "TO":
        return True
    if verb.form != Form.MODAL and verb.lemma not in ("be", "have", "do", "get"):
        return False
    if verb.lemma == "have" and following.label == "JJ":
        return True
    if following.label == "ADJP" and verb.lemma == "be" and "by" in lowered(following):
        return read_verb(first_word(following), [Form.PARTICIPLE]) is not None
    return following.label == "VP" or is_verb(following)


def _verb(part: Tree, earlier: Sequence[Verb], later: Sequence[Tree], clause: Clause) -> Verb:
    """Reads a verb in the form that its place in the chain calls for."""
    word = _in_full(part, later)
    if word == "to" and earlier:
        return Verb(word, Form.TO, word)
    if word in MODALS and not earlier and clause.mood != "command":
        return Verb(word, Form.MODAL, word)
    verb = None if len(part.tokens()) > 1 else read_verb(word, _possible_forms(part, earlier, clause))
    if verb is None:
        raise NotApplicableError(UNCLEAR)
    return verb


def _possible_forms(part: Tree, earlier: Sequence[Verb], clause: Clause) -> list[Form]:
    if earlier:
        after = {"be": [Form.GERUND, Form.PARTICIPLE], "have": [Form.PARTICIPLE], "get": [Form.PARTICIPLE]}
        return after.get(earlier[-1].lemma, [Form.BASE])
    if clause.mood == "command":
        return [Form.BASE]
    # "They put" may be either, but "she put" can only be past.
    is_present = part.label in ("VBP", "VB") and clause.agreement != Agreement.SINGULAR
    return [Form.PRESENT, Form.PAST] if is_present else [Form.PAST, Form.PRESENT]


def _in_full(part: Tree, later: Sequence[Tree]) -> str:
    """Returns a verb without its contraction. What follows tells "has" from "is", and "had" from "would"."""
    word = text(part)
    if word not in ("'s", "'d"):
        return IN_FULL.get(word, word)
    following = [leaf for phrase in later for leaf in phrase.leaves() if leaf.label != "RB"]
    next_word = text(following[:1])
    if word == "'d":
        return "would" if read_verb(next_word, [Form.BASE]) else "had"
    has_object = labels(following[:1]) in (["VBN"], ["VBD"]) and "by" not in lowered(following)
    return "has" if next_word in ("been", "got") or has_object else "is"


def _without_do(verbs: list[Verb], is_needed: bool) -> tuple[Verb, ...]:
    first, *later = verbs
    if first.lemma != "do" or not later:
        return tuple(verbs)
    if not is_needed:
        raise NotApplicableError(UNCLEAR)
    return (later[0].as_form(first.form), *later[1:])


def _rest(verb: Verb, parts: list[Tree]) -> Iterator[Tree]:
    for part in particles.with_particles_apart(verb.lemma, parts):
        for piece in _object_and_complement(verb, part):
            yield from times.with_time_apart(piece)


def _object_and_complement(verb: Verb, part: Tree) -> Sequence[Tree]:
    """Takes apart what the Treebank makes one clause of, as in "painted the door red" and "asked her to leave"."""
    if verb.lemma in _GIVING_A_TITLE and part.label == "NP" and len(part.tokens()) > 1 and text(part).endswith(_TITLES):
        *holder, title = part.leaves()
        if holder[-1].label.startswith(("NN", "PRP")):
            return [Tree("NP", tuple(holder)), Tree("NP", (title,))]
    if part.label == "NP" and re.fullmatch(r".*[a-z] [$£€] ?[\d,.]+", text(part)) and part.height == 1:
        amount = 2 if part.leaves()[-2].label in ("$", "#") else 1
        return [first_words(part, len(part.tokens()) - amount), last_words(part, amount)]
    if part.label not in ("S", "NP") or len(part.children) != 2 or part.children[0].label != "NP":
        return [part]
    complement = part.children[1]
    is_infinitive = complement.label in ("VP", "S") and first_word(complement) == "to"
    is_second_object = complement.label == "NP" and first_word(complement) in ("a", "an", "the", "some")
    is_predicate = part.label == "S" and complement.label in ("NP", "ADJP")
    is_told = is_infinitive and verb.lemma in _OBJECT_THEN_TO and (part.label == "S" or verb.lemma in ("ask", "tell"))
    if is_predicate or is_second_object or is_told:
        return part.children
    return [part]

"""A clause as its subject, its chain of verbs and what follows them, and how such a clause is written out."""

import dataclasses
from typing import Literal

from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import Words, has_clause, text, word_set, words_of
from sgcp_jax.syntax.english.verbs import Form, Verb, spelt
from sgcp_jax.syntax.tree import Tree

Mood = Literal["statement", "question", "command"]

_BEFORE_NOT = {"can": "ca", "will": "wo", "shall": "sha"}
_NEVER_CONTRACTED = ("am", "may", "ought")
# These go after the first auxiliary. Any other adverb in -ly says how, and goes before the main verb.
_SENTENCE_ADVERBS = word_set(
    """usually probably certainly definitely really actually finally recently eventually currently normally rarely
    generally apparently obviously possibly frequently occasionally only hardly suddenly previously originally
    simply"""
)


class NotApplicableError(Exception):
    """A sentence cannot be read or rewritten as was asked. The message says why, in a user's words."""


@dataclasses.dataclass(frozen=True)
class Clause:
    """A main clause without its final stop. "Do" is no part of it, and is supplied where the clause needs it."""

    mood: Mood
    verbs: tuple[Verb, ...]  # The main verb is the last.
    subject: Tree | None = None  # A command has none. In "Who left?" it is the question word.
    agreement: Agreement = Agreement.SINGULAR
    opening: tuple[Tree, ...] = ()  # All that comes before the subject or the question word, with its commas.
    question_phrase: Tree | None = None  # Unless it is the subject.
    negation: str = ""  # "not" or "n't".
    early_adverbs: tuple[Tree, ...] = ()  # Before an auxiliary, as in "still has not paid".
    adverbs: tuple[Tree, ...] = ()  # Between the auxiliary and the main verb.
    rest: tuple[Tree, ...] = ()  # The particles, objects and adjuncts after the main verb, with their commas.

    @property
    def verb(self) -> Verb:
        """The main verb."""
        return self.verbs[-1]

    @property
    def is_passive(self) -> bool:
        """Whether the main verb is a participle after "be" or "get"."""
        return self.verb.form == Form.PARTICIPLE and len(self.verbs) > 1 and self.verbs[-2].lemma in ("be", "get")

    @property
    def asks_for_subject(self) -> bool:
        """Whether the subject is a question word."""
        return self.subject is not None and self.subject.label == "WHNP"

    @property
    def is_inverted(self) -> bool:
        """Whether the first verb stands before the subject."""
        return self.mood == "question" and not self.asks_for_subject

    def words(self) -> Words:
        """Returns the clause in the order of its mood, with verbs that agree with its subject."""
        subject = _closed_off(self.subject)
        auxiliary, verbs = self._auxiliary_and_verbs(needs_auxiliary=self.is_inverted or bool(self.negation))

        negation = self.negation
        if negation == "n't" and auxiliary in _NEVER_CONTRACTED:
            negation = "not"
        finite = [_BEFORE_NOT.get(auxiliary, auxiliary), negation] if negation == "n't" else [auxiliary]
        later = words_of("not" if negation == "not" else None, self._with_adverbs(verbs), self.rest)
        if self.is_inverted:
            middle = words_of(finite, subject, self.early_adverbs)
        else:
            middle = words_of(subject, self.early_adverbs, finite)
        return list(filter(None, words_of(self.opening, self.question_phrase, middle, later)))

    def _auxiliary_and_verbs(self, needs_auxiliary: bool) -> tuple[str, Words]:
        """Returns the verb that takes "not" and moves in a question, or "" if there is none, and the other verbs."""
        first, *later = self.verbs
        is_perfect = first.lemma == "have" and bool(later) and later[0].form == Form.PARTICIPLE
        is_auxiliary = first.form == Form.MODAL or is_perfect or (first.lemma == "be" and self.mood != "command")
        verbs = list(self.verbs)
        if needs_auxiliary and not is_auxiliary:
            verbs = [Verb("do", first.form), first.as_form(Form.BASE), *later]
        spellings = [spelt(verb, self.agreement) for verb in verbs]
        if is_auxiliary or needs_auxiliary:
            return spellings[0], spellings[1:]
        return "", spellings

    def _with_adverbs(self, verbs: Words) -> Words:
        of_manner = [adverb for adverb in self.adverbs if _is_of_manner(adverb)]
        others = [adverb for adverb in self.adverbs if not _is_of_manner(adverb)]
        return words_of(others, verbs[:-1], of_manner, verbs[-1:])


def _is_of_manner(adverb: Tree) -> bool:
    return text(adverb).endswith("ly") and text(adverb) not in _SENTENCE_ADVERBS


def _closed_off(subject: Tree | None) -> Words:
    """Returns a subject's words. One that ends in an aside, as "Tom, who is ill" does, needs a comma after it."""
    words = words_of(subject)
    if subject is None or words[-1] == ",":
        return words
    commas = [place for place, part in enumerate(subject.children) if part.label == ","]
    is_list = any(part.label == "CC" for part in subject.children)
    has_aside = len(commas) == 1 and not is_list and (has_clause(subject) or subject.children[-1].label == "NP")
    return [*words, ","] if has_aside else words

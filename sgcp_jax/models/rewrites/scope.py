"""Refuses to exchange two phrases of a clause where their order carries meaning."""

from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import first_word, lowered, text, word_set
from sgcp_jax.syntax.tree import Tree

_NEGATIVES = word_set("no nobody nothing none neither few never hardly rarely seldom")
_NEEDING_A_NEGATION = word_set("any anything anyone anybody ever either much")
_QUANTIFIERS = word_set("all every each everyone everybody everything many both some someone somebody something")
_DISTRIBUTING = word_set("every each everyone everybody")


def check_reference(first: Tree, second: Tree) -> None:
    """Raises if `second` points back at `first`, as "himself" and "his car" do, and so cannot come before it."""
    if _refers_back(second, first):
        raise NotApplicableError(f"{text(second)[:60]!r} seems to refer back to {text(first)[:60]!r}")


def check_scope(clause: Clause, first: Tree, second: Tree) -> None:
    """Raises if the clause would mean something else with `second` before `first`."""
    is_negated = bool(clause.negation) or not _NEGATIVES.isdisjoint(lowered(clause.adverbs))
    openings = {first_word(first), first_word(second)}
    is_bound = (is_negated or first_word(first) in _NEGATIVES) and first_word(second) in _NEEDING_A_NEGATION
    has_negative = is_negated or not openings.isdisjoint(_NEGATIVES)
    is_distributed = first_word(first) in _DISTRIBUTING and first_word(second) in ("one", "two", "three", "their")
    is_bound |= is_negated and first_word(second) in ("a", "an") and not clause.is_passive  # "Didn't catch a mouse".
    if is_bound or is_distributed or (has_negative and not openings.isdisjoint(_QUANTIFIERS)):
        raise NotApplicableError("its negation or its quantifiers would then mean something else")

    for part in clause.opening:
        is_without_subject = part.label in ("S", "PP") and any(leaf.label == "VBG" for leaf in part.leaves()[:2])
        if is_without_subject or (part.label == "S" and part.leaves()[0].label == "VBN"):
            raise NotApplicableError("the phrase that opens it would then describe the wrong noun")


def _refers_back(later: Tree, earlier: Tree) -> bool:
    words = lowered(later)
    if any(word.endswith(("self", "selves")) for word in words[:1]) or "own" in words[:2]:
        return True
    if " ".join(words[:2]) in ("each other", "one another"):
        return True
    possessives = {text(leaf) for leaf in nouns.core(later).leaves() if leaf.label == "PRP$"}
    return not possessives.isdisjoint(_possessives_of(earlier)) and len(words) > 1


def _possessives_of(phrase: Tree) -> set[str]:
    """Returns the third person's possessives that could stand for a phrase."""
    if text(phrase) in ("i", "me", "we", "us", "you"):
        return set()
    if nouns.agreement(phrase) == Agreement.PLURAL:
        return {"their"}
    gender = nouns.SUBJECT_CASE.get(text(phrase), text(phrase)) if nouns.is_pronoun(phrase) else None
    gender = gender or nouns.gendered_pronoun(phrase)
    if gender in ("he", "she"):
        return {"his" if gender == "he" else "her"}
    return {"his", "her", "its"} if nouns.is_person(phrase) else {"its"}

"""Keeps pronouns pointing at their nouns when clauses move or part."""

from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import Words, first_word, lowered, nodes, replaced, text, word_set, words_of
from sgcp_jax.syntax.tree import Tree

_THIRD_PERSON = word_set("he him she her it they them")
# After "it", these often have no noun behind the pronoun: "it was late", "it takes an hour".
_AFTER_AN_EMPTY_IT = word_set(
    """is was 's be been gets got get takes took take rains rained rain snows snowed snow seems seemed means helps
    became"""
)
_QUANTIFIED = word_set("no few every each any neither nobody nothing everyone everybody anyone none not only")


def with_noun_first(clause: Tree, main: Tree) -> tuple[Words, Words]:
    """Returns the words of a main clause and of the clause that stood before it, for the other order.

    Where a pronoun of the main clause stands for a noun of the other, the two change places.
    """
    pronoun = next((node for node in nodes(main) if node.label == "NP" and text(node) in _THIRD_PERSON), None)
    if pronoun is None or _is_empty_it(pronoun, main) or _has_noun_before(pronoun, main):
        return words_of(main), words_of(clause)
    fitting = [phrase for phrase in _noun_phrases(clause) if _may_stand_for(text(pronoun), phrase)]
    if not fitting or any(_are_one_person(text(pronoun), word) for word in lowered(clause)[:2]):
        return words_of(main), words_of(clause)

    noun_phrase = fitting[0]
    is_subject = _is_subject(noun_phrase, clause)
    if len(fitting) > 1 and not (is_subject and _is_subject(pronoun, main)):
        raise NotApplicableError(f"it is not clear what {text(pronoun)!r} stands for")
    subject_form = nouns.SUBJECT_CASE.get(text(pronoun), text(pronoun))
    new_pronoun = subject_form if is_subject else nouns.OBJECT_CASE.get(subject_form, subject_form)
    return replaced(main, pronoun, words_of(noun_phrase)), replaced(clause, noun_phrase, [new_pronoun])


def mentioned_again(phrase: Tree) -> Words:
    """Returns the subject by which a second sentence speaks of a noun phrase: a pronoun where one is sure to fit."""
    if first_word(phrase) in _QUANTIFIED:
        raise NotApplicableError(f"{text(phrase)[:60]!r} cannot be the subject of a second sentence")
    if nouns.is_pronoun(phrase):
        return words_of(nouns.in_subject_case(phrase))
    if nouns.agreement(phrase) == Agreement.PLURAL:
        return ["we" if nouns.is_coordinated(phrase) and {"i", "me"}.intersection(lowered(phrase)) else "they"]
    if pronoun := nouns.gendered_pronoun(phrase):
        return [pronoun]
    if not nouns.is_person(phrase):
        return ["it"]
    first, *later = words_of(nouns.core(phrase))
    if first.lower() in ("someone", "somebody", "one"):
        return ["that", "person"]
    return ["the" if first.lower() in ("a", "an") else first, *later]


def _noun_phrases(clause: Tree) -> list[Tree]:
    """Returns the subject and the objects of a clause, but for pronouns, times and phrases like "its fuel"."""
    holders = [node for node in nodes(clause) if node.label in ("S", "VP")]
    phrases = [child for node in holders for child in node.children if child.label == "NP"]
    if not any(not nouns.is_pronoun(phrase) for phrase in phrases):
        phrases = [
            node.children[-1] for node in nodes(clause) if node.label == "PP" and node.children[-1].label == "NP"
        ]
    nouns_only = [phrase for phrase in phrases if nouns.head(phrase).label.startswith("NN")]
    return [phrase for phrase in nouns_only if not times.is_time(phrase) and first_word(phrase) != "its"]


def _may_stand_for(pronoun: str, phrase: Tree) -> bool:
    pronoun = nouns.SUBJECT_CASE.get(pronoun, pronoun)
    if nouns.agreement(phrase) == Agreement.PLURAL:
        return pronoun == "they"
    if pronoun == "it":
        return not nouns.is_person(phrase)
    return pronoun != "they" and nouns.is_person(phrase) and nouns.gendered_pronoun(phrase) in (None, pronoun)


def _are_one_person(pronoun: str, other: str) -> bool:
    return nouns.SUBJECT_CASE.get(pronoun, pronoun) == other


def _has_noun_before(pronoun: Tree, main: Tree) -> bool:
    """Tells whether the main clause has a noun of its own for a later subject, as in "Tom said that he would"."""
    subject = next((part for part in main.children if part.label == "NP"), pronoun)
    is_later_subject = subject is not pronoun and _is_subject(pronoun, main)
    return is_later_subject and _may_stand_for(text(pronoun), subject)


def _is_subject(phrase: Tree, tree: Tree) -> bool:
    clauses = (node for node in nodes(tree) if node.label in ("S", "SQ"))
    return any(child is phrase for clause in clauses for child in clause.children)


def _is_empty_it(pronoun: Tree, main: Tree) -> bool:
    verbs = [text(leaf) for leaf in main.leaves() if leaf.label.startswith("VB")]
    return text(pronoun) == "it" and _is_subject(pronoun, main) and not _AFTER_AN_EMPTY_IT.isdisjoint(verbs[:1])

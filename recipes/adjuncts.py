"""Takes an adjunct, such as "because it rained" or "today", out of a clause, and puts it back in other places."""

from grammar import COMMA, first_word, lemma, phrase, shape, text

from sgcp_jax.syntax.tree import Tree

SUBORDINATORS = ("because", "if", "when", "although", "though", "after", "before", "while", "unless", "until", "once")

_PREPOSITIONS = ("in", "on", "at", "during", "after", "before", "despite", "near", "throughout")
_ADVERBS = """today yesterday tomorrow now later recently sometimes usually however eventually finally suddenly
    unfortunately currently often soon tonight""".split()  # noqa: SIM905
# A prepositional phrase after one of these verbs is its complement.
_NEED_THEIR_PLACE = ("be", "put", "place", "live", "depend", "rely", "focus", "look", "base", "believe", "result")


def without_adjunct(clause: Tree) -> tuple[Tree, Tree | None]:
    """Returns the clause less a phrase that may stand at either end, and that phrase if there is one."""
    parts = [part for part in clause.children if part.label != ","]
    later_labels = [part.label for part in parts[1:]]
    if later_labels in (["NP", "VP"], ["VP"]):
        fronted, *rest = parts
        if _may_move(fronted, is_fronted=True):
            return phrase("S", *rest), fronted
    if shape(clause) == "NP ADVP VP":
        subject, adverb, predicate = parts
        if _may_move(adverb):
            return phrase("S", subject, predicate), adverb
    if shape(clause) in ("NP VP", "VP"):
        *subject_if_any, predicate = parts
        predicate, adjunct = _without_final_adjunct(predicate)
        return phrase("S", *subject_if_any, predicate), adjunct
    return clause, None


def placings(clause: Tree, adjunct: Tree) -> list[Tree]:
    """Returns the clause with the adjunct in front, with it at the end, and joined to it by any other conjunction.

    >>> clause = phrase("S", "(NP (PRP we))", "(VP (VBD left))")
    >>> [text(form) for form in placings(clause, phrase("ADVP", "(RB later)"))]
    ['later , we left', 'we left later']
    """
    forms = [_in_front(clause, adjunct), _at_end(clause, adjunct)]
    if shape(adjunct) != "IN S" or clause.label != "S":
        return forms
    _conjunction, subordinate = adjunct.children
    if first_word(adjunct) == "because":
        forms.append(_in_front(clause, phrase("SBAR", "(IN since)", subordinate)))
        forms.append(phrase("S", subordinate, COMMA, "(CC so)", clause))
    elif first_word(adjunct) in ("although", "though"):
        forms.append(phrase("S", subordinate, COMMA, "(CC but)", clause))
    return forms


def _without_final_adjunct(predicate: Tree) -> tuple[Tree, Tree | None]:
    if len(predicate.children) < 2 or "CC" in shape(predicate):
        return predicate, None
    *rest, last = predicate.children
    if last.label == "VP":
        inner_phrase, adjunct = _without_final_adjunct(last)
        return phrase("VP", *rest, inner_phrase), adjunct
    if _ends_in_complement(predicate) or not _may_move(last):
        return predicate, None
    if rest[-1].label == ",":
        rest.pop()
    return phrase("VP", *rest), last


def _ends_in_complement(predicate: Tree) -> bool:
    """Returns whether the verb seems to need the last part of its phrase, as in "i wonder if it rains"."""
    verb, *between, last = predicate.children
    if last.label == "PP" and lemma(verb) in _NEED_THEIR_PLACE:
        return True
    if between:
        return False
    if last.label == "PP" and verb.label != "VBG":
        return True
    return first_word(last) in ("if", "when") or lemma(verb) == "be"


def _may_move(part: Tree, is_fronted: bool = False) -> bool:
    opening = first_word(part)
    if part.label == "SBAR":
        return opening in SUBORDINATORS or (is_fronted and opening in ("since", "as"))
    if part.label == "PP":
        return is_fronted or opening in _PREPOSITIONS
    return part.label in ("ADVP", "NP") and text(part) in _ADVERBS


def _in_front(clause: Tree, adjunct: Tree) -> Tree:
    return phrase(clause.label, adjunct, COMMA, *clause.children)


def _at_end(clause: Tree, adjunct: Tree) -> Tree:
    *rest, last = clause.children
    if last.label != "VP":
        return phrase(clause.label, *clause.children, COMMA, adjunct)
    return phrase(clause.label, *rest, _appended(last, adjunct))


def _appended(predicate: Tree, adjunct: Tree) -> Tree:
    """Returns the predicate with the adjunct in the verb phrase of the main verb, where the Treebank puts it."""
    if shape(predicate).endswith(" VP") and "CC" not in shape(predicate):
        *rest, inner_phrase = predicate.children
        return phrase("VP", *rest, _appended(inner_phrase, adjunct))
    return phrase("VP", *predicate.children, adjunct)

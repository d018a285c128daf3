"""Other ways to say one clause: its voice, its modal verb, a cleft, and the forms of a request."""

from grammar import (
    COMMA,
    as_object,
    as_subject,
    child_labels,
    finite,
    first_word,
    inflected,
    lemma,
    phrase,
    shape,
    text,
    word,
)

from sgcp_jax.syntax.tree import Tree

_NO_PASSIVE = frozenset(
    """be have do get become seem look feel like want need mean cost weigh last lack resemble equal remain go come fit
    suit say let stay turn rise fall grow total think hope wish die live stand sit appear sound""".split()  # noqa: SIM905
)
# Their scope, or what they refer to, would change with their place.
_FIXED = frozenset(
    """no not never nothing nobody none any anything anyone each every there who what which his her its their own
    myself yourself himself herself itself ourselves themselves""".split()  # noqa: SIM905
)
_NEGATIONS = ("not", "n't", "never")
_CONTRACTED_MODALS = {"ca": "can", "wo": "will", "'ll": "will"}
_INDEFINITE_DETERMINERS = ("a", "an", "some", "two", "three")

_PLEASE = "(INTJ (UH please))"
_YOU = "(NP (PRP you))"
_I = "(NP (PRP i))"


def variants(clause: Tree) -> list[Tree]:
    """Returns the clause first, and then those that mean the same.

    >>> [text(form) for form in variants(phrase("S", "(NP (DT a) (NN cat))", "(VP (VBZ is) (PP (IN at) (NN home)))"))]
    ['a cat is at home', 'there is a cat at home']
    """
    if shape(clause) == "VP":
        [predicate] = clause.children
        is_command = predicate.children[0].label == "VB"
        return _requests(predicate) if is_command else [clause]
    if shape(clause) != "NP VP" or not all(child.children for child in clause.children):
        return [clause]
    subject, predicate = clause.children
    others = [rewrite(subject, predicate) for rewrite in (_passive, _modal_spelt_out, _existential)]
    return [clause, *(other for other in others if other is not None)]


def cleft(clause: Tree) -> Tree | None:
    """Returns "it was the dog that barked" for "the dog barked", or None if the clause allows no cleft."""
    if shape(clause) != "NP VP":
        return None
    subject, predicate = clause.children
    if len(subject.tokens()) < 2 or _FIXED.intersection(subject.tokens()) or not predicate.children:
        return None
    copula = "(VBD was)" if predicate.children[0].label == "VBD" else "(VBZ is)"
    relative_clause = phrase("SBAR", "(WHNP (WDT that))", phrase("S", predicate))
    return phrase("S", "(NP (PRP it))", phrase("VP", copula, subject, relative_clause))


def wishes(action: Tree) -> list[Tree]:
    """Returns "i want to" and "i would like to", each followed by the verb phrase `action`."""
    infinitive = _infinitive(action)
    return [
        phrase("S", _I, phrase("VP", "(VBP want)", infinitive)),
        phrase("S", _I, _would_like(infinitive)),
    ]


def _passive(subject: Tree, predicate: Tree) -> Tree | None:
    """Returns "they were seen by her" for "she saw them", or None if the passive would not be safe."""
    leading_words, main_phrase = _down_to_main_verb(predicate)
    if not shape(main_phrase).startswith("VB") or child_labels(main_phrase)[1:2] != ["NP"]:
        return None
    verb, patient, *adjuncts = main_phrase.children
    if not _has_safe_passive(subject, verb, patient, adjuncts):
        return None

    negations = [word("RB", text(leaf).replace("n't", "not")) for leaf in leading_words if text(leaf) in _NEGATIONS]
    auxiliaries = [leaf for leaf in leading_words if text(leaf) not in _NEGATIONS]
    new_subject = as_subject(patient)
    new_auxiliaries = _passive_auxiliaries(auxiliaries, verb, new_subject)
    if new_auxiliaries is None:
        return None

    agent = phrase("PP", "(IN by)", as_object(subject))
    passive = phrase("VP", inflected(lemma(verb), "VBN"), agent, *adjuncts)
    finite_verb, *later_auxiliaries = new_auxiliaries
    for auxiliary in reversed(later_auxiliaries):
        passive = phrase("VP", auxiliary, passive)
    return phrase("S", new_subject, phrase("VP", finite_verb, *negations, passive))


def _down_to_main_verb(predicate: Tree) -> tuple[list[Tree], Tree]:
    """Returns the auxiliaries and negations before the main verb, and the verb phrase of that verb."""
    leading_words: list[Tree] = []
    while shape(predicate).endswith(" VP"):
        *leading, inner_phrase = predicate.children
        if any(part.children for part in leading):
            break
        leading_words += leading
        predicate = inner_phrase
    return leading_words, predicate


def _has_safe_passive(subject: Tree, verb: Tree, patient: Tree, adjuncts: list[Tree]) -> bool:
    if lemma(verb) in _NO_PASSIVE or not patient.children:
        return False
    if _FIXED.intersection([*subject.tokens(), *patient.tokens()]):
        return False
    return all(adjunct.label in ("PP", "ADVP") and "by" not in adjunct.tokens() for adjunct in adjuncts)


def _passive_auxiliaries(auxiliaries: list[Tree], verb: Tree, subject: Tree) -> list[Tree] | None:
    """Returns the auxiliaries that keep the active's tense, such as "has been" for "has seen", if there are any."""
    if not auxiliaries and verb.label not in ("VBD", "VBZ", "VBP"):
        return None
    finite_verb = auxiliaries[0] if auxiliaries else verb
    is_past = finite_verb.label == "VBD"
    kinds = ["modal" if auxiliary.label == "MD" else lemma(auxiliary) for auxiliary in auxiliaries]
    match kinds, verb.label:
        case ([], _) | (["do"], "VB"):
            return [finite("be", subject, is_past)]
        case ["modal"], "VB":
            return [word("MD", _uncontracted(finite_verb)), word("VB", "be")]
        case ["have"], "VBN":
            return [finite("have", subject, is_past), word("VBN", "been")]
        case ["be"], "VBG":
            return [finite("be", subject, is_past), word("VBG", "being")]
        case _:
            return None


def _modal_spelt_out(subject: Tree, predicate: Tree) -> Tree | None:
    """Returns "we have to go" for "we must go", and the like."""
    if shape(predicate) != "MD VP":
        return None
    modal, action = predicate.children
    infinitive = _infinitive(action)
    be = finite("be", subject)
    predicates = {
        "should": phrase("VP", "(MD ought)", infinitive),
        "must": phrase("VP", finite("have", subject), infinitive),
        "can": phrase("VP", be, phrase("ADJP", "(JJ able)", infinitive)),
        "will": phrase("VP", be, phrase("VP", "(VBG going)", infinitive)),
    }
    spelt_out = predicates.get(_uncontracted(modal))
    return None if spelt_out is None else phrase("S", subject, spelt_out)


def _existential(subject: Tree, predicate: Tree) -> Tree | None:
    """Returns "there is a cat on the mat" for "a cat is on the mat"."""
    if first_word(subject) not in _INDEFINITE_DETERMINERS or len(predicate.children) != 2:
        return None
    copula, complement = predicate.children
    if text(copula) not in ("is", "are", "was", "were"):
        return None
    if complement.label != "PP" and not shape(complement).startswith("VBG"):
        return None
    return phrase("S", "(NP (EX there))", phrase("VP", copula, phrase("NP", subject, complement)))


def _requests(action: Tree) -> list[Tree]:
    """Returns the bare command first, and then its politer forms."""
    command = phrase("S", action)
    if first_word(action) in ("please", "let", "thank", "do"):
        return [command]
    you_to_act = phrase("S", _YOU, *_infinitive(action).children)
    return [
        command,
        phrase("S", _PLEASE, action),
        phrase("S", action, COMMA, _PLEASE),
        phrase("SQ", "(MD can)", _YOU, action),
        phrase("SQ", "(MD could)", _YOU, _PLEASE, action),
        phrase("S", _I, phrase("VP", "(VBP need)", you_to_act)),
        phrase("S", _I, _would_like(you_to_act)),
    ]


def _uncontracted(modal: Tree) -> str:
    return _CONTRACTED_MODALS.get(text(modal), text(modal))


def _would_like(complement: Tree) -> Tree:
    return phrase("VP", "(MD would)", phrase("VP", "(VB like)", complement))


def _infinitive(action: Tree) -> Tree:
    return phrase("S", phrase("VP", "(TO to)", action))

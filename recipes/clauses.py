"""Other ways to say one clause: its voice, its modal verb, a cleft, and the forms of a request."""

from grammar import COMMA, as_object, as_subject, finite, inflected, lemma, phrase, shape, text, word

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
_MODALS = {"ca": "can", "wo": "will", "'ll": "will"}


def variants(clause: Tree) -> list[Tree]:
    """The clause first, and then those that mean the same."""
    if shape(clause) == "VP" and shape(clause.children[0]).split()[0] == "VB":
        return _requests(clause.children[0])
    if shape(clause) != "NP VP" or not all(child.children for child in clause.children):
        return [clause]
    subject, predicate = clause.children
    others = [rewrite(subject, predicate) for rewrite in (_passive, _modal, _existential)]
    return [clause, *filter(None, others)]


def cleft(clause: Tree) -> Tree | None:
    if shape(clause) != "NP VP":
        return None
    subject, predicate = clause.children
    if len(subject.tokens()) < 2 or _FIXED.intersection(subject.tokens()) or not predicate.children:
        return None
    copula = "(VBD was)" if predicate.children[0].label == "VBD" else "(VBZ is)"
    rest = phrase("SBAR", "(WHNP (WDT that))", phrase("S", predicate))
    return phrase("S", "(NP (PRP it))", phrase("VP", copula, subject, rest))


def _passive(subject: Tree, predicate: Tree) -> Tree | None:
    helpers: list[Tree] = []  # Auxiliaries and negations, down to the main verb.
    while shape(predicate).endswith(" VP") and all(not child.children for child in predicate.children[:-1]):
        *leading, predicate = predicate.children
        helpers += leading
    if not shape(predicate).startswith("VB") or shape(predicate).split()[1:2] != ["NP"]:
        return None
    verb, patient, *rest = predicate.children
    if lemma(verb) in _NO_PASSIVE or _FIXED.intersection([*subject.tokens(), *patient.tokens()]):
        return None
    if not patient.children or any(part.label not in ("PP", "ADVP") or "by" in part.tokens() for part in rest):
        return None

    negation = [word("RB", text(part).replace("n't", "not")) for part in helpers if text(part) in _NEGATIONS]
    helpers = [part for part in helpers if text(part) not in _NEGATIONS]
    patient, first = as_subject(patient), [*helpers, verb][0]
    is_past = first.label == "VBD"
    if not helpers and verb.label not in ("VBD", "VBZ", "VBP"):
        return None
    match ["modal" if part.label == "MD" else lemma(part) for part in helpers], verb.label:
        case ([], _) | (["do"], "VB"):
            chain = [finite("be", patient, is_past)]
        case ["modal"], "VB":
            chain = [word("MD", _MODALS.get(text(first), text(first))), word("VB", "be")]
        case ["have"], "VBN":
            chain = [finite("have", patient, is_past), word("VBN", "been")]
        case ["be"], "VBG":
            chain = [finite("be", patient, is_past), word("VBG", "being")]
        case _:
            return None
    passive = phrase("VP", inflected(lemma(verb), "VBN"), phrase("PP", "(IN by)", as_object(subject)), *rest)
    for helper in chain[:0:-1]:
        passive = phrase("VP", helper, passive)
    return phrase("S", patient, phrase("VP", chain[0], *negation, passive))


def _modal(subject: Tree, predicate: Tree) -> Tree | None:
    if shape(predicate) != "MD VP":
        return None
    modal, action = predicate.children
    infinitive, be = _infinitive(action), finite("be", subject)
    spelt_out = {
        "should": phrase("VP", "(MD ought)", infinitive),
        "must": phrase("VP", finite("have", subject), infinitive),
        "can": phrase("VP", be, phrase("ADJP", "(JJ able)", infinitive)),
        "will": phrase("VP", be, phrase("VP", "(VBG going)", infinitive)),
    }.get(_MODALS.get(text(modal), text(modal)))
    return spelt_out and phrase("S", subject, spelt_out)


def _existential(subject: Tree, predicate: Tree) -> Tree | None:
    if subject.tokens()[0] not in ("a", "an", "some", "two", "three") or len(predicate.children) != 2:
        return None
    copula, rest = predicate.children
    if text(copula) not in ("is", "are", "was", "were") or not (rest.label == "PP" or shape(rest).startswith("VBG")):
        return None
    return phrase("S", "(NP (EX there))", phrase("VP", copula, phrase("NP", subject, rest)))


def _requests(action: Tree) -> list[Tree]:
    please, you, me = "(INTJ (UH please))", "(NP (PRP you))", "(NP (PRP i))"
    if action.tokens()[0] in ("please", "let", "thank", "do"):
        return [phrase("S", action)]
    wish = phrase("S", you, *_infinitive(action).children)
    return [
        phrase("S", action),
        phrase("S", please, action),
        phrase("S", action, COMMA, please),
        phrase("SQ", "(MD can)", you, action),
        phrase("SQ", "(MD could)", you, please, action),
        phrase("S", me, phrase("VP", "(VBP need)", wish)),
        phrase("S", me, phrase("VP", "(MD would)", phrase("VP", "(VB like)", wish))),
    ]


def wishes(action: Tree) -> list[Tree]:
    infinitive = _infinitive(action)
    forms = [phrase("VP", "(VBP want)", infinitive), phrase("VP", "(MD would)", phrase("VP", "(VB like)", infinitive))]
    return [phrase("S", "(NP (PRP i))", form) for form in forms]


def _infinitive(action: Tree) -> Tree:
    return phrase("S", phrase("VP", "(TO to)", action))

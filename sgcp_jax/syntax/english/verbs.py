"""The forms of verbs, and how a chain of them is written for a subject."""

import enum
import functools
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.syntax.english.nouns import Agreement
from sgcp_jax.syntax.english.phrases import word_set

MODALS = word_set("can could will would shall should may might must ought")
BE = word_set("be am is are was were been being")
IN_FULL = {"ca": "can", "wo": "will", "sha": "shall", "'ll": "will", "'m": "am", "'re": "are", "'ve": "have"}

# Where the dictionary's first choice is rare or wrong.
_PASTS = {"bid": "bid", "broadcast": "broadcast", "forecast": "forecast", "knit": "knitted", "fit": "fitted"}
_PASTS |= {"weave": "wove", "program": "programmed"}
_PARTICIPLES = {"bear": "borne", "wake": "woken", "light": "lit", "quit": "quit", "knit": "knitted"}
_PARTICIPLES |= {"program": "programmed", "get": "got", "mow": "mowed"}
_PRESENT_OF_BE = {Agreement.FIRST_SINGULAR: "am", Agreement.SINGULAR: "is", Agreement.PLURAL: "are"}
_IRREGULAR_IN_ED = word_set("showed proved sewed sowed mowed sawed sheared swelled")


class Form(enum.Enum):
    """A verb's form. The value is the Treebank's tag for it."""

    PRESENT = "VBZ"
    PAST = "VBD"
    MODAL = "MD"
    BASE = "VB"
    PARTICIPLE = "VBN"
    GERUND = "VBG"
    TO = "TO"


class Verb(NamedTuple):
    """One word of a chain such as "is going to be paid"."""

    lemma: str
    form: Form
    spelling: str = ""  # As the source has it, if this is a source's verb or differs from one only in form.

    def as_form(self, form: Form) -> "Verb":
        """Returns the verb in another form. A regular past or participle keeps its spelling, British or American."""
        is_regular = self.spelling.endswith("ed") and self.spelling not in _IRREGULAR_IN_ED
        is_alike = {self.form, form} <= {Form.PAST, Form.PARTICIPLE} and is_regular
        return Verb(self.lemma, form, self.spelling if is_alike or form == self.form else "")


def read_verb(word: str, forms: Sequence[Form]) -> Verb | None:
    """Returns a lower-case word as the first of `forms` that it can be, or None if it is none of them.

    >>> read_verb("found", [Form.PAST, Form.PRESENT]).lemma, read_verb("broken", [Form.PAST])
    ('find', None)
    """
    for form in forms:
        for lemma in _lemmas(word):
            if word in _spellings(lemma, form):
                return Verb(lemma, form, word)
    return None


def spelt(verb: Verb, subject: Agreement) -> str:
    """Returns a verb as it is written after a subject.

    >>> spelt(Verb("be", Form.PAST), Agreement.PLURAL), spelt(Verb("write", Form.PARTICIPLE), Agreement.PLURAL)
    ('were', 'written')
    """
    if verb.lemma == "be" and verb.form == Form.PAST:
        return "were" if subject == Agreement.PLURAL else "was"
    if verb.lemma == "be" and verb.form == Form.PRESENT:
        return _PRESENT_OF_BE[subject]
    if verb.form == Form.PRESENT:
        return _spellings(verb.lemma, verb.form)[0] if subject == Agreement.SINGULAR else verb.lemma
    if verb.form in (Form.MODAL, Form.TO):
        return verb.lemma
    return verb.spelling or _spellings(verb.lemma, verb.form)[0]


def agreement_shown(verb: Verb) -> set[Agreement]:
    """Returns the subjects that a source's finite verb may have, going by its spelling."""
    if verb.lemma != "be" and verb.form != Form.PRESENT:
        return set(Agreement)
    return {subject for subject in Agreement if spelt(verb, subject) == verb.spelling} or set(Agreement)


@functools.lru_cache(maxsize=1 << 14)
def _lemmas(word: str) -> tuple[str, ...]:
    """Returns the verbs of which the word is a form. For a word that the dictionary lacks, its ending decides."""
    import lemminflect  # Its tables are slow to load.

    known = lemminflect.getAllLemmas(word)
    if "VERB" in known or not word.replace("-", "").isalpha():
        return known.get("VERB", ())
    for suffix in ("ied", "ed", "ing"):
        if word.endswith(suffix) and len(word) > len(suffix) + 2:
            return tuple(lemminflect.getLemma(word, "VERB"))
    return ()


@functools.lru_cache(maxsize=1 << 14)
def _spellings(lemma: str, form: Form) -> tuple[str, ...]:
    """Returns the spellings of a form, the usual one first."""
    import lemminflect

    if form == Form.BASE:
        return (lemma,)
    spellings = tuple(lemminflect.getInflection(lemma, form.value))
    if form == Form.PRESENT:
        return (*spellings, "am", "are") if lemma == "be" else (*spellings, lemma)
    if form == Form.PARTICIPLE:
        regular = [past for past in _spellings(lemma, Form.PAST) if past.endswith(("ed", "t")) and past != "went"]
        preferred = _PARTICIPLES.get(lemma)
        alike = regular if any(spelling.endswith(("ed", "t")) for spelling in spellings) else []
        return (*filter(None, [preferred]), *spellings, *alike)
    if form == Form.PAST and lemma in _PASTS:
        return (_PASTS[lemma], *spellings)
    return spellings

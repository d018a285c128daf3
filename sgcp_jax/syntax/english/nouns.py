"""What a noun phrase is: its head, its number, its case, and whether it stands for a person."""

import enum
import itertools
import re

from sgcp_jax.syntax.english.phrases import first_word, last_word, lowered, preposition_object, text, word_set
from sgcp_jax.syntax.tree import Tree

OBJECT_CASE = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
SUBJECT_CASE = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they", "whom": "who"}
PERSONAL_PRONOUNS = word_set("i me you he him she her it we us they them")
INDEFINITE_PRONOUNS = word_set(
    """someone somebody something anyone anybody anything everyone everybody everything nobody nothing none no_one"""
)

_PLURAL_WORDS = word_set(
    "we us you they them these those both many several few others people police staff cattle personnel"
)
_SINGULAR_IN_S = word_set(
    """news series species physics mathematics maths economics politics athletics diabetes measles means headquarters
    thames crossroads states nations netherlands philippines times"""
)
_UNCHANGED_PLURALS = word_set("sheep deer fish aircraft spacecraft series species salmon trout offspring")
_SINGULAR_DETERMINERS = word_set("a an one this that each every another either neither")
# In "most of the cakes" and "a lot of cakes", the noun after "of" gives the number.
_PARTITIVES = word_set(
    "all most some any none half lot lots plenty rest majority percent cent % third quarter couple number dozen more"
)
_MEN = word_set(
    """mr mr. sir lord man boy father dad daddy son brother uncle nephew husband grandfather grandpa grandad grandson
    boyfriend king prince gentleman waiter landlord groom guy monk"""
)
_WOMEN = word_set(
    """mrs mrs. ms ms. miss lady woman girl mother mum mom daughter sister aunt niece wife grandmother grandma granny
    granddaughter girlfriend queen princess waitress actress hostess landlady bride widow nun"""
)
_PEOPLE = _MEN | _WOMEN | word_set(
    """child children kid baby toddler adult person people men women friend guest pupil chef cook nurse judge pilot
    coach boss clerk guard vet cousin colleague host thief witness victim surgeon architect poet critic athlete
    referee captain chief expert official principal secretary detective mechanic barista intern maid midwife champion
    suspect neighbour dr dr. analyst enemy teen spy twin priest bishop hero star fan attorney deputy executive
    representative candidate dog cat puppy kitten horse"""
)  # fmt: skip
_PERSON_SUFFIX = re.compile(r"..(?:er|or|ist|ian|ant|ent|man|ee|eur)$")
_THINGS_WITH_THAT_SUFFIX = word_set(
    """printer computer water river letter paper weather dinner order number server tower door floor motor monitor
    mirror error sensor tractor elevator radiator generator reactor refrigerator freezer boiler heater cooker
    dishwasher container folder filter browser router charger scanner butter flower shower winter summer thunder
    answer matter chapter corner border newspaper ladder counter center theater transfer offer poster helicopter
    calculator restaurant plant grant list payment government department apartment document agreement statement
    equipment treatment experiment monument tournament parliament shipment accident event rent tent present instrument
    appointment coffee tree fee committee guarantee degree knee"""
)


class Agreement(enum.Enum):
    """What a finite verb must agree with. "You" takes the plural's forms."""

    FIRST_SINGULAR = enum.auto()
    SINGULAR = enum.auto()
    PLURAL = enum.auto()


def core(phrase: Tree) -> Tree:
    """Returns a noun phrase without what follows its noun: "the man" for "the man in the van"."""
    while phrase.children and phrase.children[0].label in ("NP", "WHNP") and not _is_possessor(phrase.children[0]):
        phrase = phrase.children[0]
    return phrase


def head(phrase: Tree) -> Tree:
    """Returns the leaf of a noun phrase's main noun, or failing that of the last word of its core."""
    leaves = core(phrase).leaves()
    nouns = [leaf for leaf in leaves if leaf.label.startswith(("NN", "PRP")) and leaf.label != "PRP$"]
    return (nouns or leaves)[-1]


def head_word(phrase: Tree) -> str:
    """Returns a noun phrase's main noun in lower case."""
    return text(head(phrase))


def singular(noun: str) -> str:
    """Returns the dictionary form of a lower-case noun, or the noun itself if it is not in the dictionary."""
    from lemminflect import getAllLemmas  # Its imports are slow.

    return getAllLemmas(noun, "NOUN").get("NOUN", [noun])[0]


def may_be_an_adjective(word: str) -> bool:
    """Tells whether the dictionary has a lower-case word as an adjective, whatever else it may be."""
    from lemminflect import getAllLemmas

    return "ADJ" in getAllLemmas(word)


def agreement(phrase: Tree) -> Agreement:
    """Returns the number that a verb has after this subject.

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> agreement(read_tree("(NP (NP (DT all)) (PP (IN of) (NP (DT the) (NNS reports))))").children[0]).name
    'PLURAL'
    """
    if text(phrase) in ("i", "me"):
        return Agreement.FIRST_SINGULAR
    return Agreement.PLURAL if _is_plural(phrase) else Agreement.SINGULAR


def _is_plural(phrase: Tree) -> bool:
    if phrase.label not in ("NP", "WHNP"):
        return False
    is_list = "and" in lowered(phrase) and "," in lowered(phrase) and all(map(_is_nominal, phrase.leaves()))
    if is_list or is_coordinated(phrase):
        return first_word(phrase) not in ("each", "every")
    if whole := _whole_of_partitive(phrase):
        return _is_plural(whole)

    noun = head(phrase)
    word = text(noun)
    determiner = first_word(core(phrase))
    if word in _PLURAL_WORDS and determiner not in ("each", "every") and noun.words != ("US",):
        return True
    if noun.label == "CD":
        return word not in ("one", "1")
    if word in _UNCHANGED_PLURALS:
        is_bare = len(core(phrase).tokens()) == 1
        return (
            is_bare or determiner in _PLURAL_WORDS or (core(phrase).leaves()[0].label == "CD" and determiner != "one")
        )
    if word in _SINGULAR_IN_S:
        return False
    if noun.label.startswith("NNP") and len(phrase.tokens()) > 1:
        return determiner == "the" and (noun.label == "NNPS" or bool(re.search("[^isu]s$", word)))
    if singular(word) != word:
        return noun.label != "NNP"
    return noun.label in ("NNS", "NNPS") and determiner not in _SINGULAR_DETERMINERS


def is_coordinated(phrase: Tree) -> bool:
    """Tells whether "and" joins nouns at the top of a phrase, unlike in "a black and white photograph"."""
    parts = phrase.children
    for before, part in itertools.pairwise(parts):
        if text(part) == "and" and not before.label.startswith(("JJ", "ADJP", "CD", "VB")):
            is_one_thing = first_word(phrase) in ("a", "an") and not parts[-1].children  # "A bed and breakfast".
            return not is_one_thing
    return bool(parts) and parts[0].label == "NP" and not _is_possessor(parts[0]) and is_coordinated(parts[0])


def _is_nominal(leaf: Tree) -> bool:
    return leaf.label.startswith(("NN", "JJ", "DT", "PRP", "CD", "CC", ","))


def _whole_of_partitive(phrase: Tree) -> Tree | None:
    if len(phrase.children) < 2 or last_word(phrase.children[0]) not in _PARTITIVES:
        return None
    part, whole = phrase.children[:2]
    if first_word(whole) != "of" or text(part) == "the number":
        return None
    return preposition_object(whole)


def _is_possessor(phrase: Tree) -> bool:
    return last_word(phrase) in ("'s", "'")


def is_pronoun(phrase: Tree) -> bool:
    """Tells whether a phrase is one personal pronoun."""
    return text(phrase) in PERSONAL_PRONOUNS and phrase.tokens() not in (("US",), ("IT",))


def is_name(phrase: Tree) -> bool:
    """Tells whether a noun phrase's core is a name, with no article before it."""
    return all(leaf.label.startswith("NNP") for leaf in core(phrase).leaves())


def is_person(phrase: Tree) -> bool:
    """Tells whether a noun phrase may well stand for a person or a pet. Any bare name may."""
    word = head_word(phrase)
    if is_pronoun(phrase) or word in INDEFINITE_PRONOUNS:
        return word != "it" and not word.endswith("thing")
    if is_name(phrase):
        return True
    noun = singular(word)
    return noun in _PEOPLE or (bool(_PERSON_SUFFIX.search(noun)) and noun not in _THINGS_WITH_THAT_SUFFIX)


def gendered_pronoun(phrase: Tree) -> str | None:
    """Returns "he" or "she" if a title or the noun itself tells which fits. A name alone never does."""
    telling = {head_word(phrase), first_word(phrase) if is_name(phrase) else ""}
    if telling & _MEN:
        return "he"
    return "she" if telling & _WOMEN else None


def in_subject_case(phrase: Tree) -> Tree:
    """Returns a noun phrase as a subject has it: "my sister and I" for "my sister and me"."""
    return _recased(phrase, SUBJECT_CASE)


def in_object_case(phrase: Tree) -> Tree:
    """Returns a noun phrase as an object has it: "her" for "she"."""
    return _recased(phrase, OBJECT_CASE)


def _recased(phrase: Tree, forms: dict[str, str]) -> Tree:
    if len(phrase.tokens()) == 1:
        [word] = lowered(phrase)
        return phrase.with_words([forms[word]]) if word in forms and phrase.tokens() != ("US",) else phrase
    if not any(text(part) in ("and", "or") for part in phrase.children):
        return phrase
    conjuncts = [part if part.label == "PRP$" else _recased(part, forms) for part in phrase.children]
    return phrase._replace(children=tuple(conjuncts))

"""Says in a word or two how a rewrite differs from its source, so that flips can be counted by kind."""

import re
from collections import Counter
from collections.abc import Sequence

from sgcp_jax.syntax.brackets import read_tree
from sgcp_jax.syntax.english.phrases import word_set
from sgcp_jax.text.change import Change, change
from sgcp_jax.text.sentences import split_sentences
from sgcp_jax.text.tokens import tokenize

SUBORDINATORS = word_set(
    "after although as because before if once provided since though unless until when whenever whereas while"
)
_PREPOSITIONS = word_set(
    "after as at before by despite during for from in instead on since to until with within without"
)
_SUBJECTS = word_set("i you he she it we they")
_LONGEST_PHRASE = 5  # In tokens, with its comma.
_COORDINATORS = word_set("and but so yet")
_PASSIVE = re.compile(
    r"(?:\b(?:am|is|are|was|were|be|been|being|get|gets|got)|'s|'re|'m) (?:not |n't |\w+ly )?"
    r"(?:\w+ed\b|\w+ (?:\w+ ){0,3}by\b|(?:\w+en|made|left|sent|paid|kept|found|done|told|sold|lost|\w+ught)\b)"
)
_NAMES_BY_FIRST_PHRASE = {"SBAR": "clause-first", "PP": "phrase-first", "ADVP": "adverb-first"}


def shape_of(source: str, output: str, template: str) -> str:
    """Returns the name of the output's change, which is one of `sgcp templates` or else a plain description.

    >>> shape_of("We left because it was late.", "Because it was late, we left.", "(S (SBAR) (,) (NP) (VP) (.))")
    'clause-first'
    >>> shape_of("Anna left the keys.", "The keys were left by Anna.", "(S (NP) (VP) (.))")
    'passive'
    """
    old_sentences = split_sentences(source)[::2]
    new_sentences = split_sentences(output)[::2]
    changes = changed_sentences(source, output)
    if len(new_sentences) > len(old_sentences):
        return "split"
    if len(new_sentences) < len(old_sentences) or len(changes) != 1:
        return "several sentences"
    # A sentence that was left as it is has a tree without phrases.
    phrases = [phrase for tree in read_tree(template).children for phrase in tree.children]
    return _shape(*changes[0], first_phrase=phrases[0].label if phrases else "")


def changed_sentences(source: str, output: str) -> list[tuple[Sequence[str], Sequence[str]]]:
    """Returns the lower-case words of each sentence that changed, before and after, or else those of the whole texts.

    >>> changed_sentences("Hello. We left today.", "Hello. Today we left.")
    [(('we', 'left', 'today', '.'), ('today', 'we', 'left', '.'))]
    """
    old_sentences = split_sentences(source)[::2]
    new_sentences = split_sentences(output)[::2]
    pairs = zip(old_sentences, new_sentences, strict=True) if len(old_sentences) == len(new_sentences) else None
    return [(tokenize(old.lower()), tokenize(new.lower())) for old, new in pairs or [(source, output)] if old != new]


def _shape(old: Sequence[str], new: Sequence[str], first_phrase: str) -> str:
    added = Counter(new) - Counter(old)
    lost = Counter(old) - Counter(new)
    added_passives = len(_PASSIVE.findall(" ".join(new))) - len(_PASSIVE.findall(" ".join(old)))
    if added_passives != 0:
        return "passive" if added_passives > 0 else "active"
    if change(old, new) == Change.FRAME:
        return "cleft or polite opening"
    if ("?" in added and "?" not in old) or ("?" in lost and "?" not in new):
        return "made a question" if "?" in added else "made a statement or command"
    if _COORDINATORS.intersection(added) and SUBORDINATORS.intersection(lost):
        return "two-clauses"
    if new[:2] != old[:2] and (name := _move(_without_even(old), _without_even(new), first_phrase)):
        return name
    return "reworded" if any(word.isalpha() for word in added + lost) else "reordered"


def _move(old: Sequence[str], new: Sequence[str], first_phrase: str) -> str | None:
    """Returns the name for what has come to the start of a sentence or has left it, if there is one."""
    if _opens_with_a_clause(new) and (new[0] not in _PREPOSITIONS or not _SUBJECTS.isdisjoint(new[1:2])):
        return "clause-first"
    if first_phrase in _NAMES_BY_FIRST_PHRASE:
        return _NAMES_BY_FIRST_PHRASE[first_phrase]
    new_subordinators = SUBORDINATORS.intersection(new).difference(old[1:], _PREPOSITIONS)
    if new_subordinators or (_opens_with_a_clause(old) and old[0] in new):
        return "clause-last"
    if old[0] in _PREPOSITIONS and old[0] in new[1:]:
        return "phrase-last"
    return "phrase-first" if "," in new[:_LONGEST_PHRASE] and "," not in old else None


def _opens_with_a_clause(words: Sequence[str]) -> bool:
    """A word such as "after" may open a phrase as well, which is short and has no subject."""
    if words[0] in _PREPOSITIONS and "," in words[:_LONGEST_PHRASE] and _SUBJECTS.isdisjoint(words[1:2]):
        return False
    return words[0] in SUBORDINATORS and "of" not in words[1:2]


def _without_even(words: Sequence[str]) -> Sequence[str]:
    """The words "even though" open a sentence as "though" does."""
    return words[1:] if words[0] == "even" and len(words) > 1 else words

"""Faults that show in the structure of two lower-cased parses. Each function returns a warning, or ""."""

import contextlib
import functools

from sgcp_jax.models.judge import meaning
from sgcp_jax.syntax.english import nouns, times
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import first_words, is_verb, labels, nodes, text
from sgcp_jax.syntax.english.reading import read_clause
from sgcp_jax.syntax.english.verbs import agreement_shown
from sgcp_jax.syntax.tree import Tree

_DROPPABLE = ("PP", "ADVP", "SBAR", "ADJP", "NP")


def dropped_phrase(source: Tree, output: Tree) -> str:
    """Finds the first of the source's phrases of which the output has no content word."""
    output_stems = set(map(meaning.stem, output.tokens()))
    for phrase in nodes(source):
        if phrase.label in _DROPPABLE:
            stems = set(map(meaning.stem, filter(meaning.is_content, phrase.tokens())))
            if stems and stems.isdisjoint(output_stems):
                return f"the output lacks {text(phrase)[:60]!r}."
    return ""


def changed_owner(source: Tree, output: Tree) -> str:
    """Finds a noun that has another possessor in the output, or has lost its own."""
    after = _owners(output)
    output_words = set(output.tokens())
    for noun, owner in _owners(source).items():
        is_lost = noun not in after and noun in output_words and owner not in output_words
        if is_lost or after.get(noun, owner) != owner:
            return f"it no longer says the same of whose {noun[:40]!r} it is."
    return ""


def _owners(parse: Tree) -> dict[str, str]:
    owners = {}
    for phrase in nodes(parse):
        if phrase.label == "NP" and len(phrase.children) > 1:
            first = phrase.children[0].leaves()
            if first[-1].label in ("PRP$", "POS"):
                owners[nouns.head_word(phrase)] = text(first[-2:][0])
    return owners


def moved_time(source: Tree, output: Tree) -> str:
    """Finds a time that has come to hang on the subject, as in "Hamlet around 1600 was written"."""
    before = _main_clause(source)
    after = _main_clause(output)
    if before is None or after is None or after.subject is None:
        return ""
    _noun, *tails = times.with_time_apart(after.subject)
    moved = [text(tail) for tail in tails if text(tail) in map(text, before.rest)]
    return f"{moved[0][:60]!r} now seems to describe the subject." if moved else ""


def disagreement(source: Tree, output: Tree) -> str:
    """Finds a main verb that does not agree with its subject, if the source's does."""
    return "the verb does not agree with its subject." if _disagrees(output) and not _disagrees(source) else ""


def _disagrees(parse: Tree) -> bool:
    clause = _main_clause(parse)
    if clause is None or clause.subject is None or clause.asks_for_subject or text(clause.subject) == "there":
        return False
    return nouns.agreement(clause.subject) not in agreement_shown(clause.verbs[0]) & {clause.agreement}


def wrong_case(source: Tree, output: Tree) -> str:
    """Finds "he" as an object or "him" as a subject, unless the source has the like."""
    return "a pronoun is in the wrong case." if _has_wrong_case(output) and not _has_wrong_case(source) else ""


def _has_wrong_case(parse: Tree) -> bool:
    *_, before_last, last, _stop = ["", "", *parse.tokens()]
    if last in nouns.OBJECT_CASE and before_last not in ("and", "than", "as", "or") and _stop == ".":
        return True
    clause = _main_clause(parse)
    if clause is None:
        return False
    objects = [part.children[-1] if part.label == "PP" else part for part in clause.rest]
    return text(clause.subject) in nouns.SUBJECT_CASE.keys() - {"whom"} or any(
        text(part) in nouns.OBJECT_CASE for part in objects
    )


def changed_tense(source: Tree, output: Tree) -> str:
    """Compares the tense and aspect of the main verb, if that is the same verb in both."""
    before = _main_clause(source)
    after = _main_clause(output)
    if (
        before is None
        or after is None
        or before.verb.lemma != after.verb.lemma
        or "command" in (before.mood, after.mood)
    ):
        return ""
    return "the tense or the modal has changed." if _tense(before) != _tense(after) else ""


def _tense(clause: Clause) -> list[object]:
    """Returns what a change of voice leaves alone: the auxiliaries, and the form of each verb."""
    *auxiliaries, last = clause.verbs[:-1] if clause.is_passive else clause.verbs
    return [*((verb.lemma, verb.form) for verb in auxiliaries), last.form]


def unreadable(source: Tree, output: Tree) -> str:
    """Finds an output whose chain of verbs cannot be read, although it has the source's simple structure."""
    top = output.children[0]
    is_simple = top.label in ("S", "SQ", "SBARQ", "NP", "FRAG") and "CC" not in labels(output.leaves())
    is_lost = is_simple and _main_clause(source) is not None and _main_clause(output) is None
    has_verb = any(map(is_verb, output.leaves()))
    return "its verb seems to be in the wrong form or place." if is_lost and has_verb else ""


@functools.lru_cache(maxsize=256)
def _main_clause(parse: Tree) -> Clause | None:
    words = parse.tokens()
    count = len(words) - 1 if words[-1] in (".", "?", "!") else len(words)
    with contextlib.suppress(NotApplicableError):
        return read_clause(first_words(parse.children[0], max(1, count)))
    return None

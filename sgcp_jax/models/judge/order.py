"""Faults of order that leave every word in place, and so are hard for a network to see."""

from collections.abc import Iterable, Sequence

from sgcp_jax.models.judge import meaning
from sgcp_jax.syntax.english.phrases import word_set
from sgcp_jax.text.tokens import tokenize

_ONE_WAY_LINKS = ("so", "because", "if", "unless", "before", "after", "until")
_OPENING_A_CLAUSE = (*meaning.LINKS, "when", "whenever", "while", "as", "once")
_PRONOUNS = ("he", "she")
_QUESTION_WORDS = ("what", "which", "who", "why", "how", "when", "where")
_FORMS_OF_DO = ("do", "does", "did")
_BEFORE_A_QUESTION_WORD = word_set("in on at to for from with by of about tell say explain state show know ask see")


def fault_of_order(source: str, output: str) -> str:
    """Returns a warning, or "".

    >>> fault_of_order("It rained, so we left.", "We left, so it rained.")
    "what stands before and after 'so' has changed places."
    >>> fault_of_order("After Tom left, he cried.", "He cried after Tom left.")
    "'he' now comes before 'Tom', and so seems to be someone else."
    """
    source_words = tokenize(source)
    output_words = tokenize(output)
    if min(len(source_words), len(output_words)) < 3:
        return ""
    checks = (_reversed_link, _early_pronoun, _misplaced_question_word, _subject_for_object)
    return next(filter(None, (check(source_words, output_words) for check in checks)), "")


def _reversed_link(source: Sequence[str], output: Sequence[str]) -> str:
    for link in _ONE_WAY_LINKS:
        if source.count(link) == output.count(link) == 1:
            first, second = _sides(source, link)
            new_first, new_second = _sides(output, link)
            if first and second and first != second and (new_first, new_second) == (second, first):
                return f"what stands before and after {link!r} has changed places."
    return ""


def _sides(words: Sequence[str], link: str) -> tuple[set[str], set[str]]:
    """Returns the stems of the content words before a link, and of those after it."""
    place = words.index(link)
    before = map(str.lower, words[:place])
    after = map(str.lower, words[place + 1 :])
    return _content(before), _content(after)


def _content(words: Iterable[str]) -> set[str]:
    return {meaning.stem(word) for word in words if meaning.is_content(word)}


def _early_pronoun(source: Sequence[str], output: Sequence[str]) -> str:
    """Finds a subject pronoun that followed the name in an opening clause, and now opens the sentence."""
    pronoun = output[0].lower()
    if pronoun not in _PRONOUNS or pronoun not in source[2:] or source[0].lower() not in _OPENING_A_CLAUSE:
        return ""
    name = source[1]
    if name.istitle() and name != "I" and name in output:
        return f"{pronoun!r} now comes before {name[:40]!r}, and so seems to be someone else."
    return ""


def _misplaced_question_word(source: Sequence[str], output: Sequence[str]) -> str:
    """Finds "Do how I pay?" for "How do I pay?"."""
    question_word = source[0].lower()
    first = output[0].lower()
    has_moved = first in source[1:] and first not in _BEFORE_A_QUESTION_WORD
    if question_word in _QUESTION_WORDS and output[1] == question_word and has_moved:
        return f"{first[:40]!r} has moved before {question_word!r}."
    return ""


def _subject_for_object(source: Sequence[str], output: Sequence[str]) -> str:
    """Finds "Who blamed the coach?" for "Whom did the coach blame?"."""
    asks_for_object = source[0].lower() in ("who", "whom") and source[1] in _FORMS_OF_DO
    has_verb_second = output[0].lower() == "who" and meaning.stem(output[1]) in _content(source[3:])
    if asks_for_object and has_verb_second and set(_FORMS_OF_DO).isdisjoint(output):
        return "it now asks who does it, and not to whom it is done."
    return ""

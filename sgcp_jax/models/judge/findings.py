"""What rules can see to differ between a source and an output, each in words that a user would use."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from sgcp_jax.models.judge import meaning, structure
from sgcp_jax.models.judge.roles import are_swapped
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text import stems

# Words of one sense, under the word that stands for them in a warning.
_MODALS = {
    "can": "can ca could able unable possible impossible way ways possibility ability",
    "must": "must need needs needed necessary required require requires",
    "should": "should ought",
    "may": "may might maybe perhaps possibly",
    "will": "will wo 'll shall",
    "would": "would 'd",
}
_PERSONS = {
    "I": "i me my mine myself",
    "we": "we us our ours ourselves",
    "you": "you your yours yourself",
    "he": "he him his himself",
    "she": "she her hers herself",
    "they": "they them their theirs themselves",
}
_QUESTION_WORDS = {
    "who": "who whom",
    "whose": "whose",
    "where": "where",
    "when": "when",
    "why": "why reason",
    "how": "how way ways",
}
_QUANTIFIERS = {
    "all": "all every each everyone everybody everything always",
    "only": "only",
    "most": "most",
    "more": "more",
    "less": "less fewer",
    "again": "again",
    "still": "still",
    "too": "too also",
}
_PARTICLES = {word: word for word in ("up", "down", "off", "out", "back", "away")}
_LINKS = {
    sense: " ".join(word for word, its_sense in meaning.LINKS.items() if its_sense == sense)
    for sense in meaning.LINKS.values()
}
_SENSES = {
    "modal": _MODALS,
    "person": _PERSONS,
    "question_word": _QUESTION_WORDS,
    "quantifier": _QUANTIFIERS,
    "particle": _PARTICLES,
    "link": _LINKS,
}
_STRUCTURAL = {
    "agreement": structure.disagreement,
    "case": structure.wrong_case,
    "main_tense": structure.changed_tense,
    "possessive": structure.changed_owner,
    "attachment": structure.moved_time,
    "lost_phrase": structure.dropped_phrase,
    "verb_form": structure.unreadable,
}
_PAST = frozenset(["was", "were", "did", "had"])
_DIGITS = re.compile(r"\d+(?:[.,:]\d+)*")
_MOST_QUOTED = 3


def findings(source: Tree, output: Tree) -> dict[str, str]:
    """Returns a warning under the name of each rule that sees a difference, the gravest first, and "" under the rest.

    None of them is sure: a good paraphrase may well say "have to" for "must".

    >>> from sgcp_jax.syntax.brackets import read_tree
    >>> source = read_tree("(S (NP (PRP we)) (VP (MD may) (VP (VB stay))) (. .))")
    >>> for warning in filter(None, findings(source, source.with_words(["we", "must", "stay", "."])).values()):
    ...     print(warning)
    the output lacks the sense of 'may'.
    the output adds the sense of 'must'.
    the tense or the modal has changed.
    """
    source_words = source.tokens()
    output_words = output.tokens()
    added_negations = meaning.negations(output) - meaning.negations(source)
    warnings = {
        "negation": _warning_if(added_negations != 0, f"a negation was {'lost' if added_negations < 0 else 'added'}."),
        "lost_number": _naming("lacks", _numbers(source_words) - _numbers(output_words)),
        "added_number": _naming("adds", _numbers(output_words) - _numbers(source_words)),
        "roles": _warning_if(are_swapped(source, output), "the roles seem swapped: check who does what to whom."),
        "repeat": _naming("repeats", _repeated(source_words, output_words)),
        "mood": _warning_if(change := meaning.change_of_mood(source, output), f"{change}."),
        "tense": _warning_if(_is_past(source) != _is_past(output), "the tense seems to have changed."),
    }
    for name, senses in _SENSES.items():
        before = _senses_of(source_words, senses)
        after = _senses_of(output_words, senses)
        warnings[f"lost_{name}"] = _naming("lacks the sense of", before - after)
        warnings[f"added_{name}"] = _naming("adds the sense of", after - before)
    for name, check in _STRUCTURAL.items():
        warnings[name] = check(source, output)
    warnings["lost_word"] = _naming("lacks", _unmatched(source_words, output_words))
    warnings["added_word"] = _naming("adds", _unmatched(output_words, source_words))
    return warnings


def replaced_numbers(source: str, output: str) -> str:
    """Returns a warning if the output has other digits in place of some of the source's, and otherwise "".

    >>> replaced_numbers("Send 500 dollars.", "Send 900 dollars."), replaced_numbers("Send 1,000.", "Send 1000.")
    ("the output has '900' in place of '500'.", '')
    """
    before = _numbers_in_digits(source)
    after = _numbers_in_digits(output)
    if before <= after or after <= before:  # One may spell a number out.
        return ""
    return f"the output has {_quoted(after - before)} in place of {_quoted(before - after)}."


def _numbers_in_digits(text: str) -> set[str]:
    return {digits.replace(",", "") for digits in _DIGITS.findall(text)}


def _warning_if(condition: object, warning: str) -> str:
    return warning if condition else ""


def _naming(verb: str, words: Iterable[str]) -> str:
    quoted = _quoted(words)
    return f"the output {verb} {quoted}." if quoted else ""


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(repr(word[:40]) for word in sorted(words)[:_MOST_QUOTED])


def _senses_of(words: Iterable[str], senses: Mapping[str, str]) -> set[str]:
    present = set(words)
    return {sense for sense, members in senses.items() if present.intersection(members.split())}


def _numbers(words: Iterable[str]) -> set[str]:
    words = list(words)
    in_digits = _DIGITS.findall(" ".join(words))
    return {*in_digits, *meaning.NUMBERS.intersection(words)}


def _is_past(parse: Tree) -> bool:
    return any(leaf.label == "VBD" or _PAST.intersection(leaf.words) for leaf in parse.leaves())


def _unmatched(words: Iterable[str], others: Iterable[str]) -> set[str]:
    """Returns the content words that have no form among the others."""
    other_stems = set(map(meaning.stem, others))
    return {word for word in words if meaning.is_content(word) and meaning.stem(word) not in other_stems}


def _repeated(source: Iterable[str], output: Iterable[str]) -> set[str]:
    """Returns the content words that the output has more often than once and than the source has."""
    source_counts = Counter(map(stems.stem, source))
    content_words = list(filter(meaning.is_content, output))
    output_counts = Counter(map(stems.stem, content_words))
    return {word for word in content_words if output_counts[stems.stem(word)] > max(1, source_counts[stems.stem(word)])}

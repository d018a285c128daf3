"""Parses a sentence again if its verb was taken for a noun, as in "Our accountant checks every invoice."."""

import itertools
from collections.abc import Iterator, Sequence

from sgcp_jax.contracts import Parser
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import is_verb, text
from sgcp_jax.syntax.english.verbs import Form, read_verb
from sgcp_jax.syntax.tree import Tree

_MOST_TRIED = 4
_VERB_ONLY = "examine"  # No noun is spelt so.


def with_verbs_found(parses: Sequence[Tree | None], parser: Parser) -> list[Tree | None]:
    """Returns the parses, with a better one for each that has no clause, if one of its nouns can be the verb.

    The parser is shown the sentence with a sure verb in that noun's place.
    """
    trials = []
    for row, parse in enumerate(parses):
        if parse is not None and _lacks_a_verb(parse):
            trials += [(row, words) for words in itertools.islice(_with_a_sure_verb(parse), _MOST_TRIED)]

    better: dict[int, Tree] = {}
    for (row, _), trial in zip(trials, parser.parse([words for _, words in trials]), strict=True):
        original = parses[row]
        if trial is not None and original is not None and _has_that_verb(trial):
            better.setdefault(row, trial.with_words(original.tokens()))
    return [better.get(row, parse) for row, parse in enumerate(parses)]


def _lacks_a_verb(parse: Tree) -> bool:
    is_question = parse.tokens()[-1] == "?"
    return (is_question or not any(map(is_verb, parse.leaves()[1:]))) and _clause(parse) is None


def _with_a_sure_verb(parse: Tree) -> Iterator[list[str]]:
    leaves = parse.leaves()
    words = parse.tokens()
    for place, (before, leaf) in enumerate(itertools.pairwise(leaves), start=1):
        verb = read_verb(text(leaf), [Form.PRESENT])
        if verb is not None and before.label.startswith(("NN", "PRP", "CD")) and words[place].islower():
            stand_in = _VERB_ONLY if verb.spelling == verb.lemma else f"{_VERB_ONLY}s"
            yield [*words[:place], stand_in, *words[place + 1 :]]


def _has_that_verb(parse: Tree) -> bool:
    clause = _clause(parse)
    if clause is None or clause.subject is None or clause.verb.lemma != _VERB_ONLY:
        return False
    return clause.agreement == nouns.agreement(clause.subject)


def _clause(parse: Tree) -> Clause | None:
    try:
        return Sentence.of(parse).clause()
    except NotApplicableError:
        return None

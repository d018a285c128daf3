"""Parses a sentence again if no clause could be made out in it."""

import itertools
from collections.abc import Iterator, Sequence

from sgcp_jax.contracts import Parser
from sgcp_jax.models.rewrites.sentence import Sentence
from sgcp_jax.syntax.english import nouns
from sgcp_jax.syntax.english.clause import Clause, NotApplicableError
from sgcp_jax.syntax.english.phrases import Words, is_verb, leaf, lowered, text, word_set
from sgcp_jax.syntax.english.verbs import Form, read_verb
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.typed import tidied

# With one of these, the two halves may both stand inside another clause.
_EMBEDDING = word_set(", that who which what where when if whether because while after before since between both")
_REPORTING = word_set("say think know believe hope hear tell see watch let make help guess suppose claim")
_MOST_TRIED = 4
_VERB_ONLY = "examine"  # No noun is spelt so.


def with_questions_found(parses: Sequence[Tree | None], parser: Parser) -> list[Tree | None]:
    """Returns the parses, with a better one for each question that has a clause only if it is read in lower case.

    Most questions that the parser learned from had no capitals, so it may take "Does" for a name.
    """
    unread = {row: parse for row, parse in enumerate(parses) if parse and _is_question(parse) and not _clause(parse)}
    trials = parser.parse([lowered(parse) for parse in unread.values()])
    better = {}
    for (row, parse), trial in zip(unread.items(), trials, strict=True):
        if trial is not None and _clause(trial) is not None:
            better[row] = trial.with_words(parse.tokens())
    return [better.get(row, parse) for row, parse in enumerate(parses)]


def with_verbs_found(parses: Sequence[Tree | None], parser: Parser) -> list[Tree | None]:
    """Returns the parses, with a better one for each that has no clause, if one of its nouns can be the verb.

    So "checks" can in "Our accountant checks every invoice.". The parser is shown a sure verb in that noun's place.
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


def with_halves_found(parses: Sequence[Tree | None], parser: Parser) -> list[Tree | None]:
    """Returns the parses, with two clauses in each whose halves, on either side of its one "and", are statements.

    The parser is apt to join the nouns in "I washed the dishes and my brother dried them.".
    """
    halves = {row: pair for row, parse in enumerate(parses) if parse and (pair := _halves(parse))}
    trials = parser.parse([tidied(half) for pair in halves.values() for half in pair])
    better = {}
    for row, first, second in zip(halves, trials[::2], trials[1::2], strict=True):
        original = parses[row]
        if original and first and second and _is_whole_statement(first) and _is_whole_statement(second):
            parts = (Sentence.of(first).body, leaf("CC", "and"), Sentence.of(second).body, leaf(".", "."))
            better[row] = original._replace(children=(Tree("S", parts),)).with_words(original.tokens())
    return [better.get(row, parse) for row, parse in enumerate(parses)]


def _halves(parse: Tree) -> tuple[Words, Words] | None:
    *words, stop = parse.tokens()
    if stop != "." or words.count("and") != 1 or not _EMBEDDING.isdisjoint(lowered(parse)):
        return None
    place = words.index("and")
    return (words[:place], words[place + 1 :]) if 1 < place < len(words) - 2 else None


def _is_whole_statement(parse: Tree) -> bool:
    clause = _clause(parse)
    if clause is None or clause.subject is None or clause.mood != "statement" or clause.verb.lemma in _REPORTING:
        return False
    return clause.agreement == nouns.agreement(clause.subject)


def _lacks_a_verb(parse: Tree) -> bool:
    return (_is_question(parse) or not any(map(is_verb, parse.leaves()[1:]))) and _clause(parse) is None


def _is_question(parse: Tree) -> bool:
    return parse.tokens()[-1] == "?"


def _with_a_sure_verb(parse: Tree) -> Iterator[list[str]]:
    leaves = parse.leaves()
    words = parse.tokens()
    for place, (before, noun) in enumerate(itertools.pairwise(leaves), start=1):
        verb = read_verb(text(noun), [Form.PRESENT])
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

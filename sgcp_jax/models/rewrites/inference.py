"""The rules as a `Rewriter`: by name, or all that are safe to try unasked."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence

from sgcp_jax.contracts import MAX_WORDS, Parser, Rewrite
from sgcp_jax.models.rewrites import adjuncts, enquiries, hedges, links, needs, objects, order, questions, subordinate
from sgcp_jax.models.rewrites.active import active
from sgcp_jax.models.rewrites.extraposition import extraposition
from sgcp_jax.models.rewrites.passive import natural_passive, passive
from sgcp_jax.models.rewrites.possessives import possessive_shift
from sgcp_jax.models.rewrites.reparsing import with_halves_found, with_questions_found, with_verbs_found
from sgcp_jax.models.rewrites.requests import wish
from sgcp_jax.models.rewrites.sentence import STOPS, Rule, Sentence
from sgcp_jax.models.rewrites.splitting import split
from sgcp_jax.syntax.english.clause import NotApplicableError
from sgcp_jax.syntax.english.phrases import Words, is_verb, labels, right_edge, text, word_set, words_of
from sgcp_jax.syntax.english.reading import UNCLEAR
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.stems import stem
from sgcp_jax.text.typed import tidied, without_trailing_marks

_NAMED: dict[str, Rule] = {
    "passive": passive,
    "active": active,
    "clause-first": subordinate.clause_first,
    "clause-last": subordinate.clause_last,
    "phrase-first": adjuncts.phrase_first,
    "split": split,
}
# What is tried where the user gives no shape, with how welcome each result is beside a model's likelihood.
_UNASKED: dict[Rule, float] = {
    subordinate.clause_first: 1.0,
    subordinate.clause_last: 1.0,
    active: 1.0,
    enquiries.direct_question: 1.0,
    enquiries.what_question: 0.9,
    hedges.raised_subject: 0.9,
    hedges.possibility: 0.9,
    hedges.yet_to: 0.9,
    order.there_first: 0.9,
    extraposition: 0.9,
    links.subordinated: 0.9,
    links.coordinated: 0.8,
    links.speaker_moved: 0.8,
    adjuncts.time_first: 0.8,
    adjuncts.phrase_last: 0.8,
    objects.particle_shift: 0.8,
    enquiries.open_question: 0.8,
    questions.negative_question: 0.8,
    questions.tag_question: 0.8,
    links.one_after_another: 0.7,
    order.identity_reversed: 0.7,
    needs.search: 0.7,
    needs.viewing: 0.7,
    needs.help_needed: 0.7,
    questions.how_come: 0.7,
    objects.dative_shift: 0.7,
    adjuncts.adverb_first: 0.6,
    hedges.comment_last: 0.6,
    possessive_shift: 0.6,
    order.never_first: 0.5,
    questions.indirect_question: 0.5,
    wish: 0.5,
    needs.having: 0.5,
    natural_passive: 0.5,
}
# The words other than verbs that a rule may drop or replace.
_DISPENSABLE = word_set(
    """i me he him she her we us they them it a an any anyone anybody anything by to for that which who whom whose
    where why and but so then because although though if whether not please you
    of the out up like as maybe perhaps still"""
)
_ENCLOSED = re.compile(r"`` .*? ''|` .*? '|\( .*? \)|\[ .*? \]")


def load(parser: Parser) -> "RuleRewriter":
    """Returns the rewriter."""
    return RuleRewriter(parser)


class RuleRewriter:
    """The rules and the parser that they stand on."""

    names = frozenset(_NAMED)

    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def rewrites(self, requests: Sequence[tuple[Sequence[str], str | None]]) -> list[list[Rewrite] | str]:
        """Returns the named rewrite of each sentence or the reason why it has none, or else all that apply."""
        sentences = [without_trailing_marks(words) for words, _ in requests]
        names = [name for _, name in requests]
        parses = self._parses([tidied(words) for words in sentences], names)

        outcomes: list[list[Rewrite] | str] = []
        for (all_words, name), words, parse in zip(requests, sentences, parses, strict=True):
            if parse is None:
                outcomes.append(f"it is over the limit of {MAX_WORDS} words")
                continue
            added_stop = parse.tokens()[len(words) :]
            try:
                rewrites = _rewrites(Sentence.of(parse.with_words([*words, *added_stop])), name)
            except NotApplicableError as reason:
                outcomes.append(str(reason))
                continue
            end = -1 if added_stop else None
            marks = all_words[len(words) :]
            outcomes.append([item._replace(words=[*item.words[:end], *marks]) for item in rewrites])
        return outcomes

    def _parses(self, sentences: Sequence[Words], names: Sequence[str | None]) -> list[Tree | None]:
        """Parses each sentence, and tries again where the parse has missed what its rule needs."""
        parses = with_questions_found(self._parser.parse(sentences), self._parser)
        # Unasked, a text without a verb is more likely a heading, unless it is a question.
        with_a_verb = [row for row, name in enumerate(names) if name or sentences[row][-1] == "?"]
        with_halves = [row for row, name in enumerate(names) if name == "split"]
        for rows, reparsed in ((with_a_verb, with_verbs_found), (with_halves, with_halves_found)):
            for row, parse in zip(rows, reparsed([parses[row] for row in rows], self._parser), strict=True):
                parses[row] = parse
        return parses


def _rewrites(sentence: Sentence, name: str | None) -> list[Rewrite]:
    if name:
        return [Rewrite(_applied(_NAMED[name], sentence), name, appeal=1.0)]
    rewrites = []
    for rule, appeal in _UNASKED.items():
        with contextlib.suppress(NotApplicableError):
            rewrites.append(Rewrite(_applied(rule, sentence), rule.__name__, appeal))
    return rewrites + _with_last_question_rewritten(sentence)


def _with_last_question_rewritten(sentence: Sentence) -> list[Rewrite]:
    """Returns the rewrites of the question in a run-on text, such as "It is late, why is the shop open?"."""
    _whole, *edge = right_edge(sentence.body)
    question = next((node for node in edge if node.label == "SBARQ"), None)
    if question is None:
        return []
    earlier = sentence.body.leaves()[: -len(question.tokens())]
    if labels(earlier[-1:]) != [","] or not any(map(is_verb, earlier)):
        return []
    rewrites = _rewrites(sentence._replace(body=question), name=None)
    return [rewrite._replace(words=words_of(earlier, rewrite.words)) for rewrite in rewrites]


def _applied(rule: Rule, sentence: Sentence) -> Words:
    words = list(_without_stray_commas(" ".join(rule(sentence)).split()))
    kept = {stem(word.lower()) for word in words}
    needed = [leaf for leaf in sentence.body.leaves() if not is_verb(leaf) and text(leaf) not in _DISPENSABLE]
    if any(stem(text(leaf)) not in kept for leaf in needed if text(leaf).isalnum()):
        raise NotApplicableError(UNCLEAR)  # The parse was wrong, and so some words had no place.
    for enclosed in _ENCLOSED.findall(" ".join(sentence.body.tokens())):
        if enclosed not in " ".join(words):
            raise NotApplicableError("it would change what stands in quotation marks or brackets")
    return words


def _without_stray_commas(words: Sequence[str]) -> Iterator[str]:
    """Drops a comma or the like that a move has left at the start, or before another mark."""
    for place, (word, following) in enumerate(itertools.pairwise([*words, "."])):
        if word not in (",", ";", ":") or not (place == 0 or following in (",", ";", *STOPS)):
            yield word

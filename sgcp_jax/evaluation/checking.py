"""`check`, the Python form of `sgcp check`: a judge's verdict on any tool's outputs."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from sgcp_jax import contracts
from sgcp_jax.contracts import Attempt, Judge, Parser
from sgcp_jax.errors import InputError
from sgcp_jax.models import registry
from sgcp_jax.parsers import open_parser
from sgcp_jax.syntax.brackets import unescape
from sgcp_jax.syntax.tree import Tree, flat_parse
from sgcp_jax.text.arguments import strings
from sgcp_jax.text.files import chunks
from sgcp_jax.text.markup.breakage import broken_markup
from sgcp_jax.text.protect import protected
from sgcp_jax.text.tokens import MAX_CHARACTERS, gist, locate_tokens, tokenize

PAIRS_AT_ONCE = 512


class Verdict(contracts.Verdict):
    """A judge's verdict as a user gets it."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as plain JSON types.

        >>> Verdict(0.25, ("a negation was lost.",)).to_dict()
        {'score': 0.25, 'warnings': ['a negation was lost.']}
        """
        return {"score": float(self.score), "warnings": list(self.warnings)}


def check(
    sources: Iterable[str], candidates: Iterable[str], judge: str | os.PathLike[str] = registry.BEST_JUDGE
) -> list[Verdict]:
    """Returns a verdict on each candidate as a paraphrase of its source: its `score`, and its `warnings` if it fails.

    Args:
        sources: the sentences that a tool was given.
        candidates: one output for each.
        judge: "large", which downloads its backbones on first use; "small"; "rules"; or an exported one's folder.

    >>> [verdict] = check(["The shop is not open."], ["The shop is open."], judge="rules")
    >>> verdict.warnings
    ('a negation was lost.',)
    """
    sources = strings("sources", sources)
    candidates = strings("candidates", candidates)
    if len(sources) != len(candidates):
        raise InputError(
            f"{len(sources)} sources but {len(candidates)} candidates. Give one candidate for each source."
        )
    checker = open_checker(judge)
    pairs = zip(sources, candidates, strict=True)
    return [verdict for chunk in chunks(pairs, PAIRS_AT_ONCE) for verdict in checker.verdicts(chunk)]


class Checker:
    """A judge, and the parser that turns two texts into what it takes."""

    def __init__(self, judge: Judge, parser: Parser) -> None:
        self._judge = judge
        self._parser = parser

    def verdicts(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Returns the verdict on each source and candidate. A pair that cannot be judged scores 0, with the reason."""
        fit_pairs = [pair for pair in dict.fromkeys(pairs) if not _unfitness(*pair)]
        parses = self._parses(text for pair in fit_pairs for text in pair)
        attempts = []
        for source, output in fit_pairs:
            # Another tool may write "ten" for "10", which a judge that reads meanings can tell from a loss.
            lost_phrases = [] if self._judge.is_calibrated else _lost_phrases(source, output)
            attempts.append(Attempt(source, output, parses[source], parses[output], lost_phrases=lost_phrases))
        verdicts = dict(zip(fit_pairs, map(Verdict._make, self._judge.verdicts(attempts)), strict=True))
        for pair, verdict in verdicts.items():
            if breakage := broken_markup(*pair):
                verdicts[pair] = Verdict(0.0, (breakage, *verdict.warnings))
        return [verdicts[pair] if pair in verdicts else Verdict(0.0, (_unfitness(*pair),)) for pair in pairs]

    def _parses(self, texts: Iterable[str]) -> dict[str, Tree]:
        tokens = {text: tokenize(unescape(text)) for text in dict.fromkeys(texts)}
        parses = {}
        for (text, words), parse in zip(tokens.items(), self._parser.parse(list(tokens.values())), strict=True):
            parses[text] = (parse or flat_parse(len(words))).with_words([word.lower() for word in words])
        return parses


def open_checker(judge: str | os.PathLike[str]) -> Checker:
    """Returns the checker with that judge."""
    return Checker(registry.open_judge(judge), open_parser())


def _lost_phrases(source: str, output: str) -> list[str]:
    """Returns the words of the source's names and numbers that the output lacks, in any case."""
    tokens = locate_tokens(source)
    spans = protected(source, tokens, keep=(), opens_with_a_name=False)
    output_words = {"", *map(gist, tokenize(output))}
    return [tokens[place].word for span in spans for place in span if gist(tokens[place].word) not in output_words]


def _unfitness(source: str, candidate: str) -> str:
    """Says why a pair cannot be judged, or returns "" if it can."""
    for name, text in (("source", source), ("candidate", candidate)):
        if len(text) > MAX_CHARACTERS:
            return f"the {name} is over the limit of {MAX_CHARACTERS} characters."
        if not any(map(str.isalnum, text)):
            return f"the {name} has no words."
    return ""

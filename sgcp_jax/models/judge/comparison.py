"""What every trained judge knows of a pair before its network has read it: the parses, and what rules see in them."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from sgcp_jax.contracts import Parser
from sgcp_jax.models.judge import meaning
from sgcp_jax.models.judge.findings import findings
from sgcp_jax.syntax.tree import Tree, flat_parse
from sgcp_jax.text.tokens import tokenize
from sgcp_jax.text.typed import tidied


class Evidence(NamedTuple):
    """What is known of one pair."""

    numbers: dict[str, float]  # What a head may weigh, by name. It has the logits "grammar" and "same_meaning".
    findings: dict[str, str]  # The rules' warnings, by name. Each is also among the numbers, as 1 or 0.
    garbled_words: list[str]


class Examiner(Protocol):
    """Gathers the evidence. It takes sentences from `inputs.ordinary`."""

    limit: str  # What a sentence may not exceed, such as "200 words".

    def fits(self, sentence: str) -> bool:
        """Returns whether a sentence is short enough to be examined."""

    def evidence(self, pairs: Sequence[tuple[str, str]]) -> list[Evidence]:
        """Returns the evidence for each source and output, both of which fit."""


def parses_of(pairs: Sequence[tuple[str, str]], parser: Parser) -> dict[str, Tree]:
    """Returns the parse of each sentence, with the words in lower case. One that lacks a final stop is given one."""
    sentences = list(dict.fromkeys(sentence for pair in pairs for sentence in pair))
    all_words = [tidied(tokenize(sentence) or ["."]) for sentence in sentences]
    parses = {}
    for sentence, words, parse in zip(sentences, all_words, parser.parse(all_words), strict=True):
        parses[sentence] = (parse or flat_parse(len(words))).with_words([word.lower() for word in words])
    return parses


def compared(source: Tree, output: Tree) -> Evidence:
    """Returns what the rules see."""
    warnings = findings(source, output)
    growth = math.log(len(output.tokens()) / len(source.tokens()))
    numbers = {
        **meaning.content(source, output)._asdict(),
        "linked": meaning.linked(source, output),
        "shortening": max(0, -growth),
        "lengthening": max(0, growth),
        **{name: 1.0 if warning else 0.0 for name, warning in warnings.items()},
    }
    return Evidence(numbers, warnings, garbled_words=[])

"""From the drafts for a sentence to its ranked result."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from sgcp_jax.models.judge.rules import appeal, judge
from sgcp_jax.paraphraser.generator import Draft
from sgcp_jax.paraphraser.options import Settings
from sgcp_jax.paraphraser.results import Paraphrase, Span
from sgcp_jax.paraphraser.shapes import Option
from sgcp_jax.paraphraser.source import Source
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.syntax.tree import Tree
from sgcp_jax.text.rouge import rouge_n
from sgcp_jax.text.tokens import gist

_EDIT_COST = 0.5  # In log-probability; chosen on validation data.


class Candidate(NamedTuple):
    option: Option
    draft: Draft


def candidates(options: Sequence[Option], beams: Sequence[list[Draft]], most: int | None) -> list[Candidate]:
    """Up to `most` different drafts for each template, in the search's order."""
    found = []
    for option, beam in zip(options, beams, strict=True):
        distinct: dict[tuple[str, ...], Draft] = {}
        for draft in beam:
            if draft.words:
                distinct.setdefault(tuple(draft.words), draft)
        # A sentence that was cut short serves only when there is no whole one.
        drafts = [draft for draft in distinct.values() if draft.finished] or list(distinct.values())
        found += [Candidate(option, draft) for draft in drafts[:most]]
    return found


def ranked(
    source: Source, parse: Tree, found: Sequence[tuple[Candidate, Tree]], settings: Settings, reorders: bool
) -> list[Paraphrase]:
    """Different paraphrases, best first. Each candidate comes with its parse."""
    if settings.select == "exact":
        found, reorders = sorted(found, key=lambda item: _cost(*item)), False
    paraphrases = [_paraphrase(source, parse, *item, settings) for item in found]
    if reorders:
        paraphrases.sort(key=lambda paraphrase: -paraphrase.score)  # Ties go to the greater height.
    else:
        scores = itertools.accumulate((paraphrase.score for paraphrase in paraphrases), min)
        paraphrases = [dataclasses.replace(item, score=score) for item, score in zip(paraphrases, scores, strict=True)]
    distinct: dict[str, Paraphrase] = {}
    for paraphrase in paraphrases:
        distinct.setdefault(gist(paraphrase.text), paraphrase)
    return list(distinct.values())


def _cost(candidate: Candidate, output: Tree) -> float:
    from sgcp_jax.syntax.distance import edit_distance, flatten  # Its imports are slow.

    template = candidate.option.template
    compared = output if template.is_whole else output.pruned(template.height)
    distance = edit_distance(flatten(compared), flatten(template))
    return _EDIT_COST * distance - candidate.draft.log_probability


def _paraphrase(source: Source, parse: Tree, candidate: Candidate, output: Tree, settings: Settings) -> Paraphrase:
    (template, chance), draft = candidate
    written, leaves = source.write(draft.words), template.leaves()
    under_leaf = [""] * len(leaves)
    for word, leaf in zip(written, draft.leaves, strict=True):
        under_leaf[leaf] += word
    text = "".join(written).strip()

    score, warnings = judge(parse, template, draft, output, source.lost_from(text))
    if settings.select == "rouge":
        score = rouge_n(text, "".join(source.write(source.words)), 1)
    elif chance is not None:
        score *= appeal(parse.tokens(), draft.words, chance)
    spans = tuple(Span(leaf.label, words.strip()) for leaf, words in zip(leaves, under_leaf, strict=True))
    return Paraphrase(text, write_tree(template), template.height, score, spans, warnings)

"""Joins the results for a paragraph's sentences into one."""

from collections.abc import Iterable, Sequence

from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.results import Paraphrase, Result, Span, distinct
from sgcp_jax.syntax.labels import ROOT


def joined(text: str, results: Sequence[Result], gaps: Sequence[str], options: Options, is_calibrated: bool) -> Result:
    """Returns the result for `text`, given those of its sentences and the white space between them.

    The k-th paraphrase has each sentence's k-th, or its best where the k-th is lacking or has a warning. Unless a least
    score is given, a sentence stays as it is sooner than take a paraphrase with a warning. If that would leave the
    whole text as it is, the best attempts come back with their warnings, as they do for a single sentence.
    """
    if len(results) == 1:
        return results[0]
    has_a_right_one = any(not paraphrase.warnings for result in results for paraphrase in result)
    if options.min_score is None and has_a_right_one:
        results = list(map(_without_warned, results))
    ranks = range(max(map(len, results)))
    paraphrases = [_paragraph([_at_rank(result, rank) for result in results], gaps) for rank in ranks]
    if not is_calibrated:  # Such scores must fall from one paraphrase to the next.
        paraphrases.sort(key=lambda paraphrase: -paraphrase.score)
    return Result(text, tuple(distinct(paraphrases)), _numbered(result.warnings for result in results))


def _without_warned(result: Result) -> Result:
    unwarned = tuple(paraphrase for paraphrase in result if not paraphrase.warnings)
    if unwarned or not result:
        return Result(result.source, unwarned, result.warnings)
    return Result(result.source, warnings=(f"it is left as it is. In the best attempt, {result[0].warnings[0]}",))


def _at_rank(result: Result, rank: int) -> Paraphrase:
    if not result:  # The sentence stays as it is, under the label X.
        return Paraphrase(result.source, f"({ROOT} (X))", 1, 1.0, (Span("X", result.source.strip()),))
    if rank < len(result) and not result[rank].warnings:
        return result[rank]
    return result[0]


def _paragraph(sentences: list[Paraphrase], gaps: Sequence[str]) -> Paraphrase:
    text = "".join(sentence.text + gap for sentence, gap in zip(sentences, [*gaps, ""], strict=True))
    trees = " ".join(sentence.template.removeprefix(f"({ROOT} ").removesuffix(")") for sentence in sentences)
    return Paraphrase(
        text=text.strip(),
        template=f"({ROOT} {trees})",
        height=max(sentence.height for sentence in sentences),
        score=min(sentence.score for sentence in sentences),
        spans=tuple(span for sentence in sentences for span in sentence.spans),
        warnings=_numbered(sentence.warnings for sentence in sentences),
    )


def _numbered(warnings_by_sentence: Iterable[Sequence[str]]) -> tuple[str, ...]:
    numbered = []
    for number, warnings in enumerate(warnings_by_sentence, 1):
        numbered += [f"sentence {number}: {warning}" for warning in warnings]
    return tuple(numbered)

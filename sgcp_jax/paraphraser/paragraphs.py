"""Joins the results for a paragraph's sentences into one."""

from collections.abc import Sequence

from sgcp_jax.paraphraser.results import Paraphrase, Result, Span
from sgcp_jax.syntax.labels import ROOT


def joined(text: str, results: Sequence[Result], gaps: Sequence[str]) -> Result:
    """The k-th paraphrase has each sentence's k-th, or its best. A sentence without any stays, under the label X."""
    if len(results) == 1:
        return results[0]
    warnings = tuple(
        f"sentence {number}: {warning}" for number, own in enumerate(results, 1) for warning in own.warnings
    )
    found = []
    for rank in range(max(map(len, results))):
        parts = [_part(result, rank) for result in results]
        trees = " ".join(part.template.removeprefix(f"({ROOT} ")[:-1] for part in parts)
        found.append(
            Paraphrase(
                text="".join(part.text + gap for part, gap in zip(parts, [*gaps, ""], strict=True)).strip(),
                template=f"({ROOT} {trees})",
                height=max(part.height for part in parts),
                score=min(part.score for part in parts),
                spans=tuple(span for part in parts for span in part.spans),
                warnings=tuple(
                    f"sentence {i}: {warning}" for i, part in enumerate(parts, 1) for warning in part.warnings
                ),
            )
        )
    return Result(text, tuple(sorted(found, key=lambda paraphrase: -paraphrase.score)), warnings)


def _part(result: Result, rank: int) -> Paraphrase:
    if not result:
        return Paraphrase(result.source, f"({ROOT} (X))", 1, 1.0, (Span("X", result.source.strip()),))
    return result[rank if rank < len(result) and not result[rank].warnings else 0]

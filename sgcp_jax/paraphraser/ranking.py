"""From a sentence's judged candidates to the result that the user sees."""

import enum
import itertools
from collections.abc import Iterable
from typing import NamedTuple

from sgcp_jax.contracts import Generator
from sgcp_jax.paraphraser.job import Candidate, Job
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.results import Paraphrase, Result, Span, distinct
from sgcp_jax.syntax.adherence import adherence
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.change import Change
from sgcp_jax.text.rouge import rouge_n
from sgcp_jax.text.tokens import is_copy, tokenize
from sgcp_jax.text.variety import are_distinct

# In log-probability; chosen on validation data.
_EDIT_COST = 0.5
# On an output's merit under a calibrated judge. The first is for an output whose shape the user left open, and was
# chosen on the panel's tuning sentences.
_SCORE_POWER = 3.0
_ADHERENCE_POWER = 3.0
_BETTER_MODEL = " `--model sgcp-bart` answers more often."


class Order(enum.Enum):
    """What orders a sentence's candidates, unless the option `select` does."""

    SEARCH = enum.auto()  # They stay as the search found them.
    CONSENSUS = enum.auto()  # The wording that they share with the likely ones, and not with the source.
    SCORE = enum.auto()  # The judge's score, which already weighs their likelihood and shape.
    MERIT = enum.auto()  # A calibrated judge's probability, together with their likelihood and shape.


def result(job: Job, generator: Generator, options: Options, order: Order, is_calibrated: bool) -> Result:
    """Returns the job's best paraphrases, or the reason why there are none.

    With a calibrated judge, every score is that judge's probability, and so need not fall from one to the next.
    """
    warnings = []
    template = job.shape.template
    least = generator.traits.least_height
    if template and template.height < least:
        warnings.append(f"the template's height is {template.height}, and the model was trained on {least} and above.")

    ranked = distinct(_ordered(job, generator, options, order, is_calibrated))
    # In a shape that the user gave, the source itself may be the right answer.
    eligible = [item for item in ranked if not job.is_open or not is_copy(job.sentence, item.text)]
    withholds = is_calibrated and options.min_score is None and template is None
    if withholds:
        accepted = [item for item in eligible if not item.warnings]
    else:
        accepted = [item for item in eligible if item.score >= (options.min_score or 0)]

    if options.varied:
        accepted = _varied(accepted, options.tokenized)

    if not accepted:
        reason = _why_none(job, ranked, eligible, options)
        is_built_in_tier = is_calibrated and generator.abilities.is_built_in
        warnings.append(reason + _BETTER_MODEL if is_built_in_tier and template is None else reason)
    return Result(job.sentence, tuple(accepted[: options.n]), tuple(warnings))


def _varied(paraphrases: list[Paraphrase], is_tokenized: bool) -> list[Paraphrase]:
    """Returns those that are distinct from all the earlier ones without a warning."""
    kept = []
    siblings: list[tuple[str, ...]] = []
    for paraphrase in paraphrases:
        words = tokenize(paraphrase.text, is_tokenized)
        if all(are_distinct(sibling, words) for sibling in siblings):
            kept.append(paraphrase)
            if not paraphrase.warnings:
                siblings.append(words)
    return kept


def _why_none(job: Job, ranked: list[Paraphrase], eligible: list[Paraphrase], options: Options) -> str:
    min_score = options.min_score
    if not ranked and job.has_broken_markup:
        return "no output kept the markup, quotations and units as they are."
    if not ranked and job.is_open:
        return "the model found no other shape for this sentence."
    if not ranked and options.varied:
        return "every output was the source with a few words before or after it."
    if not ranked:
        return "the model wrote no words for this template."
    if not eligible:
        return "every template tried gave back the source."
    if min_score is None:
        return f"every candidate was rejected. In the best, {eligible[0].warnings[0]} `--min-score 0` shows them."
    best_score = max(item.score for item in eligible)
    return f"every candidate was rejected: the best scored {best_score:.2f}, below {min_score}."


def _ordered(job: Job, generator: Generator, options: Options, order: Order, is_calibrated: bool) -> list[Paraphrase]:
    """Returns all the candidates as paraphrases, best first."""
    if options.select == "rouge":
        source_text = "".join(job.source.write(job.source.words))

        def overlap(candidate: Candidate) -> float:
            return rouge_n(candidate.text, source_text, 1)

        candidates = sorted(job.judged, key=lambda item: -overlap(item))  # Ties go to the greater height.
        return [_paraphrase(item, item.verdict.score if is_calibrated else overlap(item)) for item in candidates]

    if options.select == "exact":
        candidates = sorted(job.judged, key=_cost_of_departing)
    elif order == Order.MERIT:
        candidates = _by_merit(job)
    elif order == Order.CONSENSUS:
        candidates = _by_consensus(job, generator.abilities.copying_cost)
    elif order == Order.SCORE:
        candidates = sorted(job.judged, key=lambda item: -item.verdict.score)
    else:
        candidates = job.judged
    scores: Iterable[float] = [candidate.verdict.score for candidate in candidates]
    if not is_calibrated:  # Each is lowered to those before it, so that they fall even if they did not set the order.
        scores = itertools.accumulate(scores, min)
    return [_paraphrase(candidate, score) for candidate, score in zip(candidates, scores, strict=True)]


class _Merit(NamedTuple):
    """What makes one candidate better than another. Each field counts only where those before it are equal."""

    passes: bool
    keeps_emphasis: bool  # A cleft or a polite prefix does not, unless the user asked for its shape.
    odds: float


def _by_merit(job: Job) -> list[Candidate]:
    """Returns the candidates, best first, with only the best of those that shift the emphasis."""
    merits = [(_merit(job, candidate), candidate) for candidate in job.judged]
    merits.sort(key=lambda pair: pair[0], reverse=True)
    best_framed = next((candidate for merit, candidate in merits if not merit.keeps_emphasis), None)
    return [candidate for merit, candidate in merits if merit.keeps_emphasis or candidate is best_framed]


def _merit(job: Job, candidate: Candidate) -> _Merit:
    score = candidate.verdict.score
    odds = candidate.draft.likelihood
    if job.is_open:
        odds *= score**_SCORE_POWER
    else:
        odds *= score * adherence(candidate.parse, candidate.choice.template) ** _ADHERENCE_POWER
    is_framed = job.is_open and job.change_in(candidate) == Change.FRAME
    return _Merit(passes=not candidate.verdict.warnings, keeps_emphasis=not is_framed, odds=odds)


def _by_consensus(job: Job, copying_cost: float) -> list[Candidate]:
    from sgcp_jax.paraphraser import consensus  # Its imports are slow.

    outputs = [" ".join(candidate.draft.words) for candidate in job.judged]
    log_probabilities = [candidate.draft.log_probability for candidate in job.judged]
    gains = consensus.gains(outputs, log_probabilities, " ".join(job.source.words), copying_cost)
    ranked = sorted(zip(gains, job.judged, strict=True), key=lambda pair: -pair[0])
    return [candidate for _, candidate in ranked]


def _cost_of_departing(candidate: Candidate) -> float:
    """Weighs the tree edit distance from the template against the draft's probability."""
    from sgcp_jax.syntax.distance import edit_distance, flatten  # Its imports are slow.

    template = candidate.choice.template
    compared = candidate.parse if template.is_whole else candidate.parse.pruned(template.height)
    distance = edit_distance(flatten(compared), flatten(template))
    return _EDIT_COST * distance - candidate.draft.log_probability


def _paraphrase(candidate: Candidate, score: float) -> Paraphrase:
    template = candidate.choice.template.without_words()
    leaves = template.leaves()
    under_leaf = [""] * len(leaves)
    for word, leaf in zip(candidate.marked_up, candidate.draft.leaves, strict=True):
        under_leaf[leaf] += word
    spans = tuple(Span(leaf.label, words.strip()) for leaf, words in zip(leaves, under_leaf, strict=True))
    text = "".join(candidate.marked_up).strip()
    return Paraphrase(text, write_tree(template), template.height, score, spans, candidate.verdict.warnings)

"""From a sentence's judged candidates to the result that the user sees."""

import enum
import itertools
from collections.abc import Iterable
from typing import NamedTuple

from sgcp_jax.contracts import Traits
from sgcp_jax.paraphraser.job import Candidate, Job
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.results import Paraphrase, Result, Span, distinct
from sgcp_jax.syntax.adherence import adherence
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.change import Change
from sgcp_jax.text.rouge import rouge_n
from sgcp_jax.text.tokens import gist

# In log-probability; chosen on validation data.
_EDIT_COST = 0.5
# On an output's merit under a calibrated judge. The first two are for an output whose shape the user left open, and
# were chosen on the panel's tuning sentences.
_SCORE_POWER = 3.0
_FRAME_FACTOR = 0.7  # For a cleft or a polite prefix. Always putting those last gave more wrong first outputs.
_ADHERENCE_POWER = 3.0


class Order(enum.Enum):
    """What orders a sentence's candidates, unless the option `select` does."""

    SEARCH = enum.auto()  # They stay as the search found them.
    CONSENSUS = enum.auto()  # The wording that they share with the likely ones, and not with the source.
    SCORE = enum.auto()  # The judge's score, which already weighs their likelihood and shape.
    MERIT = enum.auto()  # A calibrated judge's probability, together with their likelihood and shape.


def result(job: Job, traits: Traits, options: Options, order: Order, is_calibrated: bool) -> Result:
    """Returns the job's best paraphrases, or the reason why there are none.

    With a calibrated judge, every score is that judge's probability, and so need not fall from one to the next.
    """
    warnings = []
    least = traits.least_height
    if job.shape and job.shape.height < least:
        warnings.append(f"the template's height is {job.shape.height}, and the model was trained on {least} and above.")

    ranked = distinct(_ordered(job, options, order, is_calibrated))
    # In a shape that the user gave, the source itself may be the right answer.
    eligible = [item for item in ranked if options.gives_shape or gist(item.text) != gist(job.sentence)]
    withholds = is_calibrated and options.min_score is None and not options.gives_shape
    if withholds:
        accepted = [item for item in eligible if not item.warnings]
    else:
        accepted = [item for item in eligible if item.score >= (options.min_score or 0)]

    if not ranked and not options.gives_shape:
        warnings.append("the model found no other shape for this sentence.")
    elif not ranked:
        warnings.append("the model wrote no words for this template.")
    elif not eligible:
        warnings.append("every template tried gave back the source.")
    elif not accepted and withholds:
        reason = eligible[0].warnings[0]
        warnings.append(f"every candidate was rejected. In the best, {reason} A least score of 0 shows them.")
    elif not accepted:
        best_score = max(item.score for item in eligible)
        warnings.append(f"every candidate was rejected: the best scored {best_score:.2f}, below {options.min_score}.")
    return Result(job.sentence, tuple(accepted[: options.n]), tuple(warnings))


def _ordered(job: Job, options: Options, order: Order, is_calibrated: bool) -> list[Paraphrase]:
    """Returns all the candidates as paraphrases, best first."""
    if options.select == "rouge":
        source_text = "".join(job.source.write(job.source.words))

        def overlap(candidate: Candidate) -> float:
            return rouge_n(candidate.text, source_text, 1)

        candidates = sorted(job.candidates, key=lambda item: -overlap(item))  # Ties go to the greater height.
        return [_paraphrase(item, item.verdict.score if is_calibrated else overlap(item)) for item in candidates]

    if options.select == "exact":
        candidates = sorted(job.candidates, key=_cost_of_departing)
    elif order == Order.MERIT:
        candidates = sorted(job.candidates, key=lambda item: _merit(job, item), reverse=True)
    elif order == Order.CONSENSUS:
        candidates = _by_consensus(job)
    elif order == Order.SCORE:
        candidates = sorted(job.candidates, key=lambda item: -item.verdict.score)
    else:
        candidates = job.candidates
    scores: Iterable[float] = [candidate.verdict.score for candidate in candidates]
    if not is_calibrated:  # Each is lowered to those before it, so that they fall even if they did not set the order.
        scores = itertools.accumulate(scores, min)
    return [_paraphrase(candidate, score) for candidate, score in zip(candidates, scores, strict=True)]


class _Merit(NamedTuple):
    """What makes one candidate better than another. The odds count only between two that both pass or both fail."""

    passes: bool
    odds: float


def _merit(job: Job, candidate: Candidate) -> _Merit:
    score = candidate.verdict.score
    odds = candidate.draft.likelihood
    if job.shape is not None:
        odds *= score * adherence(candidate.parse, candidate.choice.template) ** _ADHERENCE_POWER
    else:
        odds *= score**_SCORE_POWER
        if job.change_in(candidate) == Change.FRAME:
            odds *= _FRAME_FACTOR
    return _Merit(passes=not candidate.verdict.warnings, odds=odds)


def _by_consensus(job: Job) -> list[Candidate]:
    from sgcp_jax.paraphraser import consensus  # Its imports are slow.

    outputs = [" ".join(candidate.draft.words) for candidate in job.candidates]
    log_probabilities = [candidate.draft.log_probability for candidate in job.candidates]
    gains = consensus.gains(outputs, log_probabilities, source=" ".join(job.source.words))
    ranked = sorted(zip(gains, job.candidates, strict=True), key=lambda pair: -pair[0])
    return [candidate for _, candidate in ranked]


def _cost_of_departing(candidate: Candidate) -> float:
    """Weighs the tree edit distance from the template against the draft's probability."""
    from sgcp_jax.syntax.distance import edit_distance, flatten  # Its imports are slow.

    template = candidate.choice.template
    compared = candidate.parse if template.is_whole else candidate.parse.pruned(template.height)
    distance = edit_distance(flatten(compared), flatten(template))
    return _EDIT_COST * distance - candidate.draft.log_probability


def _paraphrase(candidate: Candidate, score: float) -> Paraphrase:
    template = candidate.choice.template
    leaves = template.leaves()
    under_leaf = [""] * len(leaves)
    for word, leaf in zip(candidate.written, candidate.draft.leaves, strict=True):
        under_leaf[leaf] += word
    spans = tuple(Span(leaf.label, words.strip()) for leaf, words in zip(leaves, under_leaf, strict=True))
    return Paraphrase(candidate.text, write_tree(template), template.height, score, spans, candidate.verdict.warnings)

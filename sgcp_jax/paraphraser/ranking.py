"""From a sentence's judged candidates to the result that the user sees."""

import itertools

from sgcp_jax.contracts import Traits
from sgcp_jax.paraphraser.job import Candidate, Job
from sgcp_jax.paraphraser.options import Options
from sgcp_jax.paraphraser.results import Paraphrase, Result, Span, distinct
from sgcp_jax.syntax.brackets import write_tree
from sgcp_jax.text.rouge import rouge_n
from sgcp_jax.text.tokens import gist

_EDIT_COST = 0.5  # In log-probability; chosen on validation data.


def result(job: Job, traits: Traits, options: Options) -> Result:
    """Returns the job's best paraphrases, or the reason why there are none."""
    warnings = []
    least = traits.least_height
    if job.shape and job.shape.height < least:
        warnings.append(f"the template's height is {job.shape.height}, and the model was trained on {least} and above.")

    ranked = distinct(_ordered(job, traits, options))
    # In a shape that the user gave, the source itself may be the right answer.
    eligible = [item for item in ranked if options.gives_shape or gist(item.text) != gist(job.sentence)]
    accepted = [item for item in eligible if item.score >= options.min_score]
    if not ranked:
        warnings.append("the model wrote no words for this template.")
    elif not eligible:
        warnings.append("every template tried gave back the source.")
    elif not accepted:
        best_score = eligible[0].score
        warnings.append(f"every candidate was rejected: the best scored {best_score:.2f}, below {options.min_score}.")
    return Result(job.sentence, tuple(accepted[: options.n]), tuple(warnings))


def _ordered(job: Job, traits: Traits, options: Options) -> list[Paraphrase]:
    """Returns all the candidates as paraphrases, best first."""
    if options.select == "exact":
        return _in_this_order(sorted(job.candidates, key=_cost_of_departing))
    if options.select == "rouge":
        source_text = "".join(job.source.write(job.source.words))
        paraphrases = [_paraphrase(item, rouge_n(item.text, source_text, 1)) for item in job.candidates]
    elif traits.reranks or not options.gives_shape:
        paraphrases = [_paraphrase(item, item.verdict.score) for item in job.candidates]
    else:
        return _in_this_order(job.candidates)
    return sorted(paraphrases, key=lambda paraphrase: -paraphrase.score)  # Ties go to the greater height.


def _in_this_order(candidates: list[Candidate]) -> list[Paraphrase]:
    """Lowers each score to those before it, so that the scores fall although they did not decide the order."""
    scores = itertools.accumulate((candidate.verdict.score for candidate in candidates), min)
    return [_paraphrase(candidate, score) for candidate, score in zip(candidates, scores, strict=True)]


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
